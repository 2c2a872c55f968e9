// The steps of a verdict in their order, and those that are not about a sync or a comparison.
#include "analysis/delivery/judge.h"
#include "analysis/delivery/likeness.h"
#include "analysis/fleet/owners.h"

// Longer than a Deployment's progress deadline, after which it would have said so itself.
constexpr int ROLLOUT_SECONDS = 15 * MINUTE;

const char *app_state_name(AppState state)
{
    static const char *const NAMES[APP_STATE_COUNT] = {
        [APP_FROZEN] = "frozen",     [APP_DELETING] = "deleting",
        [APP_BROKEN] = "broken",     [APP_FAILING] = "failing",
        [APP_WAITING] = "waiting",   [APP_HELD] = "held",
        [APP_DEGRADED] = "degraded", [APP_DEPLOYING] = "deploying",
        [APP_MANUAL] = "manual",     [APP_OK] = "ok",
        [APP_UNKNOWN] = "unknown",
    };
    return NAMES[state];
}

const char *app_logged(const Snapshot *snapshot, const App *app)
{
    EACH (const LogTail, tail, snapshot_list(snapshot, KIND_LOG_TAIL))
        if (g_hash_table_contains(tail->by_app, app->record.key))
            return g_hash_table_lookup(tail->by_app, app->record.key);
    return NULL;
}

bool cluster_is_failing(const Cluster *cluster)
{
    return 2 * cluster->uncompared > cluster->apps || (cluster->metrics && cluster->metrics->connected == 0);
}

Verdict calm(AppState state, double since, const char *reason)
{
    return (Verdict){.state = state, .reason = reason, .since = since};
}

Verdict troubled(const Delivery *delivery, AppState state, Trouble trouble, double since, const char *lead,
                 const char *words)
{
    return (Verdict){.state = state,
                     .trouble = trouble,
                     .reason = *lead ? arena_printf(delivery->arena, "%s%s", lead, words) : words,
                     .since = since,
                     .words_at = (uint32_t)strlen(lead)};
}

const char *culprit_of(const Delivery *delivery, const App *app)
{
    const Culprit *culprit =
        app_has_culprit(app) ? snapshot_get(delivery->snapshot, KIND_CULPRIT, app->record.key) : NULL;
    return culprit && culprit->text ? culprit->text : app->notes->unhealthy;
}

// Why the shard that should have the app is not at work; NULL if it is, or if we do not know which that is.
static const char *shard_fault(const Delivery *delivery, const FleetApp *row)
{
    const int shard = row->cluster ? row->cluster->placement.shard : NONE;
    const char *fault = NULL;
    EACH (const Controller, controller, delivery->fleet->shards) {
        if (shard == NONE || controller->shard != shard)
            continue;
        if (controller->pod && controller->pod->ready && !controller->pod->terminating)
            return NULL;
        fault = controller->pod ? "has no pod that is ready" : "has no pod";
    }
    return fault ? arena_printf(delivery->arena, "no controller: shard %d %s", shard, fault) : NULL;
}

static Verdict judge_frozen(const Delivery *delivery, const FleetApp *row)
{
    const double since = row->app->reconciled_at;
    if (row->state == OWNERSHIP_SKIPPED)
        return calm(APP_FROZEN, since, "skip-reconcile");
    const char *reason = row->owners ? NULL : shard_fault(delivery, row);
    if (!reason && (row->state == OWNERSHIP_UNOWNED || row->state == OWNERSHIP_SHARED))
        reason = row->owners ? "several controllers" : "no controller";
    if (reason && delivery->fleet->rolling)
        return calm(APP_FROZEN, since, "moving: the controllers are rolling out");
    const char *refused = reason ? NULL : why_unwritten(delivery, row->app);
    if (refused)
        return troubled(delivery, APP_FROZEN, TROUBLE_UNWRITTEN, since,
                        "the status cannot be written: ", refused);
    if (!reason && app_is_stale(delivery->fleet, row))
        reason = isnan(since) ? "never reconciled" : "not reconciled lately";
    return reason ? troubled(delivery, APP_FROZEN, TROUBLE_CONTROLLER, since, "", reason) : NO_VERDICT;
}

static Verdict judge_deleting(const Delivery *delivery, const FleetApp *row)
{
    const App *app = row->app;
    if (!app->deleting)
        return NO_VERDICT;
    const Culprit *holder = snapshot_get(delivery->snapshot, KIND_FINALIZER, app->record.key);
    // A DeletionError stays after its cause has gone.
    const char *reason = holder && holder->text ? holder->text
                         : app->error           ? error_essence(app->error)
                                                : "being deleted";
    return troubled(delivery, APP_DELETING,
                    delivery->now - app->deleted_at > PATIENCE ? TROUBLE_DELETION : TROUBLE_NONE,
                    app->deleted_at, "", reason);
}

static Verdict judge_degraded(const Delivery *delivery, const FleetApp *row)
{
    const App *app = row->app;
    const Culprit *culprit = snapshot_get(delivery->snapshot, KIND_CULPRIT, app->record.key);
    const double since = app->health_changed_at;
    const char *lead = "", *otherwise = NULL;
    // Unlike other degraded apps, it does not run its target.
    if (culprit && culprit->refused && app_has_culprit(app))
        return troubled(delivery, APP_DEGRADED, TROUBLE_PODS_REFUSED, since, "",
                        text_or(culprit->text, "no message"));
    if (text_is(app->health, "Degraded") ||
        (text_is(app->health, "Progressing") && culprit && culprit->degraded)) {
        otherwise = "a resource is Degraded";
    } else if (text_is(app->health, "Progressing") &&
               delivery->now - (isnan(since) ? delivery->snapshot->watching_since : since) >
                   ROLLOUT_SECONDS) {
        lead = "its rollout does not end: ";
        otherwise = "a resource is Progressing";
    } else if (text_is(app->sync, "Synced") &&
               (text_is(app->health, "Missing") || text_is(app->health, "Unknown")) &&
               !(delivery->now - app->operation_finished_at < MINUTE)) {
        otherwise = arena_printf(delivery->arena, "its health is %s", app->health);
    }
    return otherwise ? troubled(delivery, APP_DEGRADED, TROUBLE_HEALTH, since, lead,
                                text_or(culprit_of(delivery, app), otherwise))
                     : NO_VERDICT;
}

static Verdict judge_deploying(const Delivery *delivery, const FleetApp *row)
{
    const App *app = row->app;
    if (phase_is_running(app->phase))
        return calm(APP_DEPLOYING, app->operation_started_at, app->dry_run ? "dry run" : "syncing");
    if (app->operation_requested)
        return calm(APP_DEPLOYING, app->requested_at, "sync requested");
    if (text_is(app->health, "Progressing"))
        return calm(APP_DEPLOYING, app->health_changed_at, text_or(culprit_of(delivery, app), "rolling out"));
    if (app->automated && text_is(app->sync, "OutOfSync"))
        return calm(APP_DEPLOYING, app->sync_changed_at, "auto-sync is due");
    return text_is(app->sync, "Synced") && text_is(app->health, "Missing")
               ? calm(APP_DEPLOYING, app->operation_started_at, "rolling out")
               : NO_VERDICT;
}

static Verdict judge_manual(const Delivery *delivery, const FleetApp *row)
{
    const App *app = row->app;
    const SetProgress *progress = text_is(app->sync, "OutOfSync")
                                      ? set_progress(app_set(delivery->snapshot, app), app->record.name)
                                      : NULL;
    if (progress && progress->step == NONE)
        return calm(APP_MANUAL, app->sync_changed_at,
                    arena_printf(delivery->arena, "no step of the ApplicationSet %s selects it", app->set));
    if (text_is(app->sync, "OutOfSync"))
        return calm(APP_MANUAL,
                    app->phase ? app->sync_changed_at : fmax(app->sync_changed_at, app->created_at),
                    !app->differing ? "out of sync"
                                    : arena_printf(delivery->arena, "%s differ%s",
                                                   text_count(delivery->arena, app->differing, "resource"),
                                                   app->differing == 1 ? "s" : ""));
    return text_is(app->health, "Suspended") ? calm(APP_MANUAL, app->health_changed_at, "suspended")
                                             : NO_VERDICT;
}

// Argo CD calls an app Synced without the resources whose kinds it is told to pass over.
static Verdict judge_excluded(const Delivery *, const FleetApp *row)
{
    return text_is(row->app->sync, "Synced") ? calm(APP_HELD, NAN, row->app->notes->excluded) : NO_VERDICT;
}

// A hold that is by design must not hide that what runs is unhealthy.
static Verdict add_ill_health(const Delivery *delivery, const FleetApp *row, Verdict held)
{
    const Verdict ill = judge_degraded(delivery, row);
    return ill.reason ? troubled(delivery, APP_HELD, ill.trouble, held.since,
                                 arena_printf(delivery->arena, "%s; degraded: ", held.reason), ill.reason)
                      : held;
}

static Verdict judge(const Delivery *delivery, const FleetApp *row)
{
    static Step *const STEPS[] = {judge_frozen,    judge_deleting, judge_broken,   judge_failing,
                                  judge_operation, judge_held,     judge_degraded, judge_deploying,
                                  judge_manual,    judge_excluded};
    const App *app = row->app;
    if (app->outline)
        return calm(APP_UNKNOWN, NAN, "details are loading");
    for (size_t i = 0; i < G_N_ELEMENTS(STEPS); i++) {
        const Verdict verdict = STEPS[i](delivery, row);
        if (verdict.reason)
            return verdict.state == APP_HELD && !verdict.trouble ? add_ill_health(delivery, row, verdict)
                                                                 : verdict;
    }
    if (text_is(app->sync, "Synced") && text_is(app->health, "Healthy"))
        return calm(APP_OK,
                    fmax(fmax(app->sync_changed_at, app->health_changed_at), app->operation_finished_at),
                    NULL);
    return calm(APP_UNKNOWN, app->created_at, app->sync ? "its health is not reported" : "not compared yet");
}

Delivery *delivery_begin(Arena *arena, Fleet *fleet)
{
    Delivery *delivery = ARENA_NEW(arena, Delivery, 1);
    *delivery = (Delivery){.arena = arena,
                           .fleet = fleet,
                           .snapshot = fleet->snapshot,
                           .now = fleet->now,
                           .windows = windows_new(arena, fleet->snapshot, fleet->now)};
    index_failed_entries(delivery);
    index_rivals(delivery);
    index_misses(delivery);
    return delivery;
}

bool delivery_work(Delivery *delivery, Deadline deadline)
{
    Fleet *fleet = delivery->fleet;
    while (delivery->judged < fleet->apps->len) {
        FleetApp *row = fleet->apps->pdata[delivery->judged++];
        row->verdict = judge(delivery, row);
        if (row->verdict.trouble > TROUBLE_CONTROLLER)
            row->verdict.likeness = likeness_of(verdict_words(&row->verdict), row);
        fleet->app_states[row->verdict.state]++;
        fleet->abandoned_apps += row->verdict.state == APP_FROZEN && row->verdict.trouble;
        if (deadline_passed_at(delivery->judged, deadline))
            return false;
    }
    return true;
}
