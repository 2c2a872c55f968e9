// The first steps that the table of actions names, and those that actions share.
#pragma once

#include "actions/job.h"

JobStep refresh_send, hard_refresh_send;
JobStep sync_prepare, sync_send;
JobStep terminate_prepare, terminate_send;

// Has the app compared with Git again, as a part of another action, and goes on with `then`.
void refresh_first(JobRun *run, const Reading *reading, JobStep *then);
