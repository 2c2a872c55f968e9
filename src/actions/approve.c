// The steps of approving a prune that waits.
#include "actions/checks.h"
#include "actions/steps.h"
#include "decode/common.h"
#include "util/units.h"

// The controller may have seen an approval that is gone again.
constexpr int GRACE_SECONDS = 3;

// An approval lets the whole prune go ahead, and not only that of the resources which ask for it.
static const GPtrArray *doomed(const Reading *reading)
{
    const App *app = reading->app;
    const bool compared = text_is(app->tried_revision, app->revision) && !app->comparison_error;
    GPtrArray *titles = arena_list(reading->scratch);
    JSON_EACH (resource, reading->object, "status.resources")
        if (json_is_true(resource, compared ? "requiresPruning" : "requiresDeletionConfirmation"))
            g_ptr_array_add(titles,
                            arena_printf(reading->scratch, "%s %s",
                                         compared && json_is_true(resource, "requiresDeletionConfirmation")
                                             ? "DELETES"
                                             : "may delete",
                                         decode_resource_title(reading->scratch, resource)));
    return titles;
}

static const char *basis_of(const Reading *reading)
{
    const GPtrArray *titles = doomed(reading);
    return arena_printf(reading->scratch, "%s\n%s", operation_identity(reading),
                        text_join(reading->scratch, titles, titles->len));
}

void approve_prepare(JobRun *run, const Reading *reading)
{
    if (job_refuse_if(run, approval_refusal(reading)))
        return;
    const GPtrArray *titles = doomed(reading);
    job_note(run, false, "its sync is %s", reading->app->operation_message);
    if (!json_is_true(reading->object, "status.operationState.operation.sync.prune") || reading->app->dry_run)
        job_note(run, false, "that sync does not prune, so it goes on and deletes nothing");
    else
        EACH (const char, title, titles)
            job_note(run, true, "%s", title);
    run->id = arena_strdup(job_arena(run), operation_identity(reading));
    job_hold_to(run, basis_of(reading));
    job_offer(run, reading->app, reading->app->tried_revision);
}

static void follow(JobRun *run, const Reading *reading)
{
    const App *app = reading->app;
    const bool approved =
        parse_time(decode_annotation(reading->object, APPROVAL_ANNOTATION)) >= app->operation_started_at;
    const char *patience = job_overdue_after(run, reading->scratch);
    run->unconfirmed &= !approved && app_awaits_approval(app);
    if (!text_is(run->id, operation_identity(reading)))
        job_report(run, JOB_FAILED, "another operation took its place before its outcome was seen");
    else if (run->unconfirmed)
        job_give_up_if_lost(run);
    else if (!app_awaits_approval(app))
        report_operation(run, reading);
    else if (!approved && app->set && reading->now - run->sent_at > GRACE_SECONDS)
        job_report(run, JOB_FAILED,
                   arena_printf(reading->scratch,
                                "the ApplicationSet %s removed the approval; add " APPROVAL_ANNOTATION
                                " to its preservedFields.annotations",
                                app->set));
    else if (patience)
        job_report(run, JOB_NOT_PICKED_UP,
                   arena_printf(reading->scratch, "no controller went on with it within %s", patience));
}

void approve_send(JobRun *run, const Reading *reading)
{
    if (job_refuse_if(run, approval_refusal(reading)))
        return;
    if (job_is_held_to(run, basis_of(reading)))
        job_write(run, approval_patch(reading->scratch, reading->object, reading->now), follow);
    else
        job_refuse_if(run, "the sync, or what it would prune, has changed since it was shown");
}
