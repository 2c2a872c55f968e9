// An Application's sources, and whether its status comes from comparing them.
#pragma once

#include "util/json.h"

#define SPEC_CHANGED "its spec has changed since it was last compared"

// A hydrator goes before `sources`, and those before `source`.
bool spec_has_several_sources(const cJSON *spec);
// What an app without several sources is synced from; NULL if it names nothing.
const cJSON *spec_only_source(Arena *arena, const cJSON *spec);
// Is the status about the sources and the destination that the spec has now?
bool spec_is_compared(Arena *arena, const cJSON *app);
