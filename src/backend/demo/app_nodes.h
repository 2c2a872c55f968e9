// The objects that an app has in its cluster: its resources, and the ReplicaSets and pods below them.
// None is kept. The tree in Redis and the API server both work them out from the app.
#pragma once

#include "backend/demo/app_resources.h"

#define BACK_OFF "back-off 5m0s restarting failed container=" MAIN_CONTAINER

typedef struct SimNode {
    const SimApp *app;
    const char *group, *version, *kind, *name;
    const SimResource *resource;  // NULL for a ReplicaSet or a pod
    const struct SimNode *parent; // or NULL
    int commit;
    int ordinal; // of a pod
    double created_at;
} SimNode;

// How often a crashing container has been restarted, and when its last run began and ended.
typedef struct {
    int restarts;
    double started_at, ended_at;
} SimCrashes;

// Parents come before their children.
GPtrArray *app_nodes_list(Arena *arena, const SimApp *app);
// The pods that the last rollout has removed.
GPtrArray *app_nodes_former_pods(Arena *arena, const SimApp *app);
const char *app_nodes_uid(Arena *arena, const SimNode *node);
const char *app_nodes_api_version(Arena *arena, const SimNode *node);
int app_nodes_replicas(const SimApp *app);
// Its HPA would add more pods, if it might.
bool app_nodes_is_at_most(const SimApp *app);
// When its HPA last changed the replicas.
double app_nodes_scaled_at(const SimApp *app);
// Of a pod's containers, the first time.
double app_nodes_started_at(const SimNode *pod);
// Of a pod of an app that is Degraded.
SimCrashes app_nodes_crashes(const SimNode *pod, double time);
// The value that Redis has.
void app_nodes_write_tree(Emitter *out, const SimApp *app);
