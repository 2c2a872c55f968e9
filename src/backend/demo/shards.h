// The application controllers: which clusters each takes for its own, and its work queues.
#pragma once

#include "backend/demo/inventory.h"
#include "backend/demo/pod_log.h"
#include "backend/demo/rollout.h"

// Upstream's buckets: one for each power of ten from 1e-8 to 1000 seconds, and one for the rest.
constexpr int DURATION_BUCKETS = 13;
constexpr int SHORTEST_BUCKET = -8;

typedef enum { QUEUE_REFRESH, QUEUE_OPERATION, QUEUE_COUNT } QueueIndex;

typedef struct {
    double buckets[DURATION_BUCKETS]; // not cumulative
    double sum;
} Durations;

typedef struct {
    SimController *controller;
    int workers;
    GQueue waiting, running; // of WorkItem
    GHashTable *queued;      // the apps that wait
    double adds;
    Durations wait, work;
} WorkQueue;

typedef struct {
    GList link;
    WorkQueue *queue;
    SimApp *app;
    double queued_at, started_at;
    Handle end;
} WorkItem;

// What a controller knows of one cluster.
typedef struct {
    bool owned;
    double owned_since;
    double reconciles, reconcile_seconds, storm_events;
} KnownCluster;

struct SimController {
    SimPod *pod;
    // These two are read when the process starts, and never again.
    int shard_count;
    const Algorithm *algorithm;
    int shard;              // NONE while no slot is free
    GArray *known_clusters; // by the cluster's index
    WorkQueue queues[QUEUE_COUNT];
    PodLog *log;
    double redis_requests, redis_failures;
};

// These make and free the pod's controller.
void shards_start(SimPod *pod);
void shards_stop(SimPod *pod);
// The heartbeats of dynamic distribution.
void shards_tick(World *world);
// After clusters or pins have changed.
void shards_redistribute(World *world);

// Puts the app on the refresh queue of every controller that owns it, which may be none.
void shards_wake(SimApp *app);
// The same, because one of its resources has changed.
void shards_disturb(SimApp *app);
bool shards_serve(const SimApp *app);

static inline KnownCluster *shards_known_cluster(const SimController *controller, const SimCluster *cluster)
{
    return &g_array_index(controller->known_clusters, KnownCluster, cluster->index);
}
