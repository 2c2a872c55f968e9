// The first steps that the table of actions names, and those that actions share.
#pragma once

#include "actions/job.h"

JobStep refresh_send, hard_refresh_send;
JobStep sync_prepare, rollback_prepare, sync_send;
JobStep approve_prepare, approve_send;
JobStep autosync_prepare, autosync_send;
JobStep terminate_prepare, terminate_send;

// Has the app compared with Git again, as a part of another action, and goes on with `then`.
void refresh_first(JobRun *run, const Reading *reading, JobStep *then);
// Refuses if the app's ApplicationSet or its parent would undo a change to its auto-sync; else goes on.
void check_keepers_then(JobRun *run, const Reading *reading, JobStep *then);
// Reports how the operation in the app's status is going.
void report_operation(JobRun *run, const Reading *reading);
