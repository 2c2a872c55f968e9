// Ownership as Argo CD's formulas give it, and the settings that explain a pod which differs.
#include "analysis/fleet/steps.h"
#include "util/text.h"

// How far from the configured count a pod's own is looked for.
constexpr int REPLICA_SEARCH = 8;

typedef struct {
    Arena *arena;
    const Fleet *fleet;
    GHashTable *maps; // by algorithm and replica count
} Predictor;

static const Placement *predict(const Predictor *predictor, const Algorithm *algorithm, int replicas)
{
    char *key = arena_printf(predictor->arena, "%s %d", algorithm->name, replicas);
    Placement *map = g_hash_table_lookup(predictor->maps, key);
    if (!map) {
        const guint count = predictor->fleet->clusters->len;
        map = ARENA_NEW(predictor->arena, Placement, count);
        sharding_place(algorithm, replicas, predictor->fleet->inputs, count, map);
        g_hash_table_insert(predictor->maps, key, map);
    }
    return map;
}

static bool explains(const Predictor *predictor, const Controller *controller, const Algorithm *algorithm,
                     int replicas)
{
    if (replicas < 1 || replicas > MOST_REPLICAS)
        return false;
    const Placement *map = predict(predictor, algorithm, replicas);
    const GPtrArray *clusters = predictor->fleet->clusters;
    for (guint i = 0; i < clusters->len; i++) {
        const Cluster *cluster = clusters->pdata[i];
        if (cluster_is_evidence(cluster) &&
            (map[i].shard == controller->shard) != owners_include(cluster->owners, controller))
            return false;
    }
    return true;
}

static bool adopt(const Predictor *predictor, Controller *controller, const Algorithm *algorithm,
                  int replicas)
{
    if (!explains(predictor, controller, algorithm, replicas))
        return false;
    controller->explained = true;
    controller->inferred = algorithm != controller->algorithm || replicas != controller->replicas;
    controller->algorithm = algorithm;
    controller->replicas = replicas;
    return true;
}

// A pod read its ConfigMaps, and in dynamic mode the replica count, once when it started.
static void infer_settings(const Predictor *predictor, Controller *controller)
{
    const Workload *workload = predictor->fleet->workload;
    const ControllerSettings *settings = &controller->settings;
    const double started_at = controller->pod->started_at;
    const int replicas = controller->replicas;
    if (!controller->observed || controller->shard == NONE || replicas == NONE || replicas > MOST_REPLICAS)
        return;
    if (settings->dynamic && started_before_scale(controller, workload) &&
        adopt(predictor, controller, settings->algorithm, workload->previous_replicas))
        return;
    if (adopt(predictor, controller, settings->algorithm, replicas))
        return;
    for (size_t i = 0; settings->algorithm_edited_at > started_at && i < ALGORITHM_COUNT; i++)
        if (adopt(predictor, controller, &ALGORITHMS[i], replicas))
            return;
    const bool count_may_be_old = settings->dynamic || settings->replicas_edited_at > started_at;
    for (int distance = 1; count_may_be_old && distance <= REPLICA_SEARCH; distance++)
        if (adopt(predictor, controller, settings->algorithm, replicas - distance) ||
            adopt(predictor, controller, settings->algorithm, replicas + distance))
            return;
}

// One pod's clusters may fit the edited algorithm by chance. What a sibling shows is then the better guess.
static void share_inferred_algorithm(const Predictor *predictor)
{
    const Algorithm *older = NULL;
    EACH (const Controller, controller, predictor->fleet->controllers)
        older = controller->algorithm != controller->settings.algorithm ? controller->algorithm : older;
    EACH (Controller, controller, predictor->fleet->controllers)
        if (older && controller->observed && !controller->inferred &&
            controller->settings.algorithm_edited_at > controller->pod->started_at)
            adopt(predictor, controller, older, controller->replicas);
}

static int compare_shards(const void *left, const void *right)
{
    const Controller *a = *(Controller *const *)left, *b = *(Controller *const *)right;
    // As unsigned numbers, pods without a shard come last.
    return compare_numbers((unsigned)a->shard, (unsigned)b->shard);
}

static void add_shard_rows(Arena *arena, Fleet *fleet)
{
    const int count = fleet->replicas <= MOST_REPLICAS ? MAX(fleet->replicas, 0) : 0;
    bool *served = ARENA_NEW(arena, bool, count);
    EACH (Controller, controller, fleet->controllers) {
        g_ptr_array_add(fleet->shards, controller);
        if (controller->shard >= 0 && controller->shard < count)
            served[controller->shard] = true;
    }
    const bool holders_known = snapshot_has(fleet->snapshot, KIND_POD) &&
                               (!fleet->settings.dynamic || snapshot_has(fleet->snapshot, KIND_CONFIGMAP));
    for (int shard = 0; shard < count && holders_known; shard++) {
        if (served[shard])
            continue;
        Controller *vacancy = ARENA_NEW(arena, Controller, 1);
        *vacancy = (Controller){.shard = shard,
                                .replicas = NONE,
                                .apps = NONE,
                                .clusters = NONE,
                                .heartbeat_at = NAN,
                                .resources = NAN,
                                .reconcile_load = NAN,
                                .mean_reconcile = NAN};
        g_ptr_array_add(fleet->shards, vacancy);
    }
    g_ptr_array_sort(fleet->controllers, compare_shards);
    g_ptr_array_sort(fleet->shards, compare_shards);

    int *apps = ARENA_NEW(arena, int, count), *clusters = ARENA_NEW(arena, int, count);
    EACH (const Cluster, cluster, fleet->clusters) {
        const int shard = cluster->placement.shard,
                  active = cluster->apps - cluster->judged_apps[OWNERSHIP_SKIPPED];
        if (shard >= 0 && shard < count) {
            apps[shard] += active;
            clusters[shard] += active > 0;
        }
    }
    EACH (Controller, row, fleet->shards) {
        const bool in_range = row->shard >= 0 && row->shard < count,
                   known = !fleet->unpredictable && row->shard != NONE;
        row->predicted_apps = !known ? NONE : in_range ? apps[row->shard] : 0;
        row->predicted_clusters = !known ? NONE : in_range ? clusters[row->shard] : 0;
    }
}

// The newest pod speaks for the fleet: in a rollout it is what all will become.
static void choose_settings(Fleet *fleet)
{
    const ControllerSettings *settings = &fleet->settings;
    const Controller *newest = fleet->newest;
    // With the ConfigMaps unreadable, only what the pod owns can tell the algorithm.
    const bool known =
        !isinf(settings->algorithm_edited_at) || (newest && newest->explained && newest->replicas > 1);
    const bool configured = newest || fleet->workload;
    fleet->algorithm = !known || !configured ? NULL : newest ? newest->algorithm : settings->algorithm;
    if (settings->dynamic)
        fleet->replicas = fleet->workload ? MAX(1, fleet->workload->replicas) : NONE;
    else if (settings->replicas_hidden && !(newest && newest->explained))
        fleet->replicas = NONE;
    else
        fleet->replicas = newest ? newest->replicas : configured ? MAX(1, settings->replicas) : NONE;

    if (!snapshot_has(fleet->snapshot, KIND_CLUSTER))
        fleet->unpredictable = "the cluster Secrets have not been read";
    else if (!fleet->algorithm || fleet->replicas == NONE)
        fleet->unpredictable = "the controller's settings have not been read";
    else if (fleet->replicas > MOST_REPLICAS)
        fleet->unpredictable = "there are more than 1000 shards";
    else if (fleet->algorithm->weighs_apps && !fleet->has_all_apps)
        fleet->unpredictable = "the algorithm weighs apps, and not all of those have been read";
}

void fleet_predict(Arena *arena, Fleet *fleet)
{
    const Predictor predictor = {.arena = arena, .fleet = fleet, .maps = arena_map(arena)};
    fleet->inputs = ARENA_NEW(arena, ShardInput, fleet->clusters->len);
    for (guint i = 0; i < fleet->clusters->len; i++)
        fleet->inputs[i] = ((const Cluster *)fleet->clusters->pdata[i])->input;
    if (snapshot_has(fleet->snapshot, KIND_CLUSTER) && snapshot_has(fleet->snapshot, KIND_APP))
        EACH (Controller, controller, fleet->controllers)
            infer_settings(&predictor, controller);
    share_inferred_algorithm(&predictor);

    choose_settings(fleet);
    const Placement *map =
        fleet->unpredictable ? NULL : predict(&predictor, fleet->algorithm, fleet->replicas);
    for (guint i = 0; map && i < fleet->clusters->len; i++)
        ((Cluster *)fleet->clusters->pdata[i])->placement = map[i];
    add_shard_rows(arena, fleet);
}
