// What is stored of scrapes, trends and work logs.
#include "collect/recording/fields.h"
#include "model/costs.h"
#include "model/trend.h"

// clang-format off
SHAPE(COUNTER_SHAPE, Counter,
    VALUE(1, Counter, total),
    VALUES(2, Counter, marks));

SHAPE(HISTOGRAM_SHAPE, Histogram,
    VALUES(1, Histogram, bounds),
    STRUCTS(2, Histogram, buckets, COUNTER_SHAPE),
    UP_TO(3, Histogram, bucket_count, MOST_BUCKETS),
    STRUCT(4, Histogram, sum, COUNTER_SHAPE),
    STRUCT(5, Histogram, count, COUNTER_SHAPE));

SHAPE(QUEUE_SHAPE, Queue,
    NAME(1, Queue, name),
    VALUE(2, Queue, depth),
    VALUE(3, Queue, longest_running),
    VALUE(4, Queue, unfinished),
    STRUCT(5, Queue, adds, COUNTER_SHAPE),
    STRUCT(6, Queue, retries, COUNTER_SHAPE),
    STRUCT(7, Queue, wait, HISTOGRAM_SHAPE),
    STRUCT(8, Queue, work, HISTOGRAM_SHAPE),
    VALUE(9, Queue, depths));

SHAPE(CLUSTER_METRICS_SHAPE, ClusterMetrics,
    NAME(1, ClusterMetrics, server),
    VALUE(2, ClusterMetrics, name),
    VALUE(3, ClusterMetrics, resources),
    VALUE(4, ClusterMetrics, connected),
    VALUE(5, ClusterMetrics, cache_age),
    STRUCT(6, ClusterMetrics, reconciles, COUNTER_SHAPE),
    STRUCT(7, ClusterMetrics, reconcile_seconds, COUNTER_SHAPE),
    STRUCT(8, ClusterMetrics, events, COUNTER_SHAPE));

SHAPE(EVENT_METRICS_SHAPE, EventMetrics,
    CODED(1, EventMetrics, cluster, &CLUSTER_CODEC, .identifies = true),
    NAME(2, EventMetrics, kind),
    STRUCT(3, EventMetrics, count, COUNTER_SHAPE));

SHAPE(CLAIM_SHAPE, Claim,
    NAME(1, Claim, app),
    CODED(2, Claim, cluster, &CLUSTER_CODEC),
    VALUE(3, Claim, since));

SHAPE(REPO_METRICS_SHAPE, RepoMetrics,
    NAME(1, RepoMetrics, repo),
    VALUE(2, RepoMetrics, pending));

SHAPE(REMOTE_METRICS_SHAPE, RemoteMetrics,
    NAME(1, RemoteMetrics, repo),
    STRUCT(2, RemoteMetrics, seconds, COUNTER_SHAPE));

SHAPE(SCRAPE_SHAPE, Scrape,
    RECORD,
    VALUE(2, Scrape, pod_uid),
    VALUE(3, Scrape, asked_at),
    VALUE(4, Scrape, first_asked_at),
    VALUE(5, Scrape, process_started_at),
    VALUE(6, Scrape, memory),
    VALUES(7, Scrape, mark_times),
    LIST(8, Scrape, claims, CLAIM_SHAPE),
    LIST(9, Scrape, releases, CLAIM_SHAPE),
    LIST(10, Scrape, queues, QUEUE_SHAPE),
    LIST(11, Scrape, clusters, CLUSTER_METRICS_SHAPE),
    LIST(12, Scrape, events, EVENT_METRICS_SHAPE),
    LIST(13, Scrape, repos, REPO_METRICS_SHAPE),
    LIST(14, Scrape, remotes, REMOTE_METRICS_SHAPE),
    STRUCT(15, Scrape, cpu, COUNTER_SHAPE),
    STRUCT(16, Scrape, redis_requests, COUNTER_SHAPE),
    STRUCT(17, Scrape, redis_failures, COUNTER_SHAPE),
    STRUCT(18, Scrape, render_wait, HISTOGRAM_SHAPE),
    UNSTORED(Scrape, counters));

SHAPE(TREND_SHAPE, Trend,
    RECORD,
    VALUE(2, Trend, scraped_at),
    VALUE(3, Trend, process_started_at),
    VALUES(4, Trend, figures),
    VALUE(5, Trend, starts));

SHAPE(WORK_SHAPE, Work,
    VALUE(1, Work, reconciles),
    VALUE(2, Work, seconds),
    VALUES(3, Work, parts),
    VALUES(4, Work, wakes));

SHAPE(APP_WORK_SHAPE, AppWork,
    NAME(1, AppWork, app),
    VALUE(2, AppWork, object),
    STRUCTS(3, AppWork, work, WORK_SHAPE));

SHAPE(WORK_LOG_SHAPE, WorkLog,
    RECORD,
    LIST(2, WorkLog, apps, APP_WORK_SHAPE),
    VALUES(3, WorkLog, since),
    VALUES(4, WorkLog, heard),
    VALUE(5, WorkLog, heard_until),
    VALUE(6, WorkLog, overflowed));
// clang-format on
