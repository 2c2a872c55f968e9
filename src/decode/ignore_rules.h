// What ignoreDifferences rules cover.
#pragma once

#include "model/argo.h"
#include "util/json.h"

// For one rule, of an app or of argocd-cm.
bool mentions_replicas(const cJSON *rule);
// The groups and kinds, as globs, that have such a rule in the data of argocd-cm.
const ResourceRef *decode_replica_ignores(Arena *arena, const cJSON *data);
// Adds an IgnoredField for each pointer of a rule, and for each jq path that is a plain one.
void decode_ignored_fields(Arena *arena, const cJSON *rule, GPtrArray *fields);
// Those of Applications, in the data of argocd-cm.
const GPtrArray *decode_ignored_app_fields(Arena *arena, const cJSON *data);
