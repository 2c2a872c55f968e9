// The Kubernetes resources that an app consists of.
#pragma once

#include "backend/demo/inventory.h"

// How a resource is to be written: as Git has it at some commit, or as the cluster has it.
typedef struct {
    const SimApp *app;
    int commit;
    bool drifted;
    bool masked; // Secret values read ++++++++
} ManifestInputs;

typedef enum { RESOURCE_PLAIN, RESOURCE_SHARED, RESOURCE_HOOK, RESOURCE_LEFTOVER } SimResourceRole;

typedef struct {
    const char *group, *version, *kind;
    const char *suffix; // of its name, after the service's
    void (*write)(Emitter *out, const ManifestInputs *inputs);
    bool (*applies)(const SimApp *app); // NULL for always
    bool (*differs)(const SimApp *app); // NULL for never
    SimResourceRole role;               // a shared one comes from the second source
} SimResource;

// The first of the app's resources after `resource`, or from the start after NULL; NULL after the last.
const SimResource *app_resources_next(const SimApp *app, const SimResource *resource);
// Opens an object with its group, version, kind, namespace and name.
void app_resources_emit_reference(Emitter *out, const SimApp *app, const SimResource *resource);
// The manifest as a JSON string, which is how Argo CD caches it.
const char *app_resources_manifest(Arena *arena, const SimResource *resource, const ManifestInputs *inputs);
const char *app_resources_image(Arena *arena, const SimService *service, int commit);

static inline bool app_resources_differs(const SimApp *app, const SimResource *resource)
{
    return resource->differs && resource->differs(app);
}
