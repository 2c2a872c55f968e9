// The Kubernetes resources that an app consists of.
#pragma once

#include "backend/demo/inventory.h"

#define MAIN_CONTAINER "app"
#define SIDECAR "proxy"
#define SIDECAR_IMAGE "registry.example.com/platform/proxy:1.31.2"

constexpr int FEWEST_PODS = 2;
constexpr int DRIFTED_PODS = 5;
constexpr int MOST_APP_PODS = 6;
constexpr int CPU_TARGET = 70;

// How a resource is to be written: as Git has it at some commit, or as the cluster has it.
typedef struct {
    const SimApp *app;
    int commit;
    int scaled_to; // the replicas that the cluster has, or 0 to leave out those of an HPA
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
// The same without quotes, and open: it ends inside `metadata`.
void app_resources_open_manifest(Emitter *out, const SimApp *app, const SimResource *resource);
// Whether what it runs is not of the commit that it was last compared with.
bool app_resources_are_behind(const SimApp *app);
// Tells the resources apart in a partial sync.
uint16_t app_resources_bit(const SimResource *resource);
// Makes the resource as the commit has it. A leftover is not touched.
void app_resources_apply(SimApp *app, const SimResource *resource, int commit);
ManifestInputs app_resources_live(const SimApp *app, const SimResource *resource);
// The member `spec` of its pods.
void app_resources_emit_pod_spec(Emitter *out, const SimService *service, int commit);
// The images of its pods, as elements of an array.
void app_resources_emit_images(Emitter *out, const SimService *service, int commit);
const char *app_resources_image(Arena *arena, const SimService *service, int commit);

static inline bool app_resources_is_chosen(const SimApp *app, const SimResource *resource)
{
    return !app->operation.partial || app->operation.chosen & app_resources_bit(resource);
}

static inline bool app_resources_differs(const SimApp *app, const SimResource *resource)
{
    return resource->differs && resource->differs(app);
}
