// The number in a manifest entry's key is the sum of two hashes: of the source and of the cluster's APIs.
#pragma once

#include "util/json.h"

// Of a source that refers to no other.
uint32_t source_hash(const cJSON *source);
// Of the value that Redis has for a cluster.
uint32_t cluster_hash(const cJSON *info);
