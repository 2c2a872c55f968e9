// One scrape of one pod, with what has changed over the recent window.
#pragma once

#include "model/history.h"
#include "model/snapshot.h"

#define REFRESH_QUEUE "app_reconciliation_queue"
#define OPERATION_QUEUE "app_operation_processing_queue"

// The window reaches back between one and two of these.
constexpr int WINDOW_STEP = 30;
constexpr int MOST_BUCKETS = 20;

typedef struct {
    double total;
    double marks[2]; // the total at the start of this window, and of the next
} Counter;

typedef struct {
    double bounds[MOST_BUCKETS];
    Counter buckets[MOST_BUCKETS]; // cumulative, by rising bound
    int bucket_count;
    Counter sum, count;
} Histogram;

typedef struct {
    const char *name;
    double depth, longest_running, unfinished;
    Counter adds, retries;
    Histogram wait, work;
    History depths;
} Queue;

typedef struct {
    const char *server, *name;
    double resources, connected, cache_age;
    Counter reconciles, reconcile_seconds, events;
} ClusterMetrics;

typedef struct {
    const ClusterMetrics *cluster;
    const char *kind; // "Kind" or "Kind.group"
    Counter count;
} EventMetrics;

// The pod works on this app.
typedef struct {
    const char *app;
    const ClusterMetrics *cluster; // NULL when the pod could not resolve the destination
    double since; // when we saw the pod take it up, or let it go; 0 if it had it at its first scrape
} Claim;

typedef struct {
    const char *repo;
    double pending;
} RepoMetrics;

// How long a repo-server has waited for one kind of request to a Git server or a registry.
typedef struct {
    const char *repo;
    Counter seconds;
} RemoteMetrics;

typedef struct {
    Record record;
    const char *pod_uid;
    double asked_at;       // what it says was true at some moment after this
    double first_asked_at; // of the pod's first scrape
    double process_started_at, memory;
    double mark_times[2];      // NAN without an earlier scrape of the same process
    const GPtrArray *claims;   // by app
    const GPtrArray *releases; // the Claims that it has lately given up
    const GPtrArray *queues, *clusters, *events, *repos, *remotes;
    Counter cpu; // in seconds, without the processes that it starts
    Counter redis_requests, redis_failures;
    Histogram render_wait;
    GHashTable *counters; // every Counter above, by a name that is the same in the next scrape
} Scrape;

// Carries windows and histories over from the pod's previous scrape, which may be NULL.
void scrape_inherit(Scrape *scrape, const Scrape *previous);

// A process' start time is derived from the boot time, which wobbles when the clock is adjusted.
static inline bool is_another_start(double before, double after)
{
    return fabs(before - after) > 2;
}

// Has a later scrape of its pod failed?
bool scrape_is_failing(const Snapshot *snapshot, const Scrape *scrape);
const Queue *scrape_queue(const Scrape *scrape, const char *name);
// These cover the recent window, and are NAN until there is one.
double scrape_window(const Scrape *scrape);
double scrape_increase(const Scrape *scrape, const Counter *counter);
double scrape_rate(const Scrape *scrape, const Counter *counter);
// Also NAN when nothing was measured in the window.
double scrape_mean(const Scrape *scrape, const Histogram *histogram);
double scrape_quantile(const Scrape *scrape, const Histogram *histogram, double quantile);
