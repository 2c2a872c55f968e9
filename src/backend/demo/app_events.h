// The Events about an app and about its objects. None is kept: they follow from what the app remembers.
#pragma once

#include "backend/demo/app_nodes.h"

constexpr int EVENT_SECONDS = HOUR; // for which a cluster keeps one

typedef struct {
    const char *api_version, *kind, *namespace, *name, *uid; // of its object
    const char *reason, *message, *component;
    bool warning;
    int count;
    double first_at, last_at;
} SimEvent;

// Each adds those to the list that last happened after `since`.
void app_events_of_application(Arena *arena, GPtrArray *events, const SimApp *app, double since);
void app_events_of_objects(Arena *arena, GPtrArray *events, const SimApp *app, double since);
// Whether any Event can have that reason.
bool app_events_know(const char *reason);
const char *app_events_name(Arena *arena, const SimEvent *event);
void app_events_write(Emitter *out, const SimEvent *event);
