// Which apps, clusters and repositories take the controllers' time.
#pragma once

#include "analysis/fleet/fleet.h"
#include "model/costs.h"

typedef enum { COSTS_BY_APP, COSTS_BY_CLUSTER, COSTS_BY_REPO, COSTS_BY_COUNT } CostsBy;

typedef struct {
    const char *id, *name; // the id is an app's key, a cluster's server or a repository's plain URL
    Work work;             // its count and time are NAN where nothing tells of them
    double share;          // of all reconcile time that is known
    bool estimated;        // from a sample
    int apps;              // that were reconciled; NONE without a log
    // Of an app, where they are known.
    const FleetApp *app;
    const char *cluster_id, *repo_id, *object;
    // Of a repository: seconds a second in which repo-servers wait for it.
    double remote_load;
} Cost;

typedef struct {
    GPtrArray *by[COSTS_BY_COUNT]; // costliest first
    double seconds;                // how far back they reach; NAN if nothing is known
    double coverage;               // the least share of that time in which a log was read; NAN without one
    bool sampled, overflowed;
    bool from_metrics; // no log tells anything, so only the clusters are known
    // The controllers whose work is left out, by their short names.
    GPtrArray *unread, *muted;
    const char *muting_level; // of the muted; NULL if it is not their log level that hides their work
} Costs;

const Costs *costs_of(Arena *arena, const Fleet *fleet, Period period);
// COSTS_BY_COUNT for an unknown name.
CostsBy costs_by_named(const char *name);
// The greatest; PART_COUNT and WAKE_COUNT if there is none.
Part cost_main_part(const Cost *cost);
Wake cost_main_wake(const Cost *cost);
