// The nodes that the shop runs on, and the Cluster Autoscaler that adds and removes them.
#pragma once

#include "backend/demo/rollout.h"

void nodes_create(World *world);
void nodes_tick(World *world);
bool nodes_have_room(const SimPod *pod);
