// Takes a pod's memory for a base and a share for each cluster, and moves the shares with the clusters.
#include "analysis/simulation/sizing.h"

#include "analysis/sharding/ring.h"
#include "util/text.h"

// The resident memory of a controller of Argo CD 3.4 that has next to nothing to do.
constexpr int IDLE_MEMORY = 235 * MIB;
// Pods that differ by fewer resources than this differ mostly by when they last collected garbage.
constexpr int TELLING_SPREAD = 5000;
constexpr int MOST_COUNTS_TRIED = 8;
constexpr int WAYS = ALGORITHM_COUNT + 2;

// A pod without apps exports no count, and caches nothing.
static double resources_of(const Controller *controller)
{
    return controller->apps == 0 ? 0 : controller->resources;
}

static const char *find_obstacle(const Fleet *fleet)
{
    if (fleet->rolling)
        return "the controllers are rolling out";
    if (!fleet->observed || !fleet->controllers->len)
        return "the metrics of a controller have not been read";
    EACH (const Controller, controller, fleet->controllers)
        if (!controller->scrape || isnan(controller->scrape->memory + resources_of(controller)))
            return "a controller has not reported its memory and its resources yet";
    EACH (const Cluster, cluster, fleet->clusters)
        if (cluster_has_work(cluster) && !(cluster->owners && cluster->resources >= 0))
            return "a cluster's resources have not been counted by any controller";
    return NULL;
}

// Where the least-squares line through the pods meets zero resources, if they differ enough to draw one.
static double find_base(const Fleet *fleet)
{
    double mean_resources = 0, mean_memory = 0, fewest = INFINITY, most = 0, least_memory = INFINITY;
    EACH (const Controller, pod, fleet->controllers) {
        mean_resources += resources_of(pod) / fleet->controllers->len;
        mean_memory += pod->scrape->memory / fleet->controllers->len;
        fewest = fmin(fewest, resources_of(pod));
        most = fmax(most, resources_of(pod));
        least_memory = fmin(least_memory, pod->scrape->memory);
    }
    if (most - fewest < fmax(TELLING_SPREAD, most / 4))
        return fmin(IDLE_MEMORY, least_memory);
    double covariance = 0, variance = 0;
    EACH (const Controller, pod, fleet->controllers) {
        const double offset = resources_of(pod) - mean_resources;
        covariance += offset * (pod->scrape->memory - mean_memory);
        variance += offset * offset;
    }
    return fmin(fmax(mean_memory - covariance / variance * mean_resources, 0), least_memory);
}

// What its pod uses above the base is shared out by resources.
static double cluster_memory(const Sizing *sizing, const Cluster *cluster)
{
    if (!cluster_has_work(cluster))
        return 0;
    const Controller *owner = cluster->owners->controller;
    const double share = owner->resources > 0 ? cluster->resources / owner->resources : 0;
    return share * (owner->scrape->memory - sizing->base);
}

static double all_clusters_memory(const Sizing *sizing, const Fleet *fleet)
{
    double memory = 0;
    EACH (const Cluster, cluster, fleet->clusters)
        memory += cluster_memory(sizing, cluster);
    return memory;
}

// Returns the memory of the fullest shard. A new cluster's apps are taken for average ones.
static double estimate(const Sizing *sizing, const Simulation *simulation)
{
    const Fleet *fleet = simulation->fleet;
    const WhatIf *change = &simulation->change;
    ShardLoad **shards = (ShardLoad **)simulation->shards->pdata;
    for (int shard = 0; shard < change->replicas; shard++)
        shards[shard]->memory = sizing->base;
    EACH (const Move, move, simulation->moves)
        if (move->to >= 0)
            shards[move->to]->memory += cluster_memory(sizing, move->cluster);
    if (change->added_pin != NONE)
        shards[change->added_pin]->memory +=
            all_clusters_memory(sizing, fleet) * change->added_apps / MAX(fleet->apps->len, 1);
    double fullest = 0;
    for (int shard = 0; shard < change->replicas; shard++)
        fullest = fmax(fullest, shards[shard]->memory);
    return fullest;
}

static bool try_layout(Sizing *sizing, const Fleet *fleet, int replicas, const Algorithm *algorithm,
                       bool pins)
{
    g_autoptr(Arena) scratch = arena_new(0);
    WhatIf change = WHAT_IF_NOTHING;
    change.replicas = replicas;
    change.algorithm = algorithm;
    change.balance = pins;
    change.load = LOAD_RESOURCES;
    const Simulation *layout = simulate_layout(scratch, fleet, change, NULL);
    if (!layout)
        return false;
    const double fullest = estimate(sizing, layout);
    if (fullest > sizing->fill * sizing->limit)
        return false;
    sizing->advice =
        (Advice){.replicas = replicas, .algorithm = algorithm, .pins = layout->repinned, .fullest = fullest};
    return true;
}

// The least trouble first: the present algorithm, then another, then pins.
static bool try_way(Sizing *sizing, const Fleet *fleet, int replicas, int way)
{
    if (way == 0 || way == WAYS - 1)
        return try_layout(sizing, fleet, replicas, fleet->algorithm, way > 0);
    const Algorithm *other = &ALGORITHMS[way - 1];
    return other != fleet->algorithm && try_layout(sizing, fleet, replicas, other, false);
}

bool sizing_advise(Sizing *sizing, const Fleet *fleet, Deadline deadline)
{
    if (sizing->next_try >= sizing->end_of_tries)
        return true;
    const int replicas = sizing->next_try / WAYS;
    if (ring_prepare(replicas, deadline) && try_way(sizing, fleet, replicas, sizing->next_try++ % WAYS))
        sizing->next_try = sizing->end_of_tries;
    return false;
}

// Counts are tried upwards, from the one that would do if clusters could be cut into pieces.
static void plan_tries(Sizing *sizing, const Fleet *fleet)
{
    const double room = sizing->fill * sizing->limit - sizing->base;
    sizing->fine_now = sizing->fullest_now <= sizing->fill * sizing->limit;
    EACH (const Cluster, cluster, fleet->clusters)
        if (cluster_memory(sizing, cluster) >
            (sizing->too_large ? cluster_memory(sizing, sizing->too_large) : room))
            sizing->too_large = cluster;
    if (room <= 0 || sizing->too_large)
        return;
    const int fewest =
        whole(fmin(fmax(1, ceil(all_clusters_memory(sizing, fleet) / room)), MOST_REPLICAS + 1));
    const int most = MIN(fewest + MOST_COUNTS_TRIED - 1, MOST_REPLICAS);
    sizing->next_try = WAYS * fewest;
    sizing->end_of_tries = WAYS * (sizing->fine_now ? MIN(most + 1, fleet->replicas) : most + 1);
}

static void note_present(Sizing *sizing, const Simulation *simulation)
{
    EACH (const Controller, controller, simulation->fleet->controllers) {
        if (!controller->observed || !controller->scrape)
            continue;
        sizing->fullest_now = fmax(sizing->fullest_now, controller->scrape->memory);
        if (controller->shard >= 0 && controller->shard < (int)simulation->shards->len) {
            ShardLoad *shard = simulation->shards->pdata[controller->shard];
            shard->memory_before = fmax(shard->memory_before, controller->scrape->memory);
        }
    }
}

Sizing *size_up(Arena *arena, Simulation *simulation)
{
    const Fleet *fleet = simulation->fleet;
    const Container *spec = find_controller_spec(fleet->snapshot);
    Sizing *sizing = ARENA_NEW(arena, Sizing, 1);
    *sizing = (Sizing){.unknown = find_obstacle(fleet),
                       .limit = spec && spec->memory_limit > 0 ? spec->memory_limit : NAN,
                       .fill = (simulation->change.fill > 0 ? simulation->change.fill : USUAL_FILL) / 100.0,
                       .base = NAN,
                       .fullest_now = NAN,
                       .fullest = NAN,
                       .advice = {.replicas = NONE, .pins = NONE, .fullest = NAN}};
    note_present(sizing, simulation);
    if (sizing->unknown)
        return sizing;
    sizing->base = find_base(fleet);
    sizing->fullest = estimate(sizing, simulation);
    if (!isnan(sizing->limit))
        plan_tries(sizing, fleet);
    return sizing;
}
