// Every write that argotop can make, as the server of that version of Argo CD would make it.
#pragma once

#include "backend/backend.h"
#include "util/json.h"

typedef struct {
    PatchType type;
    const char *body;
} Patch;

typedef struct {
    const char *version; // of Argo CD; NULL counts as new
    double now;
    bool hard;
    bool hydrate; // too, if the app has a hydrator
} RefreshRequest;

typedef struct {
    const char *version;
    const char *user;
    const char *id; // by which the operation is told from others
    bool prune, dry_run;
} SyncRequest;

Patch refresh_patch(Arena *arena, const cJSON *object, const RefreshRequest *request);
// These two hold only while the object's resourceVersion does.
Patch sync_patch(Arena *arena, const cJSON *object, const SyncRequest *request);
Patch terminate_patch(Arena *arena, const cJSON *object);

// A sync of several steps goes on from its copy in the status, where the controller drops every null.
bool sync_may_lose_nulls(const cJSON *object, const char *version);
bool operation_has_id(const cJSON *operation, const char *id);
