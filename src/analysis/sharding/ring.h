// The hash ring of Argo CD's consistent hashing.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t next;
    int replicas;
} RingWalk;

uint64_t ring_hash(const char *text);
// Hashes one more shard's points ahead of their first use. True if there were enough already.
bool ring_prepare(int replicas);
// Starts at the first point above `hash`, on the ring of `replicas` shards.
RingWalk ring_walk(int replicas, uint64_t hash);
// The shard of each point in turn, round and round.
int ring_next_shard(RingWalk *walk);
