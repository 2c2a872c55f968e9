// What Argo CD writes to Redis, as JSON.
#pragma once

#include "backend/demo/estate.h"

// `entry` is one of the app's own.
void values_write_app(Page *page, const SimApp *app, const Cached *entry);
void values_write_cluster(Page *page, const World *world, const SimCluster *cluster);
void values_write_branches(Page *page, const SimService *service);
