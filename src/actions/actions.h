// The table of everything that argotop can do to an Application.
#pragma once

#include "model/batch.h"
#include "model/source.h"

typedef struct JobRun JobRun;
typedef struct Reading Reading;
// A step that neither ends the job nor names another step is run again, on a new reading.
typedef void JobStep(JobRun *run, const Reading *reading);

typedef enum {
    ACTION_REFRESH,
    ACTION_HARD_REFRESH,
    ACTION_SYNC,
    ACTION_TERMINATE,
    ACTION_ROLLBACK,
    ACTION_APPROVE,
    ACTION_PAUSE,
    ACTION_RESUME,
} ActionId;

struct Action {
    const char *name;
    const char *phrase; // stands before the apps in the question, if the name does not
    KindSet needs;      // no job starts before these have answered
    KindSet wants;      // read as well, and waited for by the step that uses them

    // Finds out what the action would do, and ends in job_offer. NULL if there is nothing to show first.
    JobStep *prepare;
    // Checks the app and writes. It runs again after a conflict.
    JobStep *send;

    const char *proposal;       // if preparing writes to the apps: what for, as in "Refresh 2 apps to ..."
    const char *revision_label; // stands before the revision in the question; NULL leaves that out
    bool has_options;           // prune and dry run
    bool names_user;            // its write says who asked
};

extern const Action ACTIONS[]; // by ActionId

// May the user still turn prune and dry run on and off?
static inline bool batch_offers_options(const Batch *batch)
{
    return batch->action->has_options && batch->state == BATCH_PREPARED;
}

// "GROUP:KIND:NAME" or "GROUP:KIND:NAMESPACE/NAME", perhaps after a "!".
bool is_resource_selector(const char *text);
// Could it be one, or several divided by commas?
bool is_revision(const char *text);
