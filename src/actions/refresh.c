// The steps of a refresh, by itself and ahead of another action.
#include "actions/actions.h"
#include "actions/checks.h"
#include "actions/comparison.h"
#include "actions/steps.h"
#include "analysis/fleet/fleet.h"
#include "util/text.h"

// False once the controller is done with it.
static bool is_awaited(JobRun *run, const App *app)
{
    const bool reconciled = app->reconciled_at > fmax(run->reconciled_at, 0);
    run->unconfirmed &= !app->refresh_requested && !reconciled;
    if (run->unconfirmed)
        job_give_up_if_lost(run);
    return run->unconfirmed || app->refresh_requested;
}

static void request(JobRun *run, const Reading *reading, RefreshRequest refresh, JobStep *then)
{
    refresh.version = argocd_version(reading->snapshot);
    refresh.now = reading->now;
    run->reconciled_at = reading->app->reconciled_at;
    job_write(run, refresh_patch(reading->scratch, reading->object, &refresh), then);
}

static void follow(JobRun *run, const Reading *reading)
{
    const App *app = reading->app;
    const char *patience = job_overdue_after(run, reading->scratch);
    if (!is_awaited(run, app)) {
        const char *failure = comparison_failure(reading->scratch, app, reading->object);
        job_report(run, failure ? JOB_FAILED : JOB_SUCCEEDED,
                   failure ? failure
                           : arena_printf(reading->scratch, "%s, %s", app->sync,
                                          text_or(app_health(app), "Unknown")));
    } else if (app->refresh_requested && patience) {
        job_report(run, JOB_NOT_PICKED_UP,
                   arena_printf(reading->scratch, "no controller picked up the refresh within %s", patience));
    }
}

static void send_refresh(JobRun *run, const Reading *reading, bool hard)
{
    if (job_refuse_if(run, refresh_refusal(reading)))
        return;
    job_report(run, JOB_SENT, NULL);
    request(run, reading, (RefreshRequest){.hard = hard, .hydrate = true}, follow);
}

void refresh_send(JobRun *run, const Reading *reading)
{
    send_refresh(run, reading, false);
}

void hard_refresh_send(JobRun *run, const Reading *reading)
{
    send_refresh(run, reading, true);
}

static void follow_and_resume(JobRun *run, const Reading *reading)
{
    const char *patience = job_overdue_after(run, reading->scratch);
    const bool done = !is_awaited(run, reading->app);
    if (done && run->overlapped) {
        // That one may have asked Git before ours came, and have taken our annotation for its own.
        run->overlapped = false;
        request(run, reading, (RefreshRequest){.hydrate = false}, follow_and_resume);
    } else if (done) {
        run->step = run->resume;
        run->step(run, reading);
    } else if (reading->app->refresh_requested && patience) {
        job_report(run, JOB_REFUSED,
                   arena_printf(reading->scratch,
                                "no controller picked up the refresh that a %s needs within %s",
                                run->batch->state.action->name, patience));
    }
}

// Hydrating may push a commit, which nobody has asked for here.
void refresh_first(JobRun *run, const Reading *reading, JobStep *then)
{
    job_report(run, JOB_PREPARING, "refreshing first");
    run->resume = then;
    run->overlapped = reading->app->refresh_requested;
    request(run, reading, (RefreshRequest){.hydrate = false}, follow_and_resume);
}
