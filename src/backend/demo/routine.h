// What happens to the apps from day to day.
#pragma once

#include "backend/demo/inventory.h"

// Commits, drift, webhooks, storms and the periodic resync.
void routine_tick(World *world);
// Pushes the step's commit to the repository of each app whose name matches.
void routine_commit(World *world, const ScenarioStep *step);
