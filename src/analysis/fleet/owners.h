// What writes an Application itself: an ApplicationSet, or a parent app.
#pragma once

#include "model/argo.h"
#include "model/snapshot.h"

// The key of its set; NULL if it has none.
const char *app_set_key(Arena *arena, const App *app);
// NULL too if the set cannot be read.
const AppSet *app_set(const Snapshot *snapshot, const App *app);
// The entries of application.namespaces.
const GPtrArray *watched_namespaces(Arena *arena, const Snapshot *snapshot);
// Is it in one of those, or beside the controllers? One that no installation has taken up counts too.
bool set_is_ours(const Snapshot *snapshot, const GPtrArray *namespaces, const AppSet *set);
// The label by which Argo CD tracks resources; NULL if it goes by an annotation.
const char *tracking_label(const Snapshot *snapshot);
// The key of the app that it is marked as a resource of, or NULL. Anybody may have set a label, so one that
// comes from there counts only if that app exists.
const char *app_claimed_parent(Arena *arena, const Snapshot *snapshot, const App *app, const char *label);
