// Rendered manifests: what may be shown of them, and what may be applied.
#pragma once

#include "util/json.h"

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

// Masks, in place, the values of any Secret in the object and the credentials in any URL.
// Returns whether there was anything to mask.
bool manifest_mask(Arena *arena, cJSON *object);
// Argo CD runs a hook during a sync, and does not keep it applied.
bool manifest_is_hook(const cJSON *object);
// "Kind namespace/name".
const char *manifest_title(Arena *arena, const cJSON *object);
// "" for NULL.
const char *manifest_yaml(Arena *arena, const cJSON *object);
