// A request of the user's, for one app or many, and how far each has got.
#pragma once

#include "model/store.h"

typedef enum { ACTION_REFRESH, ACTION_HARD_REFRESH, ACTION_SYNC, ACTION_TERMINATE } Action;

typedef enum {
    JOB_WAITING,
    JOB_PREPARING, // a sync's checks and refresh
    JOB_READY,     // prepared; waits for the user's yes, then for its turn
    JOB_SENT,
    JOB_PICKED_UP,
    JOB_SUCCEEDED, // this and the rest are final
    JOB_FAILED,
    JOB_REFUSED,
    JOB_NOT_PICKED_UP,
    JOB_STOPPED,
} JobState;

typedef struct {
    const char *app; // its key
    JobState state;
    const char *message;
    // What a prepared sync shows the user, and is then held to.
    const char *revision, *destination;
    const GPtrArray *prunable;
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
    Action action;
    BatchState state;
    bool prune, dry_run;
    bool dismissed; // the user has seen how it ended
    double started_at;
    const GPtrArray *jobs;
} Batch;

const char *action_name(Action action);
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
