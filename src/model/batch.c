// Naming and counting the states of jobs.
#include "model/batch.h"

const char *job_state_name(JobState state)
{
    static const char *const NAMES[] = {
        [JOB_WAITING] = "waiting", [JOB_PREPARING] = "preparing", [JOB_READY] = "ready",
        [JOB_SENT] = "sent",       [JOB_PICKED_UP] = "picked up", [JOB_SUCCEEDED] = "succeeded",
        [JOB_FAILED] = "failed",   [JOB_REFUSED] = "refused",     [JOB_NOT_PICKED_UP] = "not picked up",
        [JOB_STOPPED] = "stopped",
    };
    return NAMES[state];
}

int batch_count(const Batch *batch, JobState state)
{
    int count = 0;
    EACH (const Job, job, batch->jobs)
        count += job->state == state;
    return count;
}
