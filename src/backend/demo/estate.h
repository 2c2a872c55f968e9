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
    int head; // commits are numbered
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
} Phase;

typedef struct {
    Phase phase;
    int commit; // NONE if the request names one that Git does not have
    bool prune, dry_run, automated;
    char *request;       // as a user sent it, else NULL
    const char *message; // NULL while it waits for its hook
    double started_at, finished_at;
    double hook_ends_at; // 0 until the hook has started
} Operation;

typedef struct {
    int commit, id;
    double at;
    bool automated;
} Release;

// A Redis key. It exists if it was written after Redis started, and has not expired.
typedef struct {
    double written_at;
    int commit; // of rendered manifests
    int size;   // 0 until somebody asks
} Cached;

typedef enum { HEALTH_HEALTHY, HEALTH_PROGRESSING, HEALTH_DEGRADED } Health;
typedef enum { REFRESH_NONE, REFRESH_NORMAL, REFRESH_HARD } Refresh;
typedef enum { FAULT_NONE, FAULT_RENDERING, FAULT_CACHED, FAULT_NO_REPO_SERVER } Fault;

typedef struct {
    Object object;
    SimService *service;
    SimCluster *cluster;
    bool automated, self_heal, by_name;

    // What is true, whether or not a controller has seen it.
    int broken_commit, crashing_commit;
    bool drifted, has_leftover;
    double rolled_out_at;

    // What its status says.
    int compared;
    bool seen_drift;
    Health health;
    Fault fault;
    Refresh refresh;
    double reconciled_at, health_changed_at, fault_since;
    Operation operation;
    Release releases[REVISIONS_KEPT]; // the live one first

    Cached manifests[REVISIONS_KEPT]; // the newest first
    Cached policies, resources, tree;
    int failures;
    double first_failure_at;
} SimApp;

void estate_populate(World *world, const FleetPlan *plan);
// Commits, drift, webhooks, storms and the periodic resync.
void estate_tick(World *world);

SimCluster *estate_cluster(const World *world, const char *server);
void estate_add_cluster(World *world, int apps);
void estate_remove_cluster(World *world, SimCluster *cluster);
void estate_pin(World *world, SimCluster *cluster, int shard);
// Pushes a commit to the repository of each app whose name matches.
void estate_commit(World *world, const char *glob);

const char *service_revision(Arena *arena, const SimService *service, int commit);
const char *shared_revision(Arena *arena);
const char *app_sync_status(const SimApp *app);
const char *app_health_status(const SimApp *app);
// Whether its project's deny window covers it.
bool app_is_frozen(const SimApp *app);

static inline bool app_is_operating(const SimApp *app)
{
    return app->operation.phase < PHASE_SUCCEEDED;
}
