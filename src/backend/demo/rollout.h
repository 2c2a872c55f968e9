// StatefulSets, Deployments and the life of their pods, at a pace that an audience can follow.
#pragma once

#include "backend/demo/world.h"

typedef struct SimController SimController;

typedef struct {
    int revision;    // a pod of another revision is replaced
    int shard_count; // ARGOCD_CONTROLLER_REPLICAS
    int cpu, memory; // requests, in millicores and MiB
} PodTemplate;

struct Deployable {
    Object object;
    Role role;
    int replicas;
    PodTemplate template;
    GPtrArray *pods; // by ordinal, with NULL for one that is missing
};

typedef enum {
    POD_UNSCHEDULABLE,
    POD_CREATING,
    POD_RUNNING,
    POD_READY,
    POD_CRASHED,
    POD_TERMINATING
} PodState;

typedef struct {
    Object object;
    Deployable *owner;
    PodTemplate template;
    guint ordinal;
    PodState state;
    double changed_at, next_at;
    double started_at; // of its process; 0 if there has been none
    int restarts;
    SimController *controller; // while that process runs
} SimPod;

// Its pods have been ready for hours.
Deployable *rollout_create(World *world, Object object, Role role, int replicas, PodTemplate template);
void rollout_tick(World *world);

void rollout_scale(Deployable *deployable, int replicas);
// Replaces its pods one after the other.
void rollout_restart(Deployable *deployable);
// The pod's process ends, and does not start again for `seconds`.
void rollout_crash(SimPod *pod, double seconds);
void rollout_mend(Deployable *deployable);

int rollout_count(const Deployable *deployable, PodState state);

static inline int rollout_ready(const Deployable *deployable)
{
    return rollout_count(deployable, POD_READY);
}

static inline Deployable *rollout_of(const World *world, Role role)
{
    return world->deployables->pdata[role];
}

static inline bool pod_has_process(const SimPod *pod)
{
    return pod && (pod->state == POD_RUNNING || pod->state == POD_READY);
}
