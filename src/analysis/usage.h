// What the cache's bytes are spent on.
#pragma once

#include "model/cache.h"
#include "model/model.h"

typedef struct {
    const char *name;
    const char *meaning; // of a family
    int keys;
    double bytes, largest;
} Usage;

// Largest first.
const GPtrArray *usage_by_family(Arena *arena, const Model *model);
const GPtrArray *usage_by_app(Arena *arena, const Model *model);
