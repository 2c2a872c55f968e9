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

// What an operation is to deploy.
typedef struct {
    const char *refusal;        // why it must not; else NULL
    const char *revisions;      // one for each source, divided by commas
    const char *named;          // those of them that the user gave, in the same form; or NULL
    const cJSON *deployment;    // the history entry of a rollback
    const GPtrArray *resources; // the entries of status.resources that it is about
    bool partial;               // and those were chosen
    bool off_target, needs_comparison;
    bool repeats; // the rollback is to what was deployed last
    bool pauses;  // auto-sync has to go off for it
} Aim;

typedef struct {
    const char *version; // of Argo CD; NULL if it is unknown
    const char *user;
    double now;
} Author;

typedef struct {
    Author author;
    const char *id; // by which the operation is told from others
    Aim aim;
    bool prune, dry_run;
} SyncRequest;

Patch refresh_patch(Arena *arena, const cJSON *object, const RefreshRequest *request);
// These hold only while the object's resourceVersion does.
Patch sync_patch(Arena *arena, const cJSON *object, const SyncRequest *request);
Patch terminate_patch(Arena *arena, const cJSON *object);
Patch approval_patch(Arena *arena, const cJSON *object, double now);
Patch pause_patch(Arena *arena, const cJSON *object, const Author *author);
Patch resume_patch(Arena *arena, const cJSON *object);
Patch unnote_patch(Arena *arena, const cJSON *object); // removes the note of a pause, and nothing else

// The JSON pointer of what turning auto-sync off or on changes.
const char *autosync_field(const cJSON *object, const char *version);
// What `automated` will be once it is on again.
cJSON *resumed_settings(Arena *arena, const cJSON *object);

// A sync of several steps goes on from its copy in the status, where the controller drops every null.
bool sync_may_lose_nulls(const cJSON *object, const char *version);
bool operation_has_id(const cJSON *operation, const char *id);
