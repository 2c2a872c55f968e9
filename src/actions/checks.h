// Why a write must not be made to an Application as that is now. Each returns the reason, or NULL.
#pragma once

#include "actions/job.h"

#define OPERATION_LOST "its status says that an operation runs, but the app has none; a sync clears that"

const char *refresh_refusal(const Reading *reading);
const char *sync_refusal(const Reading *reading);
const char *rollback_refusal(const Reading *reading);
const char *terminate_refusal(const Reading *reading);
const char *approval_refusal(const Reading *reading);
const char *autosync_refusal(const Reading *reading);

// The controller works only while `.operation` is there, whatever the status says.
bool operation_is_lost(const App *app);
// The controller's, which stands for that of all of Argo CD; NULL if it is unknown.
const char *argocd_version(const Snapshot *snapshot);
Author author_of(const JobRun *run, const Reading *reading);
// Tells one operation from the next.
const char *operation_identity(const Reading *reading);
