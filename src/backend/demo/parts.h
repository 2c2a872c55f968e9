// The Kubernetes resources that an app consists of.
#pragma once

#include "backend/demo/estate.h"

// How a resource is to be written: as Git has it at some commit, or as the cluster has it.
typedef struct {
    const SimApp *app;
    int commit;
    bool drifted;
    bool masked; // Secret values read ++++++++
} Rendition;

typedef enum { PART_PLAIN, PART_SHARED, PART_HOOK, PART_LEFTOVER } PartRole;

typedef struct {
    const char *group, *version, *kind;
    const char *suffix; // of its name, after the service's
    void (*write)(Page *page, const Rendition *rendition);
    bool (*applies)(const SimApp *app); // NULL for always
    bool (*differs)(const SimApp *app); // NULL for never
    PartRole role;                      // a shared one comes from the second source
} Part;

// The first of the app's parts after `part`, or from the start after NULL; NULL after the last.
const Part *parts_next(const SimApp *app, const Part *part);
// Opens an object with its group, version, kind, namespace and name.
void part_emit_reference(Page *page, const SimApp *app, const Part *part);
// The manifest as a JSON string, which is how Argo CD caches it.
const char *part_manifest(Arena *arena, const Part *part, const Rendition *rendition);
const char *parts_image(Arena *arena, const SimService *service, int commit);

static inline bool part_differs(const SimApp *app, const Part *part)
{
    return part->differs && part->differs(app);
}
