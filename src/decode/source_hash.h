// The number in a manifest entry's key is the sum of two hashes: of the source and of the cluster's APIs.
#pragma once

#include "util/json.h"

// Of a source that refers to no other.
uint32_t source_hash(const cJSON *source);
// Of one of a history entry's sources. From Argo CD 3 on, the hash names a commit where it named a target.
uint32_t deployed_source_hash(const cJSON *source, const cJSON *entry, bool by_commit);
// Of the value that Redis has for a cluster.
uint32_t cluster_hash(const cJSON *info);
