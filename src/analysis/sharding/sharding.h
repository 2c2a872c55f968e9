// Argo CD's three sharding algorithms, as of 2.12 and later.
#pragma once

#include "util/arena.h"

constexpr int MOST_REPLICAS = 1000;

typedef struct {
    const char *id; // the Secret's uid; "" for the implicit in-cluster entry
    int pin;        // or NONE
    int weight;     // distinct names of the apps that address it by URL
} ShardInput;

typedef struct {
    int shard;     // negative after a negative pin: no pod has it
    int unpinned;  // where the algorithm alone puts it
    uint64_t hash; // of the ID: legacy and consistent-hashing
    int rank;      // among all clusters by ID
    int skipped;   // consistent-hashing: points of full shards passed on the ring
    int cap;       // consistent-hashing: the load that made a shard full at that moment
} Placement;

typedef struct {
    const char *name;
    void (*place)(int replicas, const ShardInput *clusters, size_t count, Placement *placements);
    const char *(*explain)(Arena *arena, const Placement *placement, int replicas);
    bool weighs_apps;
} Algorithm;

constexpr int ALGORITHM_COUNT = 3;
// The first is Argo CD's default, which it also uses for a name that it does not know.
extern const Algorithm ALGORITHMS[ALGORITHM_COUNT];

// NULL for an unknown name.
const Algorithm *algorithm_named(const char *name);

// `clusters` must be sorted bytewise by ID, and `replicas` at most MOST_REPLICAS.
void sharding_place(const Algorithm *algorithm, int replicas, const ShardInput *clusters, size_t count,
                    Placement *placements);
// One line on why the cluster is where it is.
const char *sharding_explain(Arena *arena, const Algorithm *algorithm, int replicas,
                             const ShardInput *cluster, const Placement *placement);

// The shard that a pod serves in static mode. `requested` is ARGOCD_CONTROLLER_SHARD, else its ordinal.
int sharding_pod_shard(int replicas, int requested);
// The number after the last "-" of a pod's name, else 0.
int sharding_ordinal(const char *pod_name);
