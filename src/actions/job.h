// Runs the steps of any action for one app: reads it before each, writes, and starts over after a conflict.
#pragma once

#include "actions/actions.h"
#include "actions/patches.h"
#include "collect/connection.h"
#include "model/argo.h"

// The Application as the API server has it at this moment. All of it lasts for one step only.
struct Reading {
    Arena *scratch;
    const Snapshot *snapshot;
    const cJSON *object;
    const App *app;
    double now;
};

typedef struct {
    Connection *connection;
    const char *user;
    double patience; // how long a controller may take to pick a request up
} JobContext;

// A batch while it changes. The model has copies of it.
typedef struct {
    Batch state;  // its jobs are JobRuns
    Arena *arena; // which it lives in, and which its copies keep alive for their texts
    int references;
    bool changed; // since the last copy
} BatchRun;

struct JobRun {
    Job job;
    const JobContext *context;
    BatchRun *batch;
    JobStep *step;   // NULL while it waits for its batch, and when it is over
    JobStep *resume; // where the action goes on after a step that it shares with others
    Handle request;
    double due_at, sent_at, heard_at;
    double reconciled_at; // before our refresh
    const char *basis;    // a digest of what must not change under the job
    const char *id;       // of our operation
    const char *revision; // that the user has named, as far as it could be resolved; else NULL
    const char *warning;  // about the app's parent
    GHashTable *options;  // of the app's resources, from decode_resource_options; NULL if unknown
    int conflicts;
    bool written;
    bool overlapped;  // another refresh was under way when ours was asked for
    bool unconfirmed; // the write got no answer, so it may or may not have been made
};

// Begins a job that waits, or sends one that is ready.
void job_advance(JobRun *run);
void job_update(JobRun *run);
// What has been sent is followed on; anything else ends here.
void job_stop(JobRun *run);

// The rest is for the steps.

// What is put here lasts as long as the job.
Arena *job_arena(const JobRun *run);
void job_report(JobRun *run, JobState state, const char *message);
// Ends the job if there is a reason, and says whether there was.
bool job_refuse_if(JobRun *run, const char *reason);
static inline bool job_is(const JobRun *run, ActionId action)
{
    return run->batch->state.action == &ACTIONS[action];
}

// Adds a line to its part of the question.
void job_note(JobRun *run, bool grave, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Goes on at `resume`, once a request of the step's own has been answered.
void job_resume(JobRun *run);
// Makes the job ready for the user's yes.
void job_offer(JobRun *run, const App *app, const char *revision);
void job_hold_to(JobRun *run, const char *basis);
bool job_is_held_to(const JobRun *run, const char *basis);
void job_write(JobRun *run, Patch patch, JobStep *then);
// A write that got no answer is looked for, never sent again.
void job_give_up_if_lost(JobRun *run);
// "45s" once a controller has had that long since the write; NULL until then.
const char *job_overdue_after(const JobRun *run, Arena *arena);
