// How much memory each shard would need, and how few shards would do. All of it is an estimate.
#pragma once

#include "analysis/simulation/simulation.h"

// The percentage of its memory limit that a shard may fill, unless the user sets another.
enum { USUAL_FILL = 80 };

typedef struct {
    int replicas; // NONE if no layout was found
    const Algorithm *algorithm;
    int pins; // new ones, as from balancing by resources
    double fullest;
} Advice;

struct Sizing {
    const char *unknown; // why there is no estimate; NULL if there is one
    double limit;        // of the newest pod; NAN if it has none
    double fill;         // the share of that which a shard should stay under
    double base;         // what a pod needs without any cluster
    double fullest_now, fullest;
    // These are for the present clusters, and need a limit.
    bool fine_now;
    Advice advice;
    const Cluster *too_large; // for any shard, even alone; else NULL
};

// Also gives each of the simulation's shards its memory.
const Sizing *size_up(Arena *arena, Simulation *simulation);
