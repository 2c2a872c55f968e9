// A request of the user's, for one app or many, and how far each has got.
#pragma once

#include "model/record.h"

constexpr int BATCHES_KEPT = 20;

typedef struct Action Action; // a row of the table in actions/

typedef enum {
    JOB_WAITING,
    JOB_PREPARING, // such as a sync's checks and refresh
    JOB_READY,     // prepared; waits for the user's yes, then for its turn
    JOB_SENT,
    JOB_PICKED_UP,
    JOB_SUCCEEDED, // this and the rest are final
    JOB_FAILED,
    JOB_REFUSED,
    JOB_NOT_PICKED_UP,
    JOB_STOPPED,
} JobState;

// What a sync would do to a resource.
typedef enum {
    FATE_APPLIED,        // created or patched
    FATE_FORCED,         // Force=true: recreated if it cannot be patched
    FATE_REPLACED,       // Replace=true
    FATE_RECREATED,      // both of these
    FATE_PRUNED,         // this and the rest are no longer in Git
    FATE_NEEDS_APPROVAL, // Prune=confirm
    FATE_PROTECTED,      // Prune=false
    FATE_UNKNOWN,        // one of the three above
} Fate;

typedef struct {
    const char *resource; // its title
    Fate fate;
} Effect;

typedef struct {
    const char *text;
    bool grave;
} Note;

// What the user has asked for besides the action and its apps.
typedef struct {
    const char *revision;       // for a sync; one for each source, divided by commas
    const GPtrArray *resources; // for a sync: "GROUP:KIND:NAME" of each; NULL or empty for all
    int deployment;             // for a rollback: the ID of a history entry, or NONE
    const char *from;           // for a rollback: the revision that is to be taken back; or NULL
    bool may_pause;             // auto-sync may be turned off where it is in the way
    bool selected;              // the apps were not named one by one, so not every one may be meant
    bool ask_first;             // an action that prepares always asks before it writes
} Terms;

constexpr Terms PLAIN_TERMS = {.deployment = NONE};

typedef struct {
    const char *app; // its key
    JobState state;
    const char *message;
    // What a prepared sync shows the user, and is then held to.
    const char *revision, *destination;
    const GArray *effects;  // of Effect; NULL for an action that applies nothing
    const char *doubt;      // why its resources' own sync options are unknown; else NULL
    const GPtrArray *notes; // Notes for the question; may be NULL
    int unforeseen;         // resources that a prune may delete, as its revision has not been compared
    bool replaces_all, may_lose_nulls;
} Job;

typedef enum {
    BATCH_PROPOSED, // several apps: nothing is touched before a yes
    BATCH_PREPARING,
    BATCH_PREPARED, // waits for the yes that allows the writes
    BATCH_RUNNING,
    BATCH_DONE,
} BatchState;

typedef struct {
    Record record;
    const Action *action;
    Terms terms;
    BatchState state;
    bool prune, dry_run;
    double started_at;
    const GPtrArray *jobs;
} Batch;

const char *job_state_name(JobState state);
int batch_count(const Batch *batch, JobState state);

static inline bool job_is_over(const Job *job)
{
    return job->state >= JOB_SUCCEEDED;
}

static inline bool batch_asks(const Batch *batch)
{
    return batch->state == BATCH_PROPOSED || batch->state == BATCH_PREPARED;
}
