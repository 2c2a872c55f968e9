// What a change to the sharding would do. Nothing here touches a cluster.
#pragma once

#include "analysis/fleet/fleet.h"

typedef enum { LOAD_APPS, LOAD_RESOURCES, LOAD_RECONCILE, LOAD_COUNT } Load;

typedef struct {
    int replicas;               // NONE keeps the present count
    const Algorithm *algorithm; // NULL keeps the present one
    bool balance;
    Load load;
    int added_apps;      // NONE adds no cluster
    int added_pin;       // or NONE
    const char *removed; // a cluster's name or server
    const char *failed_pod;
    int fill; // the percentage of its memory limit that a shard may use, if it is above 0
} WhatIf;

constexpr WhatIf WHAT_IF_NOTHING = {.replicas = NONE, .added_apps = NONE, .added_pin = NONE};

typedef struct {
    const Cluster *cluster;
    int from, to; // `to` is NONE for the removed one
    int pin;      // afterwards
    bool repinned;
    bool pin_invalid;
    bool stranded; // its pod is the one that fails
    double load;
} Move;

typedef struct {
    int shard;
    int clusters, apps, apps_before;
    double load, load_before;
    double memory, memory_before; // an estimate, and what its pod uses now
    bool failed;
} ShardLoad;

typedef struct {
    int clusters, apps;
} Tally;

typedef struct {
    const Algorithm *algorithm;
    Tally moved;
    double imbalance; // the busiest shard's load over the mean
} Alternative;

// What `kubectl scale` alone would leave behind.
typedef struct {
    GPtrArray *idle_pods, *doubling_pods; // their names
    GPtrArray *orphans;                   // the clusters' names
    Tally unowned, shared;
} BareScale;

// A new cluster's ID is random, so its effect is a range.
typedef struct {
    int samples;
    int landing_shards; // how many different ones it landed on
    Tally fewest_moved, most_moved;
    double best_imbalance, worst_imbalance;
} Spread;

typedef struct Sizing Sizing;

typedef struct {
    const Fleet *fleet;
    WhatIf change;     // with its replicas and algorithm filled in
    GPtrArray *moves;  // one for each cluster, the heaviest first
    GPtrArray *shards; // the old ones that go away too
    GPtrArray *alternatives;
    Tally moved, stranded;
    int repinned;
    double imbalance_before, imbalance;
    const Move *giant; // too heavy for any layout to be even
    bool balance_proven;
    const Controller *failed;
    int lost_shard; // its shard, unless another pod has that too; else NONE
    BareScale bare_scale;
    Spread spread;
    const Sizing *sizing;
} Simulation;

const Simulation *simulate(Arena *arena, const Fleet *fleet, WhatIf change, GError **error);
// The same in slices: the work gives NULL until the simulation is whole.
typedef struct Simulator Simulator;
Simulator *simulator_new(Arena *arena, const Fleet *fleet, WhatIf change, GError **error);
const Simulation *simulator_work(Simulator *simulator, Deadline deadline);
// Only the moves, the shards and their sums.
const Simulation *simulate_layout(Arena *arena, const Fleet *fleet, WhatIf change, GError **error);
const char *load_name(Load load);
// NAN while no pod has measured it.
double cluster_load(const Cluster *cluster, Load load);
// How many pods there are meant to be now.
int fleet_pod_count(const Fleet *fleet);

// A controller caches no other.
static inline bool cluster_has_work(const Cluster *cluster)
{
    return cluster->apps && cluster->state != OWNERSHIP_SKIPPED;
}

static inline bool move_changes_shard(const Move *move)
{
    return move->to != NONE && move->to != move->from;
}

static inline void tally_add(Tally *tally, const Cluster *cluster)
{
    tally->clusters++;
    tally->apps += cluster->apps;
}
