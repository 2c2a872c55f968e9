// What things are called in the demo.
#pragma once

#include "util/arena.h"

#define HOME_NAMESPACE "argocd"
#define GUEST_NAMESPACE "team-data"
#define HOME_CLUSTER "in-cluster"
#define PARENT_APP "root"
#define SET_CONTROLLER "applicationset-controller"
#define REFRESH_KEY "argocd.argoproj.io/refresh"
#define TRACKING_KEY "argocd.argoproj.io/tracking-id"
#define APPROVAL_KEY "argocd.argoproj.io/deletion-approved"
#define ADMIN "admin"
#define KUBERNETES_VERSION "v1.34.3"
#define SHARED_REPO "https://git.example.com/platform/policies.git"

constexpr int TEAM_COUNT = 8;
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

const char *names_service(Arena *arena, int index);
const char *names_team(int index);
// Cluster 0 is the one that Argo CD runs in, and cluster 1 the largest.
const char *names_cluster(Arena *arena, int index);
const char *names_server(Arena *arena, const char *name);
// In which wave a release reaches the cluster: dev, stage, prod, and then edge.
constexpr int LAST_WAVE = 3;
extern const char *const WAVES[LAST_WAVE + 1];
int names_wave(const char *cluster);
// Compared with the other clusters.
double names_cluster_size(int index);

// Hex digits that depend on nothing but the name and the number.
const char *names_hex(Arena *arena, const char *name, uint64_t number, int digits);
const char *names_uuid(Arena *arena, const char *name, uint64_t number);
