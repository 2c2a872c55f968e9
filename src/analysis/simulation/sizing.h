// How much memory each shard would need, and how few shards would do. All of it is an estimate.
#pragma once

#include "analysis/simulation/simulation.h"

// The percentage of its memory limit that a shard may fill, unless the user sets another.
constexpr int USUAL_FILL = 80;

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
    const Cluster *too_large;   // for any shard, even alone; else NULL
    int next_try, end_of_tries; // of the search for advice, over counts and ways to lay each out
};

// Also gives each of the simulation's shards its memory.
Sizing *size_up(Arena *arena, Simulation *simulation);
// Tries one more layout. True when the advice is final.
bool sizing_advise(Sizing *sizing, const Fleet *fleet, Deadline deadline);
