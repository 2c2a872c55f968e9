// Runs the steps that make a fleet, and answers questions about the result.
#include "analysis/fleet/owners.h"
#include "analysis/fleet/steps.h"
#include "analysis/sharding/ring.h"
#include "util/text.h"

Fleet *fleet_begin(Arena *arena, const Snapshot *snapshot)
{
    Fleet *fleet = ARENA_NEW(arena, Fleet, 1);
    *fleet = (Fleet){
        .snapshot = snapshot,
        .now = snapshot->taken_at,
        .tracking_label = tracking_label(snapshot),
        .controllers = arena_list(arena),
        .shards = arena_list(arena),
        .clusters = arena_list(arena),
        .cluster_by_server = arena_map(arena),
        .apps = arena_list(arena),
        .slots = arena_list(arena),
    };
    const SourceState foreign = snapshot->sources[KIND_FOREIGN_APP].state;
    fleet->has_all_apps =
        !snapshot->only_app && snapshot_has(snapshot, KIND_APP) &&
        (foreign == SOURCE_UNASKED || foreign == SOURCE_STALE || snapshot_knows(snapshot, KIND_FOREIGN_APP));
    fleet_find_controllers(arena, fleet);
    fleet_find_clusters(arena, fleet);
    return fleet;
}

bool fleet_work(Arena *arena, Fleet *fleet, Deadline deadline)
{
    const guint pods = fleet->controllers->len;
    if (!fleet_find_apps(arena, fleet, deadline))
        return false;
    while (fleet->steps_done <= pods) {
        // Backwards, so that each list of owners comes out in the pods' order.
        if (fleet->steps_done < pods) {
            fleet_observe(arena, fleet, fleet->controllers->pdata[pods - 1 - fleet->steps_done]);
        } else {
            if (fleet->settings.algorithm->weighs_apps &&
                !ring_prepare(CLAMP(fleet->settings.replicas, 0, MOST_REPLICAS), deadline))
                return false;
            if (!fleet_judge_apps(fleet, deadline))
                return false;
            fleet_predict(arena, fleet);
            fleet_judge_clusters(fleet);
            fleet->rolling = fleet_is_rolling(fleet);
        }
        fleet->steps_done++;
        if (deadline_passed(deadline))
            return false;
    }
    return true;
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

const FleetApp *fleet_app(const Fleet *fleet, const char *key)
{
    const guint place = records_place(snapshot_list(fleet->snapshot, KIND_APP), 0, text_or(key, ""));
    const FleetApp *row = place < fleet->apps->len ? fleet->apps->pdata[place] : NULL;
    return row && text_is(row->app->record.key, key) ? row : NULL;
}

const Cluster *fleet_cluster(const Fleet *fleet, const char *server)
{
    return server ? g_hash_table_lookup(fleet->cluster_by_server, server) : NULL;
}

bool app_is_plainly_owned(const FleetApp *app)
{
    return app->cluster && app->owners && !app->owners->next;
}

bool fleet_needs_weights(const Fleet *fleet)
{
    // For a pod that its settings do not explain, every algorithm is tried.
    bool needs = fleet->algorithm && fleet->algorithm->weighs_apps;
    EACH (const Controller, controller, fleet->controllers)
        needs |= controller->inferred || !controller->explained ||
                 (controller->algorithm && controller->algorithm->weighs_apps);
    return needs;
}

bool owners_include(const Owner *owners, const Controller *controller)
{
    while (owners && owners->controller != controller)
        owners = owners->next;
    return owners;
}

const GPtrArray *owner_names(Arena *arena, const Owner *owners)
{
    GPtrArray *names = arena_list(arena);
    for (; owners; owners = owners->next)
        g_ptr_array_add(names, (char *)owners->controller->pod->record.name);
    return names;
}

bool controller_has_cluster(const Controller *controller, const Cluster *cluster)
{
    if (controller->observed && !controller->pod->terminating)
        return owners_include(cluster->owners, controller);
    return cluster->placement.shard == controller->shard && controller->shard != NONE;
}

void add_cluster_apps(const Cluster *cluster, GPtrArray *apps)
{
    if (cluster)
        g_ptr_array_extend(apps, cluster->rows, NULL, NULL);
}

void add_controller_apps(const Fleet *fleet, const Controller *controller, GPtrArray *apps)
{
    EACH (const Cluster, cluster, fleet->clusters)
        if (controller_has_cluster(controller, cluster))
            add_cluster_apps(cluster, apps);
}

const Controller *fleet_dissenter(const Fleet *fleet, int replicas, const Algorithm *algorithm)
{
    EACH (const Controller, controller, fleet->controllers)
        if (controller->replicas != replicas || (algorithm && controller->algorithm != algorithm))
            return controller;
    return NULL;
}

bool started_before_scale(const Controller *controller, const Workload *workload)
{
    // A start time is cut to whole seconds.
    return workload && controller->pod->started_at + 1 < workload->scaled_at;
}

const char *format_extent(Arena *arena, int apps, int clusters)
{
    return apps == NONE ? "unknown"
                        : arena_printf(arena, "%s on %s", text_count(arena, apps, "app"),
                                       text_count(arena, clusters, "cluster"));
}

const char *apps_extent(Arena *arena, const GPtrArray *apps)
{
    g_autoptr(GHashTable) clusters = g_hash_table_new(NULL, NULL);
    EACH (const FleetApp, app, apps)
        g_hash_table_add(clusters, app->cluster);
    return format_extent(arena, (int)apps->len, (int)g_hash_table_size(clusters));
}

const char *app_health(const App *app)
{
    return text_is(app->sync, "Unknown") ? "Unknown" : app->health;
}

bool comparison_is_stale(const Fleet *fleet, double reconciled_at, double now)
{
    return fleet->settings.resync > 0 && now - reconciled_at > MAX(3 * fleet->settings.resync, 10 * MINUTE);
}

bool app_is_stale(const Fleet *fleet, const FleetApp *app)
{
    // A controller that refuses a spec leaves the time as it was.
    if (app->state == OWNERSHIP_SKIPPED || app->app->spec_error || app->app->outline)
        return false;
    // While the list itself is old, an app ages only up to the moment when we last heard of it.
    const Source *source = &fleet->snapshot->sources[KIND_APP];
    const double now = source->state == SOURCE_OK ? fleet->now : fmin(fleet->now, source->read_at);
    if (isnan(app->app->reconciled_at))
        return now - app->app->created_at > 5 * MINUTE;
    return comparison_is_stale(fleet, app->app->reconciled_at, now);
}
