// The main container of a pod, with the references that its settings come by.
#pragma once

#include "model/kube.h"
#include "util/json.h"

// `pod` is a pod, a workload's template, or NULL.
Container decode_container(Arena *arena, const cJSON *pod);
// By a label's value or a container's name, which may be NULL.
Component component_named(const char *name);
