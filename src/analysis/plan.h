// A simulated change as a shell script for the user to read and run.
#pragma once

#include "analysis/simulation.h"

const char *plan_text(Arena *arena, const Simulation *simulation);

// Single commands, for the doctor's fixes too. They name the context and the namespace.
const char *plan_kubectl(Arena *arena, const Model *model);
// "statefulset/name".
const char *plan_workload(Arena *arena, const Workload *workload);
// Changes the pod count and what the pods divide by together. `algorithm` may be NULL to leave it.
const char *plan_patch(Arena *arena, const Fleet *fleet, int replicas, const Algorithm *algorithm);
const char *plan_restart(Arena *arena, const Model *model, const Workload *workload);
// NULL removes the pin.
const char *plan_pin(Arena *arena, const Model *model, const ClusterSecret *secret, const char *pin);
