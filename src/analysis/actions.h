// Every write that argotop can make, and why it must not be made to an Application as that is now.
#pragma once

#include "model/argo.h"
#include "model/model.h"
#include "util/json.h"

// These return the reason, or NULL.
const char *refresh_refusal(const App *app);
const char *sync_refusal(Arena *arena, const Model *model, const App *app, double now);
// After a refresh: is the status a sound basis for choosing the revision?
const char *revision_refusal(Arena *arena, const App *app, const cJSON *object);
const char *terminate_refusal(const App *app);

// The titles of the resources that pruning would delete.
const GPtrArray *sync_prunable(Arena *arena, const cJSON *object);
// Differs when anything that the user's yes rested on has changed.
const char *sync_basis(Arena *arena, const cJSON *object);
const char *terminate_basis(Arena *arena, const cJSON *object);

typedef struct {
    const char *user;
    const char *id; // by which the operation is told from others
    bool prune, dry_run;
} SyncRequest;

// Merge patches. The last two hold only while the object's resourceVersion does.
const char *refresh_patch(Arena *arena, const cJSON *object, bool hard);
const char *sync_patch(Arena *arena, const cJSON *object, const SyncRequest *request);
const char *terminate_patch(Arena *arena, const cJSON *object);
bool operation_has_id(const cJSON *operation, const char *id);
