// The installations that the demo has beside its own.
#pragma once

#include "backend/demo/demo.h"
#include "backend/demo/scenario.h"

typedef struct {
    const char *name, *server;
    const char *scenario; // its text; NULL for the one that the user has chosen
    const char *version;  // of Argo CD
    bool refuses;         // every connection
} DemoContext;

// For Backend.contexts. The list lives in the arena.
const char *const *contexts_names(Arena *arena);
const DemoContext *contexts_find(const char *name, GError **error);
// Also sets the seed and the steps with which that context starts.
Scenario *contexts_scenario(Arena *arena, const DemoContext *context, DemoOptions *options, GError **error);
