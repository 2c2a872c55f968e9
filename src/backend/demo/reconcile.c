// The steps of a simulated refresh and of a simulated sync.
#include "backend/demo/reconcile.h"

#include "backend/demo/app_json.h"
#include "backend/demo/app_resources.h"
#include "backend/demo/keyspace.h"
#include "backend/demo/rollout.h"
#include "backend/demo/shards.h"

#include <string.h>

#define NO_TARGET "ComparisonError: Failed to load target state"

constexpr int HOOK_SECONDS = 4;
constexpr int REWRITE_SECONDS = 10 * MINUTE;
constexpr int ERROR_REPLAY_SECONDS = HOUR;

static void wake(void *app)
{
    shards_wake(app);
}

void reconcile_request_refresh(SimApp *app, SimRefresh refresh)
{
    app->refresh = refresh;
    world_touch(&app->object);
    shards_wake(app);
}

void reconcile_request_sync(SimApp *app, SimOperation operation)
{
    g_free(app->operation.request);
    app->operation = operation;
    world_touch(&app->object);
    shards_wake(app);
}

void reconcile_request_termination(SimApp *app)
{
    app->operation.phase = PHASE_TERMINATING;
    world_touch(&app->object);
    shards_wake(app);
}

bool reconcile_needs_rendering(const SimApp *app)
{
    const World *world = app->object.world;
    const SimCacheEntry *newest = &app->manifests[0];
    const bool retries = app->failures && (app->failures < FAILURES_BEFORE_CACHING ||
                                           world->now - app->first_failure_at > ERROR_REPLAY_SECONDS);
    return app->refresh == REFRESH_HARD || retries || newest->commit != app->service->head ||
           !keyspace_holds(world, newest, MANIFESTS_SECONDS);
}

double reconcile_begin_refresh(SimApp *app)
{
    World *world = app->object.world;
    const double comparing = 0.08 + 0.9 * pow(world_between(world, 0, 1), 2);
    return comparing + (reconcile_needs_rendering(app) ? world_between(world, 0.4, 1.2) : 0);
}

static void render(SimApp *app)
{
    const double now = app->object.world->now;
    const int head = app->service->head;
    if (app->manifests[0].commit != head)
        memmove(&app->manifests[1], &app->manifests[0], sizeof app->manifests - sizeof(SimCacheEntry));
    app->manifests[0] = (SimCacheEntry){.written_at = now, .commit = head};
    app->policies.written_at = now;
    if (app->refresh == REFRESH_HARD || app->failures >= FAILURES_BEFORE_CACHING ||
        head != app->broken_commit)
        app->failures = 0;
    if (head != app->broken_commit)
        return;
    if (app->failures == 0)
        app->first_failure_at = now;
    app->failures++;
}

static SimFault fetch_manifests(SimApp *app)
{
    World *world = app->object.world;
    if (!rollout_ready(rollout_of(world, ROLE_REPO_SERVER)))
        return FAULT_NO_REPO_SERVER;
    const bool missed = reconcile_needs_rendering(app);
    world->cache_misses += missed;
    world->cache_hits += 2 - missed; // the branches are looked up first
    if (missed)
        render(app);
    app->compared = app->service->head;
    if (!app->failures)
        return FAULT_NONE;
    return missed ? FAULT_RENDERING : FAULT_CACHED;
}

static void assess(SimApp *app)
{
    const double now = app->object.world->now;
    const SimFault fault = fetch_manifests(app);
    const SimHealth health = now < app->rolled_out_at            ? HEALTH_PROGRESSING
                             : app->live == app->crashing_commit ? HEALTH_DEGRADED
                                                                 : HEALTH_HEALTHY;
    if (fault != app->fault)
        app->fault_since = now;
    if (health != app->health) {
        app->health_before = app->health;
        app->health_changed_at = now;
    }
    app->fault = fault;
    app->health = health;
    app->seen_drift = app->drifted;
    app->has_leftover |= app->pruning_commit && app->compared >= app->pruning_commit;
    app->reconciled_at = now;
    if (inventory_sync(app) != app->sync) {
        app->sync_before = app->sync;
        app->sync = inventory_sync(app);
        app->sync_changed_at = now;
    }
}

static void describe(SimApp *app)
{
    app->resources = app->tree = (SimCacheEntry){.written_at = app->object.world->now};
}

// A revision is tried once, unless it could not be loaded, or self-heal has drift to undo.
static bool wants_auto_sync(const SimApp *app)
{
    const SimOperation *last = &app->operation;
    const bool behind = app_resources_are_behind(app);
    const bool untried = behind && (app->compared != last->commit || last->phase == PHASE_ERROR);
    const bool drifted = app->seen_drift || (behind && last->phase == PHASE_SUCCEEDED);
    return app->automated && !app->fault && !inventory_is_operating(app) &&
           (untried || (app->self_heal && drifted));
}

void reconcile_finish_refresh(SimApp *app, double controller_started_at)
{
    const SimApp before = *app;
    assess(app);
    // A controller remembers what it wrote, and does not notice that Redis has lost it.
    const double written_at = app->tree.written_at;
    if (app->refresh || app->compared != before.compared || app->health != before.health ||
        app->seen_drift != before.seen_drift || app->fault != before.fault ||
        written_at < controller_started_at || app->reconciled_at - written_at > REWRITE_SECONDS)
        describe(app);
    app->refresh = REFRESH_NONE;
    world_touch(&app->object);
    if (wants_auto_sync(app))
        reconcile_request_sync(app,
                               (SimOperation){.commit = app->compared, .prune = true, .automated = true});
}

double reconcile_begin_operation(SimApp *app)
{
    World *world = app->object.world;
    SimOperation *operation = &app->operation;
    if (operation->phase != PHASE_REQUESTED)
        return world_between(world, 2e-5, 2e-4);
    operation->phase = PHASE_RUNNING;
    operation->started_at = world->now;
    operation->message =
        inventory_is_frozen(app) ? "Sync operation blocked by sync window" : "one or more tasks are running";
    world_touch(&app->object);
    return world_between(world, 0.8, 2);
}

static void end_operation(SimApp *app, SimPhase phase, const char *message)
{
    app->operation.phase = phase;
    app->operation.message = message;
    app->operation.finished_at = app->object.world->now;
    world_touch(&app->object);
    shards_wake(app);
}

// The repo-server caches whatever it renders, but the first place is the target's.
static void cache_manifests(SimApp *app, int commit)
{
    int place = 0;
    while (place < REVISIONS_KEPT - 1 && app->manifests[place].commit != commit)
        place++;
    SimCacheEntry *entry = &app->manifests[place];
    if (place && commit != app->service->head &&
        (entry->commit != commit || !keyspace_holds(app->object.world, entry, MANIFESTS_SECONDS)))
        *entry = (SimCacheEntry){.written_at = app->object.world->now, .commit = commit};
}

static void record_release(SimApp *app)
{
    const SimOperation *operation = &app->operation;
    const double now = app->object.world->now;
    memmove(&app->releases[1], &app->releases[0], sizeof app->releases - sizeof(SimRelease));
    app->releases[0] =
        (SimRelease){.at = now,
                     .commit = operation->commit,
                     .user = operation->user,
                     .id = (uint16_t)(app->releases[1].id + 1),
                     .seconds = (uint16_t)fmin(floor(now) - floor(operation->started_at), UINT16_MAX),
                     .automated = operation->automated};
}

static bool prunes_leftover(const SimApp *app)
{
    for (const SimResource *resource = NULL; (resource = app_resources_next(app, resource));)
        if (resource->role == RESOURCE_LEFTOVER)
            return app->operation.prune && app_resources_is_chosen(app, resource);
    return false;
}

static void release(SimApp *app)
{
    World *world = app->object.world;
    const int live = app->live;
    for (const SimResource *resource = NULL; (resource = app_resources_next(app, resource));)
        if (app_resources_is_chosen(app, resource))
            app_resources_apply(app, resource, app->operation.commit);
    if (app->live != live) {
        const double seconds = world_between(world, 5, 14);
        app->rolled_out_at = world->now + seconds;
        world_after(world, seconds, wake, app);
    }
    if (prunes_leftover(app)) {
        app->has_leftover = false;
        app->pruning_commit = 0;
    }
    if (!app->operation.partial)
        record_release(app);
    cache_manifests(app, app->operation.commit);
    describe(app);
}

static bool waits_for_hook(SimApp *app)
{
    World *world = app->object.world;
    SimOperation *operation = &app->operation;
    if (app->service->has_hook && !operation->skips_hooks && !operation->hook_ends_at) {
        const double seconds =
            operation->commit == app->hanging_commit ? DAY : MAX(app->hook_seconds, HOOK_SECONDS);
        operation->hook_ends_at = world->now + seconds;
        operation->message = NULL;
        world_touch(&app->object);
        world_after(world, seconds, wake, app);
    }
    return world->now < operation->hook_ends_at;
}

// An approval from before the operation does not count.
static bool waits_for_approval(const SimApp *app)
{
    return inventory_guards_leftover(app) && prunes_leftover(app) &&
           app->approved_at < floor(app->operation.started_at);
}

static void apply(SimApp *app)
{
    SimOperation *operation = &app->operation;
    const bool is_news = !operation->hook_ended;
    operation->hook_ended = true;
    if (waits_for_approval(app)) {
        operation->message = NULL;
        if (is_news)
            world_touch(&app->object);
    } else if (operation->commit == app->rejected_commit) {
        end_operation(app, PHASE_FAILED, "one or more objects failed to apply, reason: " REJECTION);
    } else {
        release(app);
        end_operation(app, PHASE_SUCCEEDED, SYNCED_MESSAGE);
    }
}

void reconcile_finish_operation(SimApp *app)
{
    const SimOperation *operation = &app->operation;
    if (operation->phase == PHASE_TERMINATING)
        end_operation(app, PHASE_FAILED, "Operation terminated");
    if (operation->phase != PHASE_RUNNING || inventory_is_frozen(app))
        return;
    if (operation->commit == NONE)
        end_operation(app, PHASE_ERROR,
                      arena_printf(app->object.world->arena,
                                   NO_TARGET
                                   ": failed to generate manifest for source 1 of %d: rpc error: code = "
                                   "Unknown desc = unable to resolve '%s' to a commit SHA",
                                   1 + app->service->has_two_sources, operation->revision));
    else if (operation->commit == app->broken_commit || app->fault == FAULT_NO_REPO_SERVER)
        end_operation(app, PHASE_ERROR, NO_TARGET);
    else if (operation->dry_run)
        end_operation(app, PHASE_SUCCEEDED, "successfully synced (no more tasks)");
    else if (!waits_for_hook(app))
        apply(app);
}
