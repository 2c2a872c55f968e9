// Rendered manifests: their titles, their YAML, and which of them are hooks.
#pragma once

#include "util/json.h"

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

// Argo CD runs a hook during a sync, and does not keep it applied.
bool manifest_is_hook(const cJSON *object);
// "Kind namespace/name".
const char *manifest_title(Arena *arena, const cJSON *object);
// "" for NULL.
const char *manifest_yaml(Arena *arena, const cJSON *object);
