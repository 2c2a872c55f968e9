// What a sync or a rollback is to deploy, going by the app as it is now and by the user's terms.
#pragma once

#include "actions/job.h"

// It lives in the reading's scratch arena. With a refusal, the rest says nothing.
Aim aim_of(const JobRun *run, const Reading *reading);
// The commit of a branch or a tag in the repo-server's list of references; NULL if that has none.
const char *reference_commit(const cJSON *references, const char *name);
