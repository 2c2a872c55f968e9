// Who should own each cluster and app, and who really does.
#pragma once

#include "analysis/fleet/settings.h"
#include "model/argo.h"
#include "model/metrics.h"
#include "model/verdict.h"

#define SHARD_CONFIGMAP "argocd-app-controller-shard-cm"

// Worst first.
typedef enum {
    OWNERSHIP_UNOWNED,
    OWNERSHIP_SHARED,
    OWNERSHIP_MISPLACED,
    OWNERSHIP_UNKNOWN,
    OWNERSHIP_OK,
    OWNERSHIP_SKIPPED,
    OWNERSHIP_IDLE,
    OWNERSHIP_COUNT,
} Ownership;

// A controller pod; or, with `pod` NULL, a shard that has none.
typedef struct {
    const Pod *pod;
    const Scrape *scrape; // the latest of this pod, however old
    bool observed;        // that scrape is current
    ControllerSettings settings;
    int shard;
    // What it works by. These differ from its settings when only other values explain what it owns.
    const Algorithm *algorithm;
    int replicas;
    bool inferred;
    bool explained; // those values give exactly the clusters that it owns
    double heartbeat_at;
    int apps, clusters; // observed, else NONE
    int predicted_apps, predicted_clusters;
    double resources, reconcile_load; // the load is seconds of reconciling per second
    double mean_reconcile;
} Controller;

typedef struct Owner {
    const Controller *controller;
    const struct Owner *next;
} Owner;

typedef struct FleetApp FleetApp;
typedef struct Destinations Destinations;

typedef struct {
    const char *name, *server;
    const ClusterSecret *secret; // NULL for the implicit one, and when Secrets cannot be read
    ShardInput input;
    Placement placement; // its shard is NONE when there is no prediction
    bool skipped;
    int apps;
    GPtrArray *rows; // its FleetApps, by key
    int judged_apps[OWNERSHIP_COUNT];
    int apps_in_doubt;
    int uncompared; // apps whose sync status is Unknown
    const Owner *owners;
    Ownership state;
    const ClusterMetrics *metrics; // from a pod that owns it
    double resources, reconcile_rate, reconcile_load;
} Cluster;

struct FleetApp {
    const App *app;
    Cluster *cluster; // NULL when its destination is invalid or unknown
    const Owner *owners;
    Ownership state;
    bool bad_destination;
    bool just_moved; // a pod has taken it up or let it go, and another was last scraped before that
    Verdict verdict; // analysis/delivery fills it in
};

// A line of the shard ConfigMap.
typedef struct {
    int shard;
    const char *holder; // NULL when it is free
    double heartbeat_at;
    bool holder_exists;
} Slot;

typedef struct {
    const Snapshot *snapshot;
    double now;
    bool has_all_apps; // of other namespaces too
    const Workload *workload;
    const char *version;
    const char *tracking_label;
    ControllerSettings settings; // the newest pod's
    const Algorithm *algorithm;  // NULL when it cannot be known
    int replicas;                // the shard count, at least 1; NONE when it cannot be known
    const char *unpredictable;   // why there is no prediction; NULL when there is one
    bool observed;               // every pod's scrape is current
    double observed_at;          // when the oldest of those was asked for; INFINITY without any
    int apps_in_doubt;           // they seem to have no owner or several, by scrapes that cannot be compared
    bool rolling;
    bool period_unloaded; // the pods started before timeout.reconciliation was changed

    const Controller *newest;
    GPtrArray *controllers; // the pods, by shard
    GPtrArray *shards;      // those, and the shards without one
    GPtrArray *clusters;    // by ID
    ShardInput *inputs;     // of `clusters`
    GHashTable *cluster_by_server;
    GPtrArray *apps; // by key
    GPtrArray *slots;
    int app_states[APP_STATE_COUNT];
    int abandoned_apps; // frozen, and not by design
    int cluster_states[OWNERSHIP_COUNT];
    // While it is being made.
    Destinations *destinations;
    guint steps_done, judged;
} Fleet;

// The fleet points into the arena, and into the snapshot, which must outlive it.
Fleet *fleet_begin(Arena *arena, const Snapshot *snapshot);
// True when it is whole.
bool fleet_work(Arena *arena, Fleet *fleet, Deadline deadline);

const char *ownership_name(Ownership state);
const FleetApp *fleet_app(const Fleet *fleet, const char *key);
const Cluster *fleet_cluster(const Fleet *fleet, const char *server);
// Does exactly one pod work on it, for a cluster that we know? Then its outline tells where it belongs.
bool app_is_plainly_owned(const FleetApp *app);
// Does what is shown of the fleet depend on how the apps name their clusters, which no outline tells?
bool fleet_needs_weights(const Fleet *fleet);
bool owners_include(const Owner *owners, const Controller *controller);
const GPtrArray *owner_names(Arena *arena, const Owner *owners);
// As observed; for a shard that cannot be observed, as predicted.
bool controller_has_cluster(const Controller *controller, const Cluster *cluster);
// `cluster` may be NULL.
void add_cluster_apps(const Cluster *cluster, GPtrArray *apps);
void add_controller_apps(const Fleet *fleet, const Controller *controller, GPtrArray *apps);
// The first pod that works by another count, or by another algorithm unless that is NULL; else NULL.
const Controller *fleet_dissenter(const Fleet *fleet, int replicas, const Algorithm *algorithm);
// Did we see the workload being scaled after the pod had started?
bool started_before_scale(const Controller *controller, const Workload *workload);
// "31 apps on 5 clusters"; "unknown" for NONE.
const char *format_extent(Arena *arena, int apps, int clusters);
// The same for a list of FleetApps.
const char *apps_extent(Arena *arena, const GPtrArray *apps);
// Argo CD may report Healthy or Missing for an app that it could not compare.
const char *app_health(const App *app);
// Is a comparison made at that time too old to trust?
bool comparison_is_stale(const Fleet *fleet, double reconciled_at, double now);
// Is the status so old that it cannot be trusted?
bool app_is_stale(const Fleet *fleet, const FleetApp *app);
