// Each algorithm's placement, and its explanation.
#include "analysis/sharding/sharding.h"

#include "analysis/sharding/ring.h"
#include "util/fnv.h"
#include "util/text.h"

#include <inttypes.h>

static void place_legacy(int replicas, const ShardInput *clusters, size_t count, Placement *placements)
{
    for (size_t i = 0; i < count; i++) {
        placements[i].hash = *clusters[i].id ? fnv32(clusters[i].id) : 0;
        placements[i].unpinned = (int)(placements[i].hash % (uint64_t)replicas);
    }
}

static const char *explain_legacy(Arena *arena, const Placement *placement, int replicas)
{
    if (!placement->hash)
        return "the built-in cluster has no ID, and legacy puts that on shard 0";
    return arena_printf(arena, "its ID hashes (FNV-1a) to %" PRIu64 ", and that mod %d is %d",
                        placement->hash, replicas, placement->unpinned);
}

static void place_round_robin(int replicas, const ShardInput *, size_t count, Placement *placements)
{
    for (size_t i = 0; i < count; i++)
        placements[i].unpinned = placements[i].rank % replicas;
}

static const char *explain_round_robin(Arena *arena, const Placement *placement, int replicas)
{
    return arena_printf(arena, "it has rank %d among the clusters sorted by ID, and that mod %d is %d",
                        placement->rank, replicas, placement->unpinned);
}

static void place_on_ring(int replicas, const ShardInput *clusters, size_t count, Placement *placements)
{
    int64_t loads[MOST_REPLICAS] = {}, total = 0;
    for (size_t i = 0; i < count; i++) {
        Placement *placement = &placements[i];
        const int64_t mean = MAX(1, (total + 1) / replicas);
        placement->cap = whole(ceil(1.25 * (double)mean));
        placement->hash = ring_hash(clusters[i].id);
        RingWalk walk = ring_walk(replicas, placement->hash);
        while (loads[placement->unpinned = ring_next_shard(&walk)] >= placement->cap)
            placement->skipped++;
        loads[placement->unpinned] += clusters[i].weight;
        total += clusters[i].weight;
    }
}

static const char *explain_ring(Arena *arena, const Placement *placement, int)
{
    const char *start = arena_printf(arena, "its ID hashes to %.3f%% of the way round the ring",
                                     100 * (double)placement->hash / (double)UINT64_MAX);
    if (!placement->skipped)
        return arena_printf(arena, "%s, where the next point is shard %d's", start, placement->unpinned);
    return arena_printf(arena, "%s; after %s of full shards (%d apps or more) comes shard %d", start,
                        text_count(arena, placement->skipped, "point"), placement->cap, placement->unpinned);
}

const Algorithm ALGORITHMS[ALGORITHM_COUNT] = {
    {.name = "legacy", .place = place_legacy, .explain = explain_legacy},
    {.name = "round-robin", .place = place_round_robin, .explain = explain_round_robin},
    {.name = "consistent-hashing", .place = place_on_ring, .explain = explain_ring, .weighs_apps = true},
};

const Algorithm *algorithm_named(const char *name)
{
    for (size_t i = 0; i < ALGORITHM_COUNT; i++)
        if (text_is(ALGORITHMS[i].name, name))
            return &ALGORITHMS[i];
    return NULL;
}

void sharding_place(const Algorithm *algorithm, int replicas, const ShardInput *clusters, size_t count,
                    Placement *placements)
{
    for (size_t i = 0; i < count; i++)
        placements[i] = (Placement){.rank = (int)i};
    if (replicas > 1)
        algorithm->place(replicas, clusters, count, placements);
    for (size_t i = 0; i < count; i++) {
        const int pin = clusters[i].pin;
        placements[i].shard = pin == NONE ? placements[i].unpinned : pin < replicas ? pin : 0;
    }
}

const char *sharding_explain(Arena *arena, const Algorithm *algorithm, int replicas,
                             const ShardInput *cluster, const Placement *placement)
{
    if (cluster->pin == NONE)
        return replicas > 1 ? algorithm->explain(arena, placement, replicas) : "there is only one shard";
    if (cluster->pin < 0)
        return arena_printf(arena, "it is pinned to %d, and no pod has a negative shard", cluster->pin);
    if (cluster->pin != placement->shard)
        return arena_printf(arena, "it is pinned to %d, which is past the last shard and so means shard 0",
                            cluster->pin);
    return arena_printf(arena, "it is pinned to %d by its Secret", cluster->pin);
}

int sharding_pod_shard(int replicas, int requested)
{
    // Argo CD tests "greater than", so the pod numbered exactly `replicas` keeps a shard that nothing is on.
    return replicas <= 1 || requested > replicas ? 0 : requested;
}

int sharding_ordinal(const char *pod_name)
{
    const char *dash = strrchr(pod_name, '-');
    const int ordinal = text_to_int(dash ? dash + 1 : pod_name);
    return ordinal == NONE ? 0 : ordinal;
}
