// The hash ring of Argo CD's consistent hashing.
#pragma once

#include "util/base.h"

typedef struct {
    size_t next;
    int replicas;
} RingWalk;

uint64_t ring_hash(const char *text);
// A ring of many shards takes long to make, once. True when it is there; a walk would make it in one go.
bool ring_prepare(int replicas, Deadline deadline);
// Starts at the first point above `hash`, on the ring of `replicas` shards.
RingWalk ring_walk(int replicas, uint64_t hash);
// The shard of each point in turn, round and round.
int ring_next_shard(RingWalk *walk);
