// Pods, and the StatefulSets and Deployments that own them, as the API server shows them.
#pragma once

#include "backend/demo/rollout.h"

void pod_json_write(Emitter *out, const Object *object);
void pod_json_write_owner(Emitter *out, const Object *object);
const char *pod_json_phase(const SimPod *pod);
const char *pod_json_container(const SimWorkload *workload);
