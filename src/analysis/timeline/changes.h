// What differs between one fleet and the next.
#pragma once

#include "analysis/timeline/chronicle.h"

typedef struct {
    Chronicle *chronicle;
    GHashTable *owners; // who last owned each cluster, by server; it is carried on while that cannot be seen
    guint next_old, next_new;
    bool whole;
} Changes;

Changes *changes_begin(Arena *arena);
// True when they are whole. `before` and `earlier`, its own changes, may be NULL, and must last meanwhile.
bool changes_work(Changes *changes, const Fleet *before, const Changes *earlier, const Fleet *after,
                  Deadline deadline);

void note_plane_changes(Chronicle *chronicle, const Fleet *before, const Fleet *after);
// The same words for a change that is seen and for one that is found afterwards.
void note_failed_sync(Chronicle *chronicle, const App *app, bool inferred);
void note_state(Chronicle *chronicle, const FleetApp *row, double at, bool inferred);
void note_pod_start(Chronicle *chronicle, const Fleet *fleet, const Pod *pod, bool inferred);
void note_pod_end(Chronicle *chronicle, const Fleet *fleet, const Pod *pod, double at, bool inferred);
bool is_argo_setting(const KeyValues *configmap);
