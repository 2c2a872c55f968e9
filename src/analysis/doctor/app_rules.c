// Rules about apps that no controller gets round to, or that it leaves as they are.
#include "analysis/doctor/exam.h"

constexpr int REQUEST_PATIENCE = 2 * MINUTE;

static Finding *report_group(Exam *exam, Severity severity, const AppGroup *group, const char *evidence)
{
    Finding *finding = exam_report(exam, severity, group->name, "%s on %s%s", exam_who(exam, group->apps),
                                   group->name, evidence);
    finding->apps = group->apps;
    return finding;
}

static const App *first_app(const AppGroup *group)
{
    return ((const FleetApp *)group->apps->pdata[0])->app;
}

static bool is_stale(const Exam *exam, const FleetApp *app)
{
    return app_is_stale(exam->fleet, app);
}

void check_reconcile_stale(Exam *exam)
{
    const bool period_known =
        find_controller_spec(exam->snapshot) && snapshot_has(exam->snapshot, KIND_CONFIGMAP);
    if (!period_known) {
        exam_doubt(exam, "the resync period is not known");
        // It may be hours. Only where most apps are fresh can the rest be said to lag.
        if (2 * exam_apps(exam, is_stale)->len >= exam->fleet->apps->len)
            return;
    } else if (exam->fleet->settings.resync == 0) {
        exam_doubt(exam, "periodic refresh is turned off");
    }
    const GPtrArray *groups = exam_groups(exam, is_stale);
    EACH (const AppGroup, group, groups) {
        double oldest = INFINITY;
        const char *repo = first_app(group)->repo;
        EACH (const FleetApp, app, group->apps) {
            oldest = fmin(oldest, fmax(app->app->reconciled_at, app->app->created_at));
            repo = text_is(repo, app->app->repo) ? repo : NULL;
        }
        const bool very_old = exam->now - oldest > fmax(10 * exam->fleet->settings.resync, 30 * MINUTE);
        if (!period_known && !very_old)
            continue;
        const char *evidence = arena_printf(exam->arena, ": not reconciled for up to %s%s%s",
                                            exam_age(exam, oldest), repo ? ", from " : "", text_or(repo, ""));
        Finding *finding = report_group(exam, very_old && period_known ? SEVERITY_CRITICAL : SEVERITY_WARNING,
                                        group, evidence);
        finding->suspected = !period_known || exam->fleet->period_unloaded;
        finding->fix =
            "See what they share: for a cluster check its owner and its connection, for a shard its pod and "
            "queue, for a repository the repo-server.";
    }
}

static bool request_waits(const Exam *exam, const FleetApp *app)
{
    const double waited = exam->now - app->app->requested_at;
    return app->state != OWNERSHIP_SKIPPED &&
           waited >= (app->state == OWNERSHIP_UNOWNED ? 0 : REQUEST_PATIENCE);
}

static bool request_is_young(const Exam *exam, const FleetApp *app)
{
    return app->state != OWNERSHIP_SKIPPED && exam->now - app->app->requested_at < REQUEST_PATIENCE;
}

void check_not_picked_up(Exam *exam)
{
    if (exam_apps(exam, request_is_young)->len)
        exam_doubt(exam, "needs 2m of watching the requests that are waiting now");
    const GPtrArray *groups = exam_groups(exam, request_waits);
    EACH (const AppGroup, group, groups) {
        const App *app = first_app(group);
        Finding *finding = report_group(exam, SEVERITY_WARNING, group,
                                        arena_printf(exam->arena, ": a %s is waiting, and no worker takes it",
                                                     app->refresh_requested ? "refresh" : "sync"));
        finding->suspected = exam->now - app->requested_at < REQUEST_PATIENCE;
        finding->fix =
            "Asking again will not help: check that the cluster has an owner, and that its queue moves.";
    }
}

static bool stays_drifted(const Exam *, const FleetApp *app)
{
    return app->verdict.drifted;
}

// Turning self-heal off is a choice, so this is no alarm.
void check_drifted(Exam *exam)
{
    GPtrArray *apps = exam_apps(exam, stays_drifted);
    if (!apps->len)
        return;
    const FleetApp *first = apps->pdata[0];
    const bool one = apps->len == 1;
    Finding *finding =
        exam_report(exam, SEVERITY_INFO, "self-heal", "%s %s drifted from Git, and self-heal is off%s%s: %s",
                    exam_who(exam, apps), one ? "has" : "have", one ? "" : "; in ",
                    one ? "" : exam_app_title(exam, first), first->app->notes->drifted);
    finding->apps = apps;
    finding->fix = "See the diff. Sync the app if Git is right, and else commit the change.";
    finding->command = exam_command(exam, "diff", arena_list_of(exam->arena, first), "");
}
