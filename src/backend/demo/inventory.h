// What Argo CD manages: clusters, services with a Git repository each, and an app for a service on a cluster.
#pragma once

#include "backend/demo/world.h"

enum { RESYNC_SECONDS = 150, REVISIONS_KEPT = 3, FAILURES_BEFORE_CACHING = 3 };

typedef struct {
    const char *name, *server;
    const char *id; // its Secret's uid, else ""
    Object *secret;
    guint index;
    int pin;    // or NONE
    int weight; // the apps that address it by URL
    int resources;
    GPtrArray *apps;
    bool removed, stormy;
} SimCluster;

typedef struct {
    const char *name, *team, *repo;
    int index;
    int head;    // commits are numbered
    bool flawed; // its head is, and only a scenario pushes the next
    bool has_secret, has_hook, has_autoscaler, has_two_sources;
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
    bool prune, dry_run, automated;
    char *request;       // as a user sent it, else NULL
    const char *message; // NULL while it waits for its hook
    double started_at, finished_at;
    double hook_ends_at; // 0 until the hook has started
} SimOperation;

typedef struct {
    int commit, id;
    double at;
    bool automated;
} SimRelease;

// A Redis key. It exists if it was written after Redis started, and has not expired.
typedef struct {
    double written_at;
    int commit; // of rendered manifests
    int size;   // 0 until somebody asks
} SimCacheEntry;

typedef enum { HEALTH_HEALTHY, HEALTH_PROGRESSING, HEALTH_DEGRADED } SimHealth;
typedef enum { REFRESH_NONE, REFRESH_NORMAL, REFRESH_HARD } SimRefresh;
typedef enum { FAULT_NONE, FAULT_RENDERING, FAULT_CACHED, FAULT_NO_REPO_SERVER } SimFault;

typedef struct {
    Object object;
    SimService *service;
    SimCluster *cluster;
    bool automated, self_heal, by_name;

    // What is true, whether or not a controller has seen it.
    int broken_commit, crashing_commit, hanging_commit;
    int hook_seconds; // 0 for a quick one
    bool drifted, has_leftover;
    double rolled_out_at;

    // What its status says.
    int compared;
    bool seen_drift;
    SimHealth health;
    SimFault fault;
    SimRefresh refresh;
    double reconciled_at, health_changed_at, fault_since;
    SimOperation operation;
    SimRelease releases[REVISIONS_KEPT]; // the live one first

    SimCacheEntry manifests[REVISIONS_KEPT]; // the newest first
    SimCacheEntry policies, resources, tree;
    int failures;
    double first_failure_at;
} SimApp;

void inventory_populate(World *world, const FleetPlan *plan);
// Commits, drift, webhooks, storms and the periodic resync.
void inventory_tick(World *world);

SimCluster *inventory_cluster(const World *world, const char *server);
void inventory_add_cluster(World *world, int apps);
void inventory_remove_cluster(World *world, SimCluster *cluster);
void inventory_pin(World *world, SimCluster *cluster, int shard);
// Pushes a commit to the repository of each app whose name matches.
void inventory_commit(World *world, const char *glob, SimFlaw flaw);

const char *inventory_revision(Arena *arena, const SimService *service, int commit);
const char *inventory_shared_revision(Arena *arena);
const char *inventory_sync_status(const SimApp *app);
const char *inventory_health_status(const SimApp *app);
// Whether its project's deny window covers it.
bool inventory_is_frozen(const SimApp *app);

static inline bool inventory_is_operating(const SimApp *app)
{
    return app->operation.phase < PHASE_SUCCEEDED;
}
