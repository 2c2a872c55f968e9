// What a scenario's steps and the presenter do to the world.
#pragma once

#include "backend/demo/world.h"

void changes_apply(World *world, const StageChange *change);
void changes_play(World *world, const ScenarioStep *step);
