// The rules that start from the outcome: each group of apps in trouble is a finding, whatever its cause.
#include "analysis/delivery/likeness.h"
#include "analysis/doctor/remedies.h"
#include "analysis/manifests/freshness.h"

static const struct {
    const char *one, *many;
} VERBS[TROUBLE_COUNT] = {
    [TROUBLE_UNWRITTEN] = {.one = "is frozen", .many = "are frozen"},
    [TROUBLE_DELETION] = {.one = "is still being deleted", .many = "are still being deleted"},
    [TROUBLE_COMPARISON] = {.one = "cannot be compared", .many = "cannot be compared"},
    [TROUBLE_SYNC] = {.one = "fails to sync", .many = "fail to sync"},
    [TROUBLE_GIVEN_UP] = {.one = "fails to sync", .many = "fail to sync"},
    [TROUBLE_SHARED_RESOURCE] = {.one = "shares a resource", .many = "share a resource"},
    [TROUBLE_HEAL_LOOP] = {.one = "is undone again and again", .many = "are undone again and again"},
    [TROUBLE_LOST_OPERATION] = {.one = "has lost its sync", .many = "have lost their syncs"},
    [TROUBLE_APPROVAL] = {.one = "waits for approval", .many = "wait for approval"},
    [TROUBLE_STUCK] = {.one = "is stuck in a sync", .many = "are stuck in a sync"},
    [TROUBLE_HELD] = {.one = "is held back", .many = "are held back"},
    [TROUBLE_PODS_REFUSED] = {.one = "cannot create its pods", .many = "cannot create their pods"},
    [TROUBLE_HEALTH] = {.one = "is degraded", .many = "are degraded"},
};

static const char *name_members(const Exam *exam, const TroubleGroup *group)
{
    const GPtrArray *apps = group->apps;
    if (!group->scope)
        return apps->len == 2 ? arena_printf(exam->arena, "%s and %s", exam_app_title(exam, apps->pdata[0]),
                                             exam_app_title(exam, apps->pdata[1]))
                              : exam_who(exam, apps);
    return arena_printf(
        exam->arena, "%s %d apps%s%s%s%s",
        (int)apps->len == group->scope_size ? "all" : arena_printf(exam->arena, "%u of the", apps->len),
        group->scope_size, *group->scope ? " of " : "", group->scope, *group->scope ? " " : "",
        group->scope_name);
}

static const char *words_of(const FleetApp *app)
{
    return verdict_words(&app->verdict);
}

// What stands before the words, such as the commit, if all that have something there have the same.
static const char *shared_lead(Arena *arena, const GPtrArray *apps)
{
    const Verdict *first = NULL;
    EACH (const FleetApp, app, apps) {
        const Verdict *verdict = &app->verdict;
        first = first || !verdict->words_at ? first : verdict;
        if (verdict->words_at && (verdict->words_at != first->words_at ||
                                  memcmp(verdict->reason, first->reason, first->words_at) != 0))
            return "";
    }
    return first ? arena_strndup(arena, first->reason, first->words_at) : "";
}

static const char *describe_health(const Exam *exam, const TroubleGroup *group)
{
    const FleetApp *first = group->apps->pdata[0];
    return arena_printf(exam->arena, "%s%s; in %s, %s", group->is_release ? " since commit " : "",
                        group->is_release ? short_revisions(exam->arena, first->app->tried_revision) : "",
                        exam_app_title(exam, first), words_of(first));
}

static const char *describe_cause(const Exam *exam, const TroubleGroup *group, double since)
{
    if (group->trouble == TROUBLE_HEALTH)
        return describe_health(exam, group);
    const bool lasts = group->trouble == TROUBLE_STUCK || group->trouble == TROUBLE_DELETION;
    const char *message = arena_printf(exam->arena, "%s%s", shared_lead(exam->arena, group->commonest),
                                       likeness_message(exam->arena, group->commonest, words_of));
    if (group->reasons > 1)
        return arena_printf(exam->arena, ", for %d reasons; %s: %s", group->reasons,
                            exam_who(exam, group->commonest), message);
    return lasts && since < exam->now
               ? arena_printf(exam->arena, ", after %s: %s", exam_age(exam, since), message)
               : arena_printf(exam->arena, ": %s", message);
}

static Severity severity_of(const TroubleGroup *group)
{
    // What Git asks for is there, and only a hook after it has failed.
    bool all_delivered = group->trouble == TROUBLE_GIVEN_UP || group->trouble == TROUBLE_SYNC;
    EACH (const FleetApp, app, group->apps)
        all_delivered &= text_is(app->app->sync, "Synced") && text_is(app->app->health, "Healthy") &&
                         !app->app->operation_requested;
    if (all_delivered)
        return SEVERITY_INFO;
    return group->is_outage && group->trouble != TROUBLE_HEALTH ? SEVERITY_CRITICAL : SEVERITY_WARNING;
}

static Finding *report_group(Exam *exam, const TroubleGroup *group, const Remedy *remedy)
{
    Arena *arena = exam->arena;
    const FleetApp *first = group->apps->pdata[0];
    double since = exam->now;
    EACH (const FleetApp, app, group->apps)
        since = fmin(since, app->verdict.since);
    Finding *finding =
        exam_report(exam, severity_of(group),
                    group->scope ? text_or(group->scope_name, "all apps") : exam_who(exam, group->apps),
                    "%s %s%s", name_members(exam, group),
                    group->apps->len == 1 ? VERBS[group->trouble].one : VERBS[group->trouble].many,
                    describe_cause(exam, group, since));
    finding->id = arena_printf(arena, "%s %s", exam->rule->name, group->id);
    finding->apps = group->apps;
    finding->since = since;
    finding->is_outcome = true;
    if (group->reasons > 1) {
        finding->causes = group->is_outage ? remedy->causes : NULL;
        finding->fix =
            "Each app's row has its own reason. As these are dealt with, the rest get findings of their own.";
        finding->command = arena_printf(arena, "%s apps --filter state:%s", exam_argotop(exam),
                                        app_state_name(first->verdict.state));
        return finding;
    }
    finding->causes = remedy->causes ? remedy->causes : exam->rule->causes;
    finding->fix = remedy->fix;
    finding->command = remedy->command ? remedy->command(exam, group->apps) : NULL;
    return finding;
}

// For how long the repo-server will answer with the app's error instead of rendering; NAN if we know of none.
static double replay_seconds(const Exam *exam, const App *app)
{
    const char *first = text_or(app->revision, "");
    if (!app->comparison_error)
        return NAN;
    EACH (const CachedError, error, snapshot_list(exam->snapshot, KIND_CACHED_ERROR)) {
        const double left = error->first_failure_at + PAUSE_SECONDS - exam->now;
        if (!error->message || error->failures < FAILURES_BEFORE_PAUSE || left < 0)
            continue;
        const CacheEntry *entry = snapshot_get(exam->snapshot, KIND_CACHE_ENTRY, error->follow_up.record.key);
        // While it fails, an app's status may name a branch instead of a commit.
        if (entry && text_has(entry->app, app->record.name) && entry_app(exam->snapshot, entry) == app &&
            text_is(error_essence(error->message), error_essence(app->error)) &&
            (!revision_is_commit(first, strcspn(first, ",")) ||
             revisions_include(app->revision, entry->revision)))
            return left;
    }
    return NAN;
}

void check_outcome(Exam *exam)
{
    EACH (const TroubleGroup, group, exam->groups) {
        const FleetApp *first = group->commonest->pdata[0];
        const double replay = group->reasons == 1 ? replay_seconds(exam, first->app) : NAN;
        const Remedy *remedy = find_remedy(first, !isnan(replay));
        if (!text_is(group->reasons > 1 && group->trouble == TROUBLE_COMPARISON ? "apps-broken"
                                                                                : remedy->rule,
                     exam->rule->name))
            continue;
        Finding *finding = report_group(exam, group, remedy);
        if (!isnan(replay))
            finding->evidence = arena_printf(exam->arena, "%s; replayed from the cache for %s more",
                                             finding->evidence, format_duration(exam->arena, replay));
    }
}

static bool has_healed(const Exam *exam, const FleetApp *app)
{
    return app->app->heal_attempts > 0 && exam->now - app->app->operation_started_at < HEAL_WINDOW;
}

void check_selfheal_loop(Exam *exam)
{
    if (exam->now - exam->snapshot->watching_since < HEAL_WINDOW && exam_apps(exam, has_healed)->len)
        exam_doubt(exam, "needs 15m of watching the apps that have healed themselves lately");
    check_outcome(exam);
}

void check_release(Exam *exam)
{
    // A pod that crashes leaves its app Progressing, and only the tree tells.
    exam_lacks(exam, KIND_CULPRIT);
    check_outcome(exam);
}

void check_unwritten(Exam *exam)
{
    exam_lacks(exam, KIND_LOG_TAIL);
    check_outcome(exam);
}

void check_held(Exam *exam)
{
    exam_lacks(exam, KIND_PROJECT);
    check_outcome(exam);
}
