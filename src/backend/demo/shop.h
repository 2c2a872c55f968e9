// A shop in Argo CD's own cluster, whose traffic moves HPAs and a VPA.
#pragma once

#include "backend/demo/rollout.h"

void shop_create(World *world);
void shop_tick(World *world);
