// What Argo CD writes to Redis, as JSON.
#pragma once

#include "backend/demo/inventory.h"

// `entry` is one of the app's own.
void cache_json_write_app(Emitter *out, const SimApp *app, const SimCacheEntry *entry);
void cache_json_write_cluster(Emitter *out, const World *world, const SimCluster *cluster);
void cache_json_write_branches(Emitter *out, const SimService *service);
