// What Argo CD manages: clusters, services with a Git repository each, and an app for a service on a cluster.
#pragma once

#include "backend/demo/world.h"

constexpr int RESYNC_SECONDS = 150;
constexpr int HISTORY_KEPT = 5;
constexpr int REVISIONS_KEPT = 4;
constexpr int FAILURES_BEFORE_CACHING = 3;

typedef struct {
    const char *name, *server;
    const char *id; // its Secret's uid, else ""
    Object *secret;
    guint index;
    int pin;    // or NONE
    int weight; // the apps that address it by URL
    int resources;
    uint32_t overlay_hash, policy_hash; // in the keys of its apps' manifests
    GPtrArray *apps;
    bool removed, stormy;
} SimCluster;

// A lenient ApplicationSet leaves its apps' sync policy alone, and a rolling one syncs them itself.
typedef enum { SET_STRICT, SET_LENIENT, SET_ROLLING } SimSetKind;

typedef struct {
    const char *name, *team, *repo;
    const char *namespace; // that its apps deploy to
    int index;
    int head;       // commits are numbered
    bool flawed;    // its head is, and only a scenario pushes the next
    bool scripted;  // nothing happens to it by chance
    bool is_parent; // its one app deploys the Applications of Argo CD's own cluster
    bool has_secret, has_hook, has_autoscaler, has_recommender, has_sidecar, has_two_sources;
    SimSetKind set_kind;
    Object *set; // its ApplicationSet, or NULL
    GPtrArray *apps;
} SimService;

typedef enum {
    PHASE_REQUESTED,
    PHASE_RUNNING,
    PHASE_TERMINATING,
    PHASE_SUCCEEDED,
    PHASE_FAILED,
    PHASE_ERROR,
} SimPhase;

typedef struct {
    SimPhase phase;
    int commit; // NONE if the request names one that Git does not have
    bool prune, dry_run, automated, skips_hooks;
    bool partial, hook_ended;
    uint16_t chosen;      // by a partial sync: bits of app_resources_bit
    GQuark user;          // who asked, or 0
    const char *revision; // as it was named, if Git does not have it
    char *request;        // as a user sent it, else NULL
    const char *message;  // NULL while it waits for its hook, or after that for approval
    double started_at, finished_at;
    double hook_ends_at; // 0 until the hook has started
} SimOperation;

typedef struct {
    double at;
    int commit; // 0 for an entry that the history does not have yet
    GQuark user;
    uint16_t id, seconds;
    bool automated;
} SimRelease;

// A Redis key. It exists if it was written after Redis started, and has not expired.
typedef struct {
    double written_at;
    int commit; // of rendered manifests
    int size;   // 0 until somebody asks
} SimCacheEntry;

typedef enum { HEALTH_HEALTHY, HEALTH_PROGRESSING, HEALTH_DEGRADED } SimHealth;
typedef enum { SYNC_SYNCED, SYNC_OUT_OF_SYNC, SYNC_UNKNOWN } SimSync;
typedef enum { REFRESH_NONE, REFRESH_NORMAL, REFRESH_HARD } SimRefresh;
typedef enum { FAULT_NONE, FAULT_RENDERING, FAULT_CACHED, FAULT_NO_REPO_SERVER } SimFault;

typedef struct {
    Object object;
    SimService *service;
    SimCluster *cluster;
    bool automated, self_heal, by_name;
    bool declared_automated, declared_self_heal; // before any patch
    bool generated, is_child;                    // by its service's ApplicationSet; of the parent app
    char *annotations, *automation;              // JSON, once somebody has patched them; else NULL
    double approved_at;                          // what its deletion-approved annotation says, or 0

    // What is true, whether or not a controller has seen it.
    int broken_commit, crashing_commit, hanging_commit, rejected_commit, pruning_commit;
    int live, live_config, previous; // the commits of its Deployment, its ConfigMap and its old ReplicaSet
    int hook_seconds;                // 0 for a quick one
    bool drifted, has_leftover;
    double live_since, rolled_out_at;

    // What its status says.
    int compared;
    bool seen_drift;
    SimHealth health, health_before;
    SimSync sync, sync_before; // as of the last refresh, for its Events
    SimFault fault;
    SimRefresh refresh;
    double reconciled_at, health_changed_at, sync_changed_at, fault_since;
    SimOperation operation;
    SimRelease releases[HISTORY_KEPT]; // the newest first

    SimCacheEntry manifests[REVISIONS_KEPT]; // the target first
    SimCacheEntry policies, resources, tree;
    int failures;
    double first_failure_at;
} SimApp;

void inventory_populate(World *world, const FleetPlan *plan);

SimCluster *inventory_cluster(const World *world, const char *server);
void inventory_add_cluster(World *world, int apps);
void inventory_remove_cluster(World *world, SimCluster *cluster);
void inventory_pin(World *world, SimCluster *cluster, int shard);

const char *inventory_revision(Arena *arena, const SimService *service, int commit);
const char *inventory_shared_revision(Arena *arena);
SimSync inventory_sync(const SimApp *app);
const char *inventory_sync_name(SimSync sync);
const char *inventory_health_name(SimHealth health);
// Whether its project's deny window covers it.
bool inventory_is_frozen(const SimApp *app);

static inline const char *inventory_sync_status(const SimApp *app)
{
    return inventory_sync_name(inventory_sync(app));
}

static inline const char *inventory_health_status(const SimApp *app)
{
    return inventory_health_name(app->health);
}

// Whether its leftover ConfigMap is marked Prune=confirm.
static inline bool inventory_guards_leftover(const SimApp *app)
{
    return app->has_leftover && app->pruning_commit;
}

static inline bool inventory_is_operating(const SimApp *app)
{
    return app->operation.phase < PHASE_SUCCEEDED;
}
