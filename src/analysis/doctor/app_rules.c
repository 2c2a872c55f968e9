// Rules about single Applications.
#include "analysis/doctor/exam.h"
#include "analysis/manifests/freshness.h"

enum { REQUEST_PATIENCE = 2 * MINUTE, STUCK_SECONDS = 15 * MINUTE, HEALS_OF_A_LOOP = 3, COMMIT_DIGITS = 40 };

static const char *argotop_command(const Exam *exam, const char *verb, const GPtrArray *apps,
                                   const char *options)
{
    GString *command = arena_string(exam->arena);
    g_string_printf(command, "%s %s", exam_argotop(exam), verb);
    EACH (const FleetApp, app, apps)
        g_string_append_printf(command, " %s", text_shell_word(exam->arena, exam_app_title(exam, app)));
    return g_string_append(command, options)->str;
}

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
        finding->suspected = !period_known;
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

static bool is_stuck(const Exam *exam, const FleetApp *row)
{
    const App *app = row->app;
    if (row->state == OWNERSHIP_SKIPPED || !phase_is_running(app->phase) ||
        exam->now - app->operation_changed_at < 5 * MINUTE)
        return false;
    return exam->now - app->operation_started_at > STUCK_SECONDS ||
           (text_is(app->phase, "Terminating") &&
            exam->now - fmax(app->operation_changed_at, exam->snapshot->watching_since) > 5 * MINUTE);
}

static bool is_terminating(const Exam *exam UNUSED, const FleetApp *app)
{
    return text_is(app->app->phase, "Terminating");
}

void check_operation_stuck(Exam *exam)
{
    if (exam->now - exam->snapshot->watching_since < 5 * MINUTE && exam_apps(exam, is_terminating)->len)
        exam_doubt(exam, "needs 5m of watching the operations that are terminating now");
    const GPtrArray *groups = exam_groups(exam, is_stuck);
    EACH (const AppGroup, group, groups) {
        const App *app = first_app(group);
        Finding *finding = report_group(
            exam, exam->now - app->operation_started_at > HOUR ? SEVERITY_CRITICAL : SEVERITY_WARNING, group,
            arena_printf(exam->arena, ": a sync that began %s ago is still %s: %s",
                         exam_age(exam, app->operation_started_at), app->phase,
                         text_or(app->operation_message, "no message")));
        finding->patience = isnan(app->operation_changed_at) ? MINUTE : 0;
        finding->fix = "Repair the resource that it waits for (the app's page lists them), or terminate it. "
                       "controller.sync.timeout.seconds sets a limit.";
        finding->command = argotop_command(exam, "terminate", group->apps, " --yes");
    }
}

// The errors that are being replayed, by the key of their app.
static GHashTable *index_replayed_errors(const Exam *exam)
{
    GHashTable *by_app = arena_map(exam->arena);
    EACH (CachedError, error, snapshot_list(exam->snapshot, KIND_CACHED_ERROR)) {
        if (!error->message || error->failures < FAILURES_BEFORE_PAUSE ||
            exam->now - error->first_failure_at > PAUSE_SECONDS)
            continue;
        const CacheEntry *entry = snapshot_get(exam->snapshot, KIND_CACHE_ENTRY, error->follow_up.record.key);
        const App *app = entry ? entry_app(exam->snapshot, entry) : NULL;
        // While it fails, an app's status may name a branch instead of a commit.
        if (app && (strlen(text_or(app->revision, "")) < COMMIT_DIGITS ||
                    revisions_include(app->revision, entry->revision)))
            g_hash_table_insert(by_app, (char *)app->record.key, error);
    }
    return by_app;
}

static bool replays_error(const Exam *exam, const FleetApp *app)
{
    return text_has(app->app->error, "Manifest generation error (cached)") ||
           (app->app->comparison_error && g_hash_table_contains(exam->index, app->app->record.key));
}

void check_cached_error(Exam *exam)
{
    exam_lacks(exam, KIND_CACHED_ERROR);
    exam->index = index_replayed_errors(exam);
    const GPtrArray *groups = exam_groups(exam, replays_error);
    EACH (const AppGroup, group, groups) {
        const CachedError *error = g_hash_table_lookup(exam->index, first_app(group)->record.key);
        const char *retry = error ? arena_printf(exam->arena, " for %s more",
                                                 format_duration(exam->arena, error->first_failure_at +
                                                                                  PAUSE_SECONDS - exam->now))
                                  : "";
        Finding *finding =
            report_group(exam, SEVERITY_WARNING, group,
                         arena_printf(exam->arena, ": a render error is replayed from the cache%s: %s", retry,
                                      error_essence(error ? error->message : first_app(group)->error)));
        finding->fix = "Correct the cause, then hard refresh: a normal refresh at the same revision gives "
                       "the cached error again.";
        finding->command = argotop_command(exam, "refresh", group->apps, " --hard --yes");
    }
}

static bool heals_in_a_loop(const Exam *exam, const FleetApp *app)
{
    return app->app->heals >= HEALS_OF_A_LOOP && exam->now - app->app->healed_at < HEAL_WINDOW;
}

static bool has_healed(const Exam *exam, const FleetApp *app)
{
    return app->app->heal_attempts > 0 && exam->now - app->app->operation_started_at < HEAL_WINDOW;
}

void check_selfheal_loop(Exam *exam)
{
    if (exam->now - exam->snapshot->watching_since < HEAL_WINDOW && exam_apps(exam, has_healed)->len)
        exam_doubt(exam, "needs 15m of watching the apps that have healed themselves lately");
    const GPtrArray *groups = exam_groups(exam, heals_in_a_loop);
    EACH (const AppGroup, group, groups) {
        Finding *finding =
            report_group(exam, SEVERITY_WARNING, group,
                         arena_printf(exam->arena, ": self-healed %d times in a row at one revision",
                                      first_app(group)->heals));
        finding->fix = "Find the field in the diff and its writer in managedFields; then remove the field "
                       "from Git, or ignore it.";
        finding->command =
            argotop_command(exam, "diff", arena_list_of(exam->arena, group->apps->pdata[0]), "");
    }
}

static bool has_given_up(const Exam *exam UNUSED, const FleetApp *row)
{
    const App *app = row->app;
    return app->automated && app->sync_error &&
           (text_is(app->phase, "Failed") || text_is(app->phase, "Error"));
}

void check_autosync_given_up(Exam *exam)
{
    const GPtrArray *groups = exam_groups(exam, has_given_up);
    EACH (const AppGroup, group, groups) {
        bool all_synced = true;
        EACH (const FleetApp, app, group->apps)
            all_synced &= text_is(app->app->sync, "Synced");
        const char *evidence = arena_printf(exam->arena, ": auto-sync has given up: %s",
                                            text_or(first_app(group)->operation_message, "the sync failed"));
        Finding *finding = report_group(exam, all_synced ? SEVERITY_INFO : SEVERITY_WARNING, group, evidence);
        finding->fix = "Correct the error and sync by hand, or configure syncPolicy.retry.";
        finding->command = argotop_command(exam, "sync", group->apps, "");
    }
}
