// Takes one app through a refresh, a sync or a termination, and follows that to its end.
#pragma once

#include "collect/connection.h"
#include "model/batch.h"

typedef struct JobRun JobRun;
// Every step looks at the Application as the API server has it at that moment.
typedef void JobStep(JobRun *run, const cJSON *object, Arena *scratch);

typedef struct {
    Connection *connection;
    const char *user;
    double patience; // how long a controller may take to pick a request up
} JobContext;

struct JobRun {
    Job job;
    const JobContext *context;
    Batch *batch;
    JobStep *step; // NULL while it waits for its batch, and when it is over
    Handle request;
    double due_at, sent_at, heard_at;
    double reconciled_at; // before our refresh
    const char *basis, *id;
    int conflicts;
    bool unconfirmed; // the write got no answer, so it may or may not have been made
};

// Begins a job that waits, or sends one that is ready.
void job_advance(JobRun *run);
void job_update(JobRun *run);
// What has been sent is followed on; anything else ends here.
void job_stop(JobRun *run);
