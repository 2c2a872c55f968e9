// What is read only while a page shows it: a whole Application, a value from Redis, or a part of a cluster.
#pragma once

#include "model/cache.h"
#include "model/scalers.h"
#include "model/snapshot.h"

// Versions of Argo CD differ in how they hash a source that takes values from another.
constexpr int SOURCE_HASH_FORMS = 2;

typedef struct {
    const char *repo;
    const char *content; // "path apps/web", "chart redis"
    const char *target, *revision;
    const GPtrArray *overrides; // what the Application sets over the files in Git: "parameter image.tag"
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

typedef struct {
    ResourceRef object;
    const char *uid, *type, *reason, *message;
    double at; // when it last happened
    int count;
} Event;

// It is counted by reference, as a GRcBox, so that a log's snapshots share their lines.
typedef struct {
    uint64_t serial; // counts a pod's lines from 1
    double at;       // when it was written; or, where the log does not say, read
    bool dated;      // which of those
    bool ours;       // a note on the log, and no line of it
    const char *container;
    char text[];
} LogLine;

typedef struct {
    const GPtrArray *lines;      // the last LogLines, as they came
    const GPtrArray *containers; // the names of all that the pod has
    const GPtrArray *followed;   // those that are read
    const char *condition;       // of a container that has failed; else NULL
    const char *trouble;         // why one of them cannot be read; else NULL
} PodLog;

// From DETAIL_OBJECT on, a subject is a cluster's server and then the fields named here, each on a line.
typedef enum {
    DETAIL_APP,
    DETAIL_RESOURCES,
    DETAIL_TREE,
    DETAIL_ENTRY,
    DETAIL_AUDIT,
    DETAIL_OBJECT,  // group, version, kind, namespace, name
    DETAIL_EVENTS,  // namespace, a field selector, and what the objects' names start with, divided by commas
    DETAIL_LOG,     // namespace, pod, container, a LogMode, the lines to begin with, and those to keep
    DETAIL_SCALERS, // a namespace to make do with, if the whole cluster may not be read
} DetailType;

typedef enum { LOG_FOLLOWED, LOG_ONCE, LOG_PREVIOUS } LogMode;
// As a log's container. An empty one chooses one that fails, or else the pod's default.
#define ALL_CONTAINERS "*"

constexpr int MOST_EVENTS = 5000;

// It has either an error, or the member of its type.
typedef struct {
    Record record;
    const char *error;
    const char *context; // through which a managed cluster was read; else NULL
    const char *uid;     // of the object or the pod that was read there; else NULL
    bool missing;
    bool incomplete; // more of its first reading is to come
    union {
        const ReplicaAudit *audit;
        Manifest object;
        const GPtrArray *events; // the newest first
        const PodLog *log;
        const Snapshot *scalers; // of that cluster alone
        const AppDetail *app;
        const GPtrArray *resources; // the ResourceVersions that may differ
        const ResourceTree *tree;
        const CacheValue *value;
    };
} Detail;

static inline DetailType detail_type(const char *key)
{
    return (DetailType)g_ascii_digit_value(*key);
}

static inline const char *detail_key(Arena *arena, DetailType type, const char *subject)
{
    return arena_printf(arena, "%u:%s", type, subject);
}
