// Invents the clusters, services and apps, and the everyday things that happen to them.
#include "backend/demo/inventory.h"

#include "backend/demo/app_json.h"
#include "backend/demo/argocd.h"
#include "backend/demo/reconcile.h"
#include "backend/demo/rollout.h"
#include "backend/demo/shards.h"
#include "util/text.h"

enum { GUEST_SERVICE = 9, SHOWCASE_CLUSTER = 1, MIGRATION_SECONDS = 130 };

const char *inventory_revision(Arena *arena, const SimService *service, int commit)
{
    return names_hex(arena, service->repo, (uint64_t)commit, 40);
}

const char *inventory_shared_revision(Arena *arena)
{
    return names_hex(arena, SHARED_REPO, 0, 40);
}

const char *inventory_sync_status(const SimApp *app)
{
    const bool differs = app->compared != app->releases[0].commit || app->seen_drift || app->has_leftover;
    return app->fault ? "Unknown" : differs ? "OutOfSync" : "Synced";
}

const char *inventory_health_status(const SimApp *app)
{
    static const char *const NAMES[] = {"Healthy", "Progressing", "Degraded"};
    return NAMES[app->health];
}

bool inventory_is_frozen(const SimApp *app)
{
    return app->service->index == SERVICE_FROZEN && g_str_has_prefix(app->cluster->name, "prod-");
}

static SimService *ensure_service(World *world, int index)
{
    for (int next; (next = (int)world->services->len) <= index;) {
        SimService *service = ARENA_NEW(world->arena, SimService, 1);
        *service = (SimService){
            .name = names_service(world->arena, next),
            .team = names_team(next),
            .index = next,
            .head = 20 + next * 7 % 60,
            .has_secret = next % 3 == 0,
            .has_hook = next == SERVICE_BEHIND || next % 10 == SERVICE_MIGRATING,
            .has_autoscaler = next % 12 == 11,
            .has_two_sources = next % 8 == 6,
            .apps = arena_list(world->arena),
        };
        service->repo =
            arena_printf(world->arena, "https://git.example.com/%s/%s.git", service->team, service->name);
        g_ptr_array_add(world->services, service);
    }
    return world->services->pdata[index];
}

// Gives the app a past in which it was synced up to `behind` commits ago.
static void invent_past(World *world, SimApp *app, int behind)
{
    double at = world->now;
    for (int i = 0; i < REVISIONS_KEPT; i++) {
        const int commit = app->service->head - behind - i;
        at -= world_between(world, HOUR, 2 * DAY);
        app->releases[i] =
            (SimRelease){.commit = commit, .id = commit - 10, .at = at, .automated = app->automated};
    }
    const SimRelease *live = &app->releases[0];
    app->operation = (SimOperation){.phase = PHASE_SUCCEEDED,
                                    .commit = live->commit,
                                    .automated = app->automated,
                                    .message = SYNCED_MESSAGE,
                                    .started_at = live->at - 3,
                                    .finished_at = live->at};
    app->compared = app->service->head;
    app->health_changed_at = live->at + 12;
    app->reconciled_at = world->now - world_between(world, 0, RESYNC_SECONDS);
    app->manifests[0] = (SimCacheEntry){.written_at = world->now - world_between(world, MINUTE, 4 * HOUR),
                                        .commit = app->compared};
    if (behind || world_chance(world, 0.2))
        app->manifests[1] =
            (SimCacheEntry){.written_at = world->now - 5 * HOUR, .commit = app->compared - MAX(behind, 1)};
    app->policies.written_at = app->manifests[0].written_at;
    app->resources.written_at = app->tree.written_at = world->now - world_between(world, 0, 10 * MINUTE);
}

// Its last commit cannot be rendered.
static void break_rendering(World *world, SimApp *app)
{
    invent_past(world, app, 1);
    app->broken_commit = app->service->head;
    app->fault = FAULT_CACHED;
    app->failures = FAILURES_BEFORE_CACHING;
    app->fault_since = app->first_failure_at = app->manifests[0].written_at = world->now - 9 * MINUTE;
}

static void make_crash(SimApp *app)
{
    app->crashing_commit = app->releases[0].commit;
    app->health = HEALTH_DEGRADED;
}

static void set_up_showcase(World *world, SimApp *app)
{
    const Showcase showcase = (Showcase)app->service->index;
    app->automated = showcase != SERVICE_BEHIND && showcase != SERVICE_FROZEN;
    app->self_heal = app->automated && showcase != SERVICE_DRIFTED;
    invent_past(world, app, showcase == SERVICE_MIGRATING || !app->automated ? 2 : 0);
    app->has_leftover = showcase == SERVICE_BEHIND;
    app->drifted = app->seen_drift = showcase == SERVICE_DRIFTED;
    if (showcase == SERVICE_DEGRADED)
        make_crash(app);
    app->hook_seconds = showcase == SERVICE_MIGRATING ? MIGRATION_SECONDS : 0;
    if (showcase == SERVICE_MIGRATING)
        app->operation = (SimOperation){.phase = PHASE_RUNNING,
                                        .commit = app->compared,
                                        .automated = true,
                                        .started_at = world->now,
                                        .hook_ends_at = world->now + MIGRATION_SECONDS};
}

static void add_app(World *world, SimCluster *cluster, SimService *service)
{
    Arena *arena = world->arena;
    const int stage = (int)strcspn(cluster->name, "-");
    const Object object = {.type = TYPE_APP,
                           .namespace = service->index == GUEST_SERVICE ? GUEST_NAMESPACE : HOME_NAMESPACE,
                           .name = arena_printf(arena, "%s-%s", service->name, cluster->name),
                           .labels = arena_printf(arena, "env=%.*s,team=%s", cluster->index ? stage : 3,
                                                  cluster->index ? cluster->name : "ops", service->team),
                           .write = app_json_write};
    SimApp *app = world_create(world, sizeof(SimApp), object);
    app->service = service;
    app->cluster = cluster;
    app->by_name = service->index % 20 == 10;
    cluster->weight += !app->by_name;
    g_ptr_array_add(cluster->apps, app);
    g_ptr_array_add(service->apps, app);
    if (cluster->index == SHOWCASE_CLUSTER && service->index < SHOWCASE_COUNT) {
        set_up_showcase(world, app);
        return;
    }
    app->automated = app->self_heal = !inventory_is_frozen(app) && world_chance(world, 0.95);
    invent_past(world, app, !app->automated && world_chance(world, 0.1));
    if (world_chance(world, 0.002))
        make_crash(app);
}

static SimCluster *add_cluster(World *world)
{
    SimCluster *cluster = ARENA_NEW(world->arena, SimCluster, 1);
    const char *name = names_cluster(world->arena, (int)world->clusters->len);
    *cluster = (SimCluster){.name = name,
                            .server = names_server(world->arena, name),
                            .id = "",
                            .index = world->clusters->len,
                            .pin = NONE,
                            .apps = arena_list(world->arena)};
    g_ptr_array_add(world->clusters, cluster);
    if (cluster->index)
        argocd_register(world, cluster);
    return cluster;
}

static void fill_cluster(World *world, SimCluster *cluster, int apps)
{
    const bool everything = cluster->index == SHOWCASE_CLUSTER || world_chance(world, 0.3);
    const int first = everything ? 0 : (int)world_between(world, 0, 40);
    for (int i = 0; i < apps; i++)
        add_app(world, cluster, ensure_service(world, first + i));
    cluster->resources = (int)(world_between(world, 400, 900) + apps * world_between(world, 25, 70));
}

void inventory_populate(World *world, const FleetPlan *plan)
{
    double size_left = 0;
    for (int i = 0; i < plan->clusters; i++) {
        add_cluster(world);
        size_left += names_cluster_size(i);
    }
    const int showcase = MIN(plan->apps, SHOWCASE_COUNT);
    int apps_left = plan->apps - showcase;
    for (int i = 0; i < plan->clusters; i++) {
        const int share = (int)lround(apps_left * names_cluster_size(i) / size_left);
        apps_left -= share;
        size_left -= names_cluster_size(i);
        fill_cluster(world, world->clusters->pdata[i], share + (i == SHOWCASE_CLUSTER ? showcase : 0));
    }
    const SimCluster *stage = world->clusters->pdata[SHOWCASE_CLUSTER];
    if (plan->broken_app && showcase > SERVICE_BROKEN)
        break_rendering(world, stage->apps->pdata[SERVICE_BROKEN]);
}

SimCluster *inventory_cluster(const World *world, const char *server)
{
    EACH (SimCluster, cluster, world->clusters)
        if (!cluster->removed && text_is(cluster->server, server))
            return cluster;
    return NULL;
}

void inventory_add_cluster(World *world, int apps)
{
    fill_cluster(world, add_cluster(world), apps);
}

// Its apps go with it, as those of an ApplicationSet do.
void inventory_remove_cluster(World *world, SimCluster *cluster)
{
    cluster->removed = true;
    EACH (SimApp, app, cluster->apps)
        world_delete(&app->object);
    if (cluster->secret)
        world_delete(cluster->secret);
    world_touch(world->settings);
}

void inventory_pin(World *world, SimCluster *cluster, int shard)
{
    if (cluster->pin == shard)
        return;
    cluster->pin = shard;
    if (cluster->secret)
        world_touch(cluster->secret);
    else
        argocd_register(world, cluster);
}

static void push_commit(SimService *service, SimFlaw flaw)
{
    const int head = ++service->head;
    service->flawed = flaw;
    service->has_hook |= flaw == FLAW_HOOK;
    EACH (SimApp, app, service->apps) {
        app->broken_commit = flaw == FLAW_RENDERING ? head : app->broken_commit;
        app->hanging_commit = flaw == FLAW_HOOK ? head : app->hanging_commit;
        app->crashing_commit = flaw == FLAW_CRASH ? head : app->crashing_commit;
        shards_wake(app);
    }
}

void inventory_commit(World *world, const char *glob, SimFlaw flaw)
{
    EACH (SimService, service, world->services) {
        bool matches = false;
        EACH (const SimApp, app, service->apps)
            matches |= text_glob(glob, app->object.name);
        if (matches)
            push_commit(service, flaw);
    }
}

// Each tick has its own share of the apps. The stride keeps those of one cluster apart in time.
static void resync(World *world)
{
    const guint round = (guint)(RESYNC_SECONDS / WORLD_TICK), stride = 37;
    const GPtrArray *apps = world->stores[TYPE_APP].all;
    for (guint i = world->ticks % round * stride % round; i < apps->len; i += round)
        shards_wake(apps->pdata[i]);
}

// Somebody edits a Deployment by hand, or gets round to a sync that is due.
static void meddle(SimService *service)
{
    EACH (SimApp, app, service->apps) {
        if (!app->automated && !inventory_is_frozen(app) && !inventory_is_operating(app) &&
            !app->object.deleted && text_is(inventory_sync_status(app), "OutOfSync"))
            reconcile_request_sync(app, (SimOperation){.commit = app->compared});
        if (app->self_heal && !service->has_autoscaler && world_chance(app->object.world, 0.002)) {
            app->drifted = true;
            shards_wake(app);
        }
    }
}

// A push to a repository that a team's apps share changes none of them, but each has to look.
static void call_webhook(World *world)
{
    const char *team = ((const SimService *)world_pick(world, world->services))->team;
    EACH (const SimService, service, world->services)
        if (service->team == team)
            EACH (SimApp, app, service->apps)
                shards_wake(app);
}

static void blow_storms(World *world)
{
    EACH (const SimCluster, cluster, world->clusters)
        if (cluster->stormy)
            EACH (SimApp, app, cluster->apps)
                if (world_chance(world, 0.2))
                    shards_disturb(app);
}

// So that there is always a sync to look at and to terminate, and never one that is stuck.
static void keep_migrating(World *world)
{
    SimService *service =
        world->services->len > SERVICE_MIGRATING ? world->services->pdata[SERVICE_MIGRATING] : NULL;
    for (guint i = 0; service && !service->flawed && i < service->apps->len; i++) {
        const SimApp *app = service->apps->pdata[i];
        if (app->hook_seconds && app->operation.phase == PHASE_SUCCEEDED &&
            app->operation.commit == service->head)
            push_commit(service, FLAW_NONE);
    }
}

void inventory_tick(World *world)
{
    SimService *service = world_pick(world, world->services);
    resync(world);
    blow_storms(world);
    if (service->index >= SHOWCASE_COUNT && world_chance(world, WORLD_TICK / 10) && !service->flawed)
        push_commit(service, FLAW_NONE);
    keep_migrating(world);
    if (service->index >= SHOWCASE_COUNT && world_chance(world, WORLD_TICK) &&
        rollout_ready(rollout_of(world, ROLE_REPO_SERVER)))
        meddle(service);
    if (world_every(world, 35))
        call_webhook(world);
}
