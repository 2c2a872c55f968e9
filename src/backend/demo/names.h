// What things are called in the demo.
#pragma once

#include "util/arena.h"

#define HOME_NAMESPACE "argocd"
#define GUEST_NAMESPACE "team-data"
#define HOME_CLUSTER "in-cluster"
#define SHARED_REPO "https://git.example.com/platform/policies.git"

enum { TEAM_COUNT = 8 };
extern const char *const TEAMS[TEAM_COUNT];

// The first services each have something to show. Nothing happens to them by chance.
typedef enum {
    SERVICE_BEHIND,
    SERVICE_DEGRADED,
    SERVICE_BROKEN,
    SERVICE_MIGRATING,
    SERVICE_FROZEN,
    SERVICE_DRIFTED,
    SHOWCASE_COUNT,
} Showcase;

const char *name_of_service(Arena *arena, int index);
const char *team_of_service(int index);
// Cluster 0 is the one that Argo CD runs in, and cluster 1 the largest.
const char *name_of_cluster(Arena *arena, int index);
const char *server_of_cluster(Arena *arena, const char *name);
// Compared with the other clusters.
double size_of_cluster(int index);
