// The ring's points, and the walk from one to the next.
#include "analysis/sharding/ring.h"

#include <blake2.h>
#include <stdlib.h>
#include <string.h>

constexpr int POINTS_PER_SHARD = 1000;
constexpr int SHARDS_PER_STEP = 4;

typedef struct {
    uint64_t hash;
    int shard;
} Point;

// A shard's points never change, so one ring for the most shards seen so far serves every smaller count:
// a walk passes over the shards that it does not have. That keeps a simulation step free of hashing.
static struct {
    Point *points;
    size_t count;
    int shards;
} ring;

uint64_t ring_hash(const char *text)
{
    uint8_t digest[BLAKE2B_OUTBYTES];
    blake2b(digest, text, NULL, sizeof digest, strlen(text), 0);
    uint64_t hash;
    memcpy(&hash, digest, sizeof hash);
    return GUINT64_FROM_LE(hash);
}

// Shard 1's point 10 and shard 11's point 0 are both "110". The higher shard keeps it, so it sorts first.
static int compare_points(const void *left, const void *right)
{
    const Point *a = left, *b = right;
    return a->hash == b->hash ? b->shard - a->shard : a->hash < b->hash ? -1 : 1;
}

static void grow(int shards)
{
    size_t added = (size_t)(shards - ring.shards) * POINTS_PER_SHARD;
    Point *fresh = g_new(Point, added);
    for (size_t i = 0; i < added; i++) {
        char text[32];
        fresh[i].shard = ring.shards + (int)(i / POINTS_PER_SHARD);
        g_snprintf(text, sizeof text, "%d%zu", fresh[i].shard, i % POINTS_PER_SHARD);
        fresh[i].hash = ring_hash(text);
    }
    qsort(fresh, added, sizeof *fresh, compare_points);

    size_t old = ring.count;
    ring.count += added;
    ring.shards = shards;
    ring.points = g_renew(Point, ring.points, ring.count);
    while (added) {
        Point *last = &ring.points[old + added - 1];
        *last = old && compare_points(&ring.points[old - 1], &fresh[added - 1]) > 0 ? ring.points[--old]
                                                                                    : fresh[--added];
    }
    g_free(fresh);
}

bool ring_prepare(int replicas, Deadline deadline)
{
    while (ring.shards < replicas) {
        grow(deadline == NO_DEADLINE ? replicas : MIN(ring.shards + SHARDS_PER_STEP, replicas));
        if (deadline_passed(deadline))
            break;
    }
    return ring.shards >= replicas;
}

RingWalk ring_walk(int replicas, uint64_t hash)
{
    ring_prepare(replicas, NO_DEADLINE);
    size_t low = 0, high = ring.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (ring.points[middle].hash <= hash)
            low = middle + 1;
        else
            high = middle;
    }
    return (RingWalk){.next = low, .replicas = replicas};
}

int ring_next_shard(RingWalk *walk)
{
    for (;;) {
        const size_t at = walk->next++ % ring.count;
        const Point *point = &ring.points[at];
        const bool taken = at && point[-1].hash == point->hash && point[-1].shard < walk->replicas;
        if (point->shard < walk->replicas && !taken)
            return point->shard;
    }
}
