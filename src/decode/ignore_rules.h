// Which ignoreDifferences rules cover a workload's replicas.
#pragma once

#include "model/argo.h"
#include "util/json.h"

// For one rule, of an app or of argocd-cm.
bool mentions_replicas(const cJSON *rule);
// The groups and kinds, as globs, that have such a rule in the data of argocd-cm.
const ResourceRef *decode_replica_ignores(Arena *arena, const cJSON *data);
