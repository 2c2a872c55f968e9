// What a sync would delete, keep, replace or wait for, going by the sync options of the app and its
// resources.
#pragma once

#include "model/batch.h"
#include "util/json.h"

#define OPTIONS_ANNOTATION "argocd.argoproj.io/sync-options"

// The sync options in the annotations of each resource of a managed-resources value in Redis.
GHashTable *decode_resource_options(Arena *arena, const cJSON *resources);
// An Effect for each of those status entries that is more than patched. `options` and `version` are NULL if
// unknown.
const GArray *sync_effects(Arena *arena, const cJSON *object, const GPtrArray *resources, GHashTable *options,
                           const char *version, double now);
bool app_has_sync_option(const cJSON *object, const char *option);
