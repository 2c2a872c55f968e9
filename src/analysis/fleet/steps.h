// The steps that make a fleet, in their order.
#pragma once

#include "analysis/fleet/fleet.h"

void fleet_find_controllers(Arena *arena, Fleet *fleet);
void fleet_find_clusters(Arena *arena, Fleet *fleet);
bool fleet_find_apps(Arena *arena, Fleet *fleet, Deadline deadline);
void fleet_observe(Arena *arena, Fleet *fleet, Controller *controller);
bool fleet_judge_apps(Fleet *fleet, Deadline deadline);
void fleet_predict(Arena *arena, Fleet *fleet);
void fleet_judge_clusters(Fleet *fleet);
bool fleet_is_rolling(const Fleet *fleet);

// Adds a cluster that no Secret describes, unless its server is known already.
Cluster *fleet_ensure_cluster(Arena *arena, Fleet *fleet, const char *server, const char *name);
// Does the cluster show who owns it? Only one with apps that were there for the last scrapes can.
static inline bool cluster_is_evidence(const Cluster *cluster)
{
    const int *judged = cluster->judged_apps;
    return cluster->owners || judged[OWNERSHIP_UNOWNED];
}
