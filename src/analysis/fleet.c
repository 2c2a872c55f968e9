#include "analysis/fleet_steps.h"
#include "util/text.h"

#include <stdlib.h>

const Fleet *fleet_analyse(Arena *arena, const Model *model, double now)
{
    Fleet *fleet = ARENA_NEW(arena, Fleet, 1);
    *fleet = (Fleet){
        .model = model,
        .now = now,
        .controllers = arena_list(arena),
        .shards = arena_list(arena),
        .clusters = arena_list(arena),
        .cluster_by_server = arena_map(arena),
        .apps = arena_list(arena),
        .slots = arena_list(arena),
    };
    fleet_find_controllers(arena, fleet);
    fleet_find_clusters(arena, fleet);
    fleet_observe(arena, fleet);
    fleet_predict(arena, fleet);
    fleet_judge(fleet);
    return fleet;
}

const char *ownership_name(Ownership state)
{
    static const char *const NAMES[OWNERSHIP_COUNT] = {
        [OWNERSHIP_UNOWNED] = "unowned", [OWNERSHIP_SHARED] = "shared", [OWNERSHIP_MISPLACED] = "misplaced",
        [OWNERSHIP_UNKNOWN] = "unknown", [OWNERSHIP_OK] = "ok",         [OWNERSHIP_SKIPPED] = "skipped",
        [OWNERSHIP_IDLE] = "idle",
    };
    return NAMES[state];
}

static int compare_app_key(const void *key, const void *app)
{
    return strcmp(key, (*(const FleetApp *const *)app)->app->record.key);
}

const FleetApp *fleet_app(const Fleet *fleet, const char *key)
{
    const GPtrArray *apps = fleet->apps;
    FleetApp **found =
        key && apps->len ? bsearch(key, apps->pdata, apps->len, sizeof *found, compare_app_key) : NULL;
    return found ? *found : NULL;
}

const Cluster *fleet_cluster(const Fleet *fleet, const char *server)
{
    return server ? g_hash_table_lookup(fleet->cluster_by_server, server) : NULL;
}

bool owners_include(const Owner *owners, const Controller *controller)
{
    while (owners && owners->controller != controller)
        owners = owners->next;
    return owners;
}

const char *app_health(const App *app)
{
    return app->comparison_error ? "Unknown" : app->health;
}

bool app_is_stale(const Fleet *fleet, const FleetApp *app)
{
    if (app->state == OWNERSHIP_SKIPPED)
        return false;
    // While the list itself is old, an app ages only up to the moment when we last heard of it.
    const Source *source = &fleet->model->sources[KIND_APP];
    const double now = source->state == SOURCE_OK ? fleet->now : fmin(fleet->now, source->read_at);
    if (isnan(app->app->reconciled_at))
        return now - app->app->created_at > 5 * MINUTE;
    const double resync = fleet->settings.resync;
    return resync > 0 && now - app->app->reconciled_at > MAX(3 * resync, 10 * MINUTE);
}
