// Invents the clusters, the services and the apps.
#include "backend/demo/inventory.h"

#include "backend/demo/app_json.h"
#include "backend/demo/app_resources.h"
#include "backend/demo/appsets.h"
#include "backend/demo/argocd.h"
#include "backend/demo/reconcile.h"
#include "decode/source_hash.h"
#include "util/text.h"

constexpr int LENIENT_SERVICE = 6;
constexpr int GUEST_SERVICE = 9;
constexpr int SHOWCASE_CLUSTER = 1;
constexpr int MIGRATION_SECONDS = 130;
constexpr int PAST_RELEASES = 3;
constexpr int MOST_APPS_WITH_OLD_MANIFESTS = 5000;
constexpr int WAVE_SECONDS = 22;

const char *inventory_revision(Arena *arena, const SimService *service, int commit)
{
    return names_hex(arena, service->repo, (uint64_t)commit, 40);
}

const char *inventory_shared_revision(Arena *arena)
{
    return names_hex(arena, SHARED_REPO, 0, 40);
}

SimSync inventory_sync(const SimApp *app)
{
    const bool differs = app_resources_are_behind(app) || app->seen_drift || app->has_leftover;
    return app->fault ? SYNC_UNKNOWN : differs ? SYNC_OUT_OF_SYNC : SYNC_SYNCED;
}

const char *inventory_sync_name(SimSync sync)
{
    static const char *const NAMES[] = {"Synced", "OutOfSync", "Unknown"};
    return NAMES[sync];
}

const char *inventory_health_name(SimHealth health)
{
    static const char *const NAMES[] = {"Healthy", "Progressing", "Degraded"};
    return NAMES[health];
}

bool inventory_is_frozen(const SimApp *app)
{
    return app->service->index == SERVICE_FROZEN && g_str_has_prefix(app->cluster->name, "prod-");
}

static SimService *add_service(World *world, const char *name, const char *team)
{
    SimService *service = ARENA_NEW(world->arena, SimService, 1);
    *service =
        (SimService){.name = name,
                     .team = team,
                     .repo = arena_printf(world->arena, "https://git.example.com/%s/%s.git", team, name),
                     .namespace = name,
                     .index = (int)world->services->len,
                     .apps = arena_list(world->arena)};
    g_ptr_array_add(world->services, service);
    return service;
}

static SimService *ensure_service(World *world, int index)
{
    for (int next; (next = (int)world->services->len) <= index;) {
        SimService *service = add_service(world, names_service(world->arena, next), names_team(next));
        service->head = 20 + next * 7 % 60;
        service->scripted = next < SHOWCASE_COUNT;
        service->has_secret = next % 3 == 0;
        service->has_hook = next == SERVICE_BEHIND || next % 10 == SERVICE_MIGRATING;
        service->has_autoscaler = next % 12 == 11;
        service->has_recommender = next % 12 == 8;
        service->has_sidecar = next % 8 == 1;
        service->has_two_sources = next % 8 == 6;
        service->set_kind = next == LENIENT_SERVICE ? SET_LENIENT : SET_STRICT;
    }
    return world->services->pdata[index];
}

// Keys cost every reader time, so in a large fleet most apps have lost the manifests of their past.
static void invent_manifests(World *world, SimApp *app, int behind)
{
    app->manifests[0] = (SimCacheEntry){.written_at = world->now - world_between(world, MINUTE, 4 * HOUR),
                                        .commit = app->compared};
    const bool some = behind || world_chance(world, 0.2);
    const bool all = app->service->scripted || world->planned_apps <= MOST_APPS_WITH_OLD_MANIFESTS;
    for (int i = !behind, place = 1; i < PAST_RELEASES && (all || (some && place == 1)); i++, place++)
        app->manifests[place] = (SimCacheEntry){.written_at = world->now - 4.5 * HOUR - place * 0.5 * HOUR,
                                                .commit = app->releases[i].commit};
    app->policies.written_at = app->manifests[0].written_at;
}

// Gives the app a past in which it was synced up to `behind` commits ago.
static void invent_past(World *world, SimApp *app, int behind)
{
    const bool rolling = app->service->set_kind == SET_ROLLING;
    const GQuark user = app->automated ? 0 : g_quark_from_static_string(rolling ? SET_CONTROLLER : ADMIN);
    double at = world->now;
    for (int i = 0; i < PAST_RELEASES; i++) {
        const int commit = app->service->head - behind - i;
        at -= world_between(world, HOUR, 2 * DAY);
        app->releases[i] = (SimRelease){.at = at,
                                        .commit = commit,
                                        .user = user,
                                        .id = (uint16_t)(commit - 10),
                                        .seconds = 3,
                                        .automated = app->automated || rolling};
    }
    const SimRelease *live = &app->releases[0];
    app->declared_automated = app->automated;
    app->declared_self_heal = app->self_heal;
    app->live = app->live_config = live->commit;
    app->previous = app->releases[1].commit;
    app->live_since = live->at;
    app->operation = (SimOperation){.phase = PHASE_SUCCEEDED,
                                    .commit = live->commit,
                                    .automated = live->automated,
                                    .user = user,
                                    .message = SYNCED_MESSAGE,
                                    .started_at = live->at - live->seconds,
                                    .finished_at = live->at};
    app->compared = app->service->head;
    app->sync = behind ? SYNC_OUT_OF_SYNC : SYNC_SYNCED;
    app->health_before = HEALTH_PROGRESSING;
    app->health_changed_at = live->at + 12;
    app->reconciled_at = world->now - world_between(world, 0, RESYNC_SECONDS);
    invent_manifests(world, app, behind);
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
    app->crashing_commit = app->live;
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
    app->sync = inventory_sync(app);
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

static SimApp *new_app(World *world, SimCluster *cluster, SimService *service, bool automated)
{
    Arena *arena = world->arena;
    const int stage = (int)strcspn(cluster->name, "-");
    const bool guest = service->index == GUEST_SERVICE && !service->scripted;
    const Object object = {.type = TYPE_APP,
                           .namespace = guest ? GUEST_NAMESPACE : HOME_NAMESPACE,
                           .name = service->is_parent
                                       ? service->name
                                       : arena_printf(arena, "%s-%s", service->name, cluster->name),
                           .labels = arena_printf(arena, "env=%.*s,team=%s", cluster->index ? stage : 3,
                                                  cluster->index ? cluster->name : "ops", service->team),
                           .write = app_json_write};
    SimApp *app = world_create(world, sizeof(SimApp), object);
    app->service = service;
    app->cluster = cluster;
    app->automated = app->self_heal = automated;
    app->by_name = service->index % 20 == 10 && !service->scripted;
    cluster->weight += !app->by_name;
    g_ptr_array_add(cluster->apps, app);
    g_ptr_array_add(service->apps, app);
    return app;
}

static void add_app(World *world, SimCluster *cluster, SimService *service)
{
    SimApp *app = new_app(world, cluster, service, false);
    if (cluster->index == SHOWCASE_CLUSTER && service->index < SHOWCASE_COUNT) {
        set_up_showcase(world, app);
        return;
    }
    app->automated = app->self_heal = !inventory_is_frozen(app) && world_chance(world, 0.95);
    // An app whose policy is not the template's was written by hand.
    app->generated = cluster->index && (app->automated || service->set_kind == SET_LENIENT);
    invent_past(world, app, !app->automated && world_chance(world, 0.1));
    if (world_chance(world, 0.002))
        make_crash(app);
}

static uint32_t manifest_hash(const char *path)
{
    g_autoptr(cJSON) source = cJSON_CreateObject();
    g_autoptr(cJSON) cluster = cJSON_CreateObject();
    cJSON_AddStringToObject(source, "path", path);
    cJSON_AddStringToObject(cluster, "serverVersion", KUBERNETES_VERSION);
    return source_hash(source) + cluster_hash(cluster);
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
                            .overlay_hash = manifest_hash(arena_printf(world->arena, "overlays/%s", name)),
                            .policy_hash = manifest_hash("baseline"),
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
    for (int index = first, left = apps; left > 0; index++) {
        SimService *service = ensure_service(world, index);
        if (service->scripted && index >= SHOWCASE_COUNT)
            continue;
        add_app(world, cluster, service);
        left--;
    }
    cluster->resources = (int)(world_between(world, 400, 900) + apps * world_between(world, 25, 70));
}

static SimService *add_scripted_service(World *world, const char *name, const char *team)
{
    SimService *service = add_service(world, name, team);
    service->scripted = true;
    service->head = 41;
    return service;
}

// A hook lets `webshop` in wave by wave, and its ApplicationSet does that for `cdn`.
static void add_release_apps(World *world, int room)
{
    SimService *parent = add_scripted_service(world, PARENT_APP, "platform");
    SimService *gated = add_scripted_service(world, "webshop", "storefront");
    SimService *rolling = add_scripted_service(world, "cdn", "platform");
    parent->is_parent = true;
    parent->namespace = HOME_NAMESPACE;
    gated->set_kind = SET_LENIENT;
    gated->has_hook = gated->has_secret = gated->has_sidecar = true;
    rolling->set_kind = SET_ROLLING;
    EACH (SimCluster, cluster, world->clusters) {
        if (!cluster->index && room-- > 0) {
            EACH (SimApp, app, cluster->apps)
                app->is_child = text_is(app->object.namespace, HOME_NAMESPACE);
            invent_past(world, new_app(world, cluster, parent, true), 0);
        }
        const int wave = names_wave(cluster->name);
        if (cluster->index && room-- > 0) {
            SimApp *app = new_app(world, cluster, gated, wave < LAST_WAVE);
            app->generated = true;
            app->hook_seconds = app->automated ? wave * WAVE_SECONDS : 0;
            invent_past(world, app, 0);
        }
        if (cluster->index && room-- > 0) {
            SimApp *app = new_app(world, cluster, rolling, false);
            app->generated = true;
            invent_past(world, app, 0);
        }
    }
}

void inventory_populate(World *world, const FleetPlan *plan)
{
    double size_left = 0;
    for (int i = 0; i < plan->clusters; i++) {
        add_cluster(world);
        size_left += names_cluster_size(i);
    }
    const int showcase = MIN(plan->apps, SHOWCASE_COUNT);
    const int release = plan->release ? MIN(plan->apps - showcase, 2 * plan->clusters - 1) : 0;
    int apps_left = plan->apps - showcase - release;
    for (int i = 0; i < plan->clusters; i++) {
        const int share = (int)lround(apps_left * names_cluster_size(i) / size_left);
        apps_left -= share;
        size_left -= names_cluster_size(i);
        fill_cluster(world, world->clusters->pdata[i], share + (i == SHOWCASE_CLUSTER ? showcase : 0));
    }
    if (release)
        add_release_apps(world, release);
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
    appsets_create(world);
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
