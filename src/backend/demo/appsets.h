// An ApplicationSet for each service, and the controller that rolls a commit out step by step.
#pragma once

#include "backend/demo/inventory.h"

// For the services that have generated apps and no set yet.
void appsets_create(World *world);
// A set whose generator fails, so that it has no apps.
void appsets_create_failing(World *world);
