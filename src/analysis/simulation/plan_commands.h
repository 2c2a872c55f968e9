// The commands of a plan and of the doctor's fixes. Each names the context and the namespace.
#pragma once

#include "analysis/fleet/fleet.h"

const char *plan_kubectl(Arena *arena, const Snapshot *snapshot);
// "statefulset/name".
const char *plan_workload(Arena *arena, const Workload *workload);
const char *plan_restart(Arena *arena, const Snapshot *snapshot, const Workload *workload);
// NULL removes the pin.
const char *plan_pin(Arena *arena, const Snapshot *snapshot, const ClusterSecret *secret, const char *pin);

// The settings that the controller's next pod will start with.
Lookup plan_lookup(Arena *arena, const Fleet *fleet);

typedef struct {
    Setting setting;   // as plan_lookup finds it
    const char *value; // NULL unsets it
} Assignment;

typedef struct {
    GPtrArray *commands;
    bool rolls; // they change the pod template, and so restart the pods
} Edit;

// Changes each setting where it comes from, so that the manifests still apply, and then the pod count,
// unless that is NONE.
Edit plan_edit(Arena *arena, const Fleet *fleet, int pods, const Assignment *assignments, size_t count);
// One line that gives the controller that many pods, each dividing by that number.
const char *plan_resize(Arena *arena, const Fleet *fleet, int replicas);
