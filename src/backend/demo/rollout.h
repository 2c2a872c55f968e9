// StatefulSets, Deployments and the life of their pods, at a pace that an audience can follow.
#pragma once

#include "backend/demo/world.h"

typedef struct SimController SimController;

typedef struct {
    int revision;    // a pod of another revision is replaced
    int shard_count; // ARGOCD_CONTROLLER_REPLICAS
    int cpu, memory; // requests, in millicores and MiB
} PodTemplate;

struct SimWorkload {
    Object object;
    SimRole role;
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
    SimWorkload *owner;
    PodTemplate template;
    guint ordinal;
    PodState state;
    double changed_at, next_at;
    double started_at; // of its process; 0 if there has been none
    int restarts;
    SimController *controller; // while that process runs
} SimPod;

// Its pods have been ready for hours.
SimWorkload *rollout_create(World *world, Object object, SimRole role, int replicas, PodTemplate template);
void rollout_tick(World *world);

void rollout_scale(SimWorkload *workload, int replicas);
// Replaces its pods one after the other.
void rollout_restart(SimWorkload *workload);
// The pod's process ends, and does not start again for `seconds`.
void rollout_crash(SimPod *pod, double seconds);
void rollout_mend(SimWorkload *workload);

int rollout_count(const SimWorkload *workload, PodState state);

static inline int rollout_ready(const SimWorkload *workload)
{
    return rollout_count(workload, POD_READY);
}

static inline SimWorkload *rollout_of(const World *world, SimRole role)
{
    return world->workloads->pdata[role];
}

static inline bool rollout_has_process(const SimPod *pod)
{
    return pod && (pod->state == POD_RUNNING || pod->state == POD_READY);
}
