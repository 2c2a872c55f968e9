// What is read only while a page shows it: a whole Application, or a value from Redis.
#pragma once

#include "model/scalers.h"

// Versions of Argo CD differ in how they hash a source that takes values from another.
enum { SOURCE_HASH_FORMS = 2 };

typedef struct {
    const char *repo;
    const char *content; // "path apps/web", "chart redis"
    const char *target, *revision;
} AppSource;

typedef struct {
    ResourceRef ref;
    const char *version;
    const char *sync, *health, *message;
    bool hook;
    bool left_git; // as far as a sound comparison shows
} AppResource;

// A resource that an operation waits for, or that has failed it.
typedef struct {
    ResourceRef ref;
    const char *message;
    bool failed;
} Obstacle;

typedef struct {
    const char *phase, *revision, *initiator, *message;
    double started_at;
    bool dry_run;
    const GPtrArray *obstacles;
} Operation;

// A source that renders manifests, as it was deployed once.
typedef struct {
    const char *name, *revision;
    uint32_t hashes[SOURCE_HASH_FORMS];
} PastSource;

typedef struct {
    const char *revision, *initiator;
    double id, deployed_at;
    const GPtrArray *sources; // PastSources
} PastSync;

typedef struct {
    const char *namespace, *controller_namespace;
    const char *cluster, *target_namespace;
    const char *sync;
    const char *comparison_failure; // why its resources and its cached diff say nothing about Git; else NULL
    double reconciled_at;
    const GPtrArray *sources;
    const AppSource *dry_source;                     // of a hydrated app
    const char *hydration_phase, *hydration_message; // unless it has ended well
    const Operation *operation;                      // NULL if there has been none
    const GPtrArray *conditions, *resources, *history;
} AppDetail;

typedef struct {
    ResourceRef ref;
    const char *id, *parent_id;
    const char *version, *uid;
    const char *health, *message;
    const char *info; // what Argo CD notes of it, such as a pod's containers and restarts
    double created_at;
} TreeNode;

typedef struct {
    const GPtrArray *nodes, *orphans;
} ResourceTree;

// An object as Argo CD has it, secrets and all. Only analysis/manifests looks inside.
typedef struct {
    const char *text;  // its JSON; or else:
    const cJSON *node; // a part of a value that is no manifest
} Manifest;

// The two sides of a resource's diff. One that does not exist has no text.
typedef struct {
    ResourceRef ref;
    Manifest live, desired;
} ResourceVersions;

typedef struct {
    bool is_rendering;          // a manifest entry; any other is shown part by part
    bool has_manifests;         // and not just an error
    const GPtrArray *manifests; // or parts
    const char *namespace;
    const char *error, *whole_error;
    double first_failure_at;
    int failures;
    bool corrupt; // it does not match its own cacheEntryHash
} CacheValue;

typedef enum { DETAIL_APP, DETAIL_RESOURCES, DETAIL_TREE, DETAIL_ENTRY } DetailType;

// It has either an error, or the member of its type.
typedef struct {
    Record record;
    const char *error;
    bool missing;
    union {
        const AppDetail *app;
        const GPtrArray *resources; // the ResourceVersions that may differ
        const ResourceTree *tree;
        const CacheValue *value;
    };
} Detail;

static inline const char *detail_key(Arena *arena, DetailType type, const char *subject)
{
    return arena_printf(arena, "%u:%s", type, subject);
}
