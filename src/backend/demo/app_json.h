// An Application as the API server shows it, and the patches that it takes.
#pragma once

#include "backend/demo/inventory.h"
#include "util/json.h"

void app_json_write(Emitter *out, const Object *object);
// Why the repo-server cannot render a broken commit.
const char *app_json_render_error(Arena *arena, const SimApp *app);
// Takes a refresh, a sync or a termination from the members that a patch sets.
void app_json_patch(SimApp *app, const cJSON *patch);
