// The steps of a termination.
#include "actions/checks.h"
#include "actions/steps.h"
#include "decode/objects.h"
#include "util/text.h"

void terminate_prepare(JobRun *run, const Reading *reading)
{
    if (job_refuse_if(run, terminate_refusal(reading)))
        return;
    const cJSON *result = json_at(reading->object, "status.operationState.syncResult");
    job_hold_to(run, operation_identity(reading));
    job_offer(run, reading->app, decode_revisions(reading->scratch, result));
}

static void follow(JobRun *run, const Reading *reading)
{
    const App *app = reading->app;
    const char *patience = job_overdue_after(run, reading->scratch);
    if (!job_is_held_to(run, operation_identity(reading)))
        job_report(run, JOB_SUCCEEDED, "it has ended");
    else if (operation_is_lost(app))
        job_report(run, JOB_FAILED, OPERATION_LOST);
    else if (!app->operation_requested)
        job_report(run, JOB_SUCCEEDED, text_or(app->operation_message, "it ended by itself"));
    else if (run->unconfirmed && !text_is(app->phase, "Terminating"))
        job_give_up_if_lost(run);
    else if (patience)
        job_report(run, JOB_NOT_PICKED_UP,
                   arena_printf(reading->scratch, "no controller ended it within %s", patience));
}

void terminate_send(JobRun *run, const Reading *reading)
{
    if (job_refuse_if(run, terminate_refusal(reading)))
        return;
    if (job_is_held_to(run, operation_identity(reading)))
        job_write(run, terminate_patch(reading->scratch, reading->object), follow);
    else
        job_report(run, JOB_REFUSED, "the operation that was shown has ended, and another runs");
}
