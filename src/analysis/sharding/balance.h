// Evens out load between shards by moving few clusters.
#pragma once

#include "util/arena.h"

// The busiest shard ends up within this factor of the best that any layout can do.
constexpr double BALANCE_TOLERANCE = 1.05;

typedef struct {
    double weight;
    int shard;  // in: where it is now, below the shard count; out: where it should be
    bool fixed; // it cannot be pinned
} BalanceItem;

// False when the search ran out of effort, so that the tolerance is likely but not proven.
bool balance(BalanceItem *items, size_t count, int shards);
