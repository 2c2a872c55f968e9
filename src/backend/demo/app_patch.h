// The patches that an Application takes, and those that a scenario's steps send.
#pragma once

#include "backend/demo/inventory.h"

// A failure changes nothing. Its text is static.
Outcome app_patch_apply(SimApp *app, PatchType type, const char *body);

// Each leaves an app alone for which that is done already.
void app_patch_pause(SimApp *app);
void app_patch_roll_back(SimApp *app);
void app_patch_approve(SimApp *app);
