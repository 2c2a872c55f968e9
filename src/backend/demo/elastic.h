// A shop in Argo CD's own cluster, whose traffic moves HPAs and a VPA.
#pragma once

#include "backend/demo/rollout.h"

void elastic_create(World *world);
void elastic_tick(World *world);
