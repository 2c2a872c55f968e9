#include "collect/collector.h"

#include "actions/batches.h"
#include "collect/details.h"
#include "collect/follow_ups.h"
#include "collect/metrics/scrapes.h"
#include "collect/redis/redis.h"
#include "collect/redis/scan.h"
#include "collect/watch/discovery.h"
#include "collect/watch/feeds.h"

// A sync goes by the windows in these, so they must not grow old.
#define KINDS_NEVER_PAUSED (KIND(PROJECT) | KIND(CONFIGMAP))

struct Collector {
    Connection *connection;
    Discovery *discovery;
    Feeds *feeds;
    Scrapes *controllers, *repo_servers;
    Secrets *secrets;
    Redis *redis;
    Scan *scan;
    FollowUps *follow_ups;
    Details *details;
    Batches *batches;
    bool paused;
};

// In the order of what rests on what, so that one pass carries news all the way.
static void update(void *context)
{
    Collector *collector = context;
    if (!collector->connection->model->namespace) {
        discovery_update(collector->discovery);
        return;
    }
    feeds_update(collector->feeds, collector->paused ? KINDS_NEVER_PAUSED : KINDS_ALL);
    if (!collector->paused) {
        scrapes_update(collector->controllers);
        scrapes_update(collector->repo_servers);
        secrets_update(collector->secrets);
        redis_update(collector->redis);
        scan_update(collector->scan);
        follow_ups_update(collector->follow_ups);
    }
    details_update(collector->details);
    batches_update(collector->batches);
}

Collector *collector_new(Backend *backend, const CollectorOptions *options)
{
    Collector *collector = g_new(Collector, 1);
    Connection *connection = connection_new(backend, update, collector);
    Model *model = connection->model;
    connection->interval = options->interval;
    model->namespace = g_strdup(options->namespace);
    model->read_only = g_strdup(options->read_only);
    model->only_app = g_strdup(options->only_app);
    model->simulated = backend->ops->stage;
    g_free(model->context_options);
    model->context_options = g_strdup(options->context_options);
    Secrets *secrets = secrets_new(connection);
    *collector = (Collector){
        .connection = connection,
        .discovery = discovery_new(connection),
        .feeds = feeds_new(connection),
        .controllers = scrapes_new(connection, COMPONENT_CONTROLLER, KIND_METRICS),
        .repo_servers = scrapes_new(connection, COMPONENT_REPO_SERVER, KIND_REPO_METRICS),
        .secrets = secrets,
        .redis = redis_new(
            connection, secrets,
            (RedisHints){options->redis, options->redis_password, backend->service_account != NULL}),
        .scan = scan_new(connection),
        .follow_ups = follow_ups_new(connection),
        .details = details_new(connection),
        .batches = batches_new(connection, options->patience),
    };
    connection_wake(connection);
    return collector;
}

void collector_free(Collector *collector)
{
    if (!collector)
        return;
    batches_free(collector->batches);
    details_free(collector->details);
    follow_ups_free(collector->follow_ups);
    scan_free(collector->scan);
    redis_free(collector->redis);
    secrets_free(collector->secrets);
    scrapes_free(collector->repo_servers);
    scrapes_free(collector->controllers);
    feeds_free(collector->feeds);
    discovery_free(collector->discovery);
    connection_free(collector->connection);
    g_free(collector);
}

Model *collector_model(const Collector *collector)
{
    return collector->connection->model;
}

Backend *collector_backend(const Collector *collector)
{
    return collector->connection->backend;
}

double collector_now(const Collector *collector)
{
    return connection_now(collector->connection);
}

KindSet collector_need(Collector *collector, KindSet kinds)
{
    Connection *connection = collector->connection;
    kinds |= follow_ups_prerequisites(kinds);
    kinds |= kinds & KIND(CACHE_ENTRY) ? KIND(REDIS) : 0;
    kinds |= kinds & KIND(REDIS) ? KIND(SERVICE) : 0;
    kinds |= kinds & (KIND(REDIS) | KIND(FOREIGN_APP)) ? KINDS_SETTINGS : 0;
    kinds |= kinds & (KIND(METRICS) | KIND(REPO_METRICS)) ? KIND(POD) : 0;
    // Secrets are read only when a setting names one.
    kinds &= ~KIND(SECRET);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds_have(kinds, kind) && connection->model->sources[kind].state == SOURCE_UNASKED)
            model_report(connection->model, kind, SOURCE_LOADING, NULL);
    if (kinds != connection->needs)
        connection_wake(connection);
    return connection->needs = kinds;
}

void collector_show(Collector *collector, const GPtrArray *keys)
{
    details_show(collector->details, keys);
}

void collector_pause(Collector *collector, bool paused)
{
    collector->paused = paused;
    if (paused)
        feeds_pause(collector->feeds, ~KINDS_NEVER_PAUSED);
    connection_wake(collector->connection);
}

void collector_rescrape(Collector *collector)
{
    scrapes_reload(collector->controllers);
    scrapes_reload(collector->repo_servers);
    connection_wake(collector->connection);
}

void collector_reload(Collector *collector)
{
    feeds_reload(collector->feeds);
    redis_reload(collector->redis);
    scan_reload(collector->scan);
    follow_ups_reload(collector->follow_ups);
    details_reload(collector->details);
    collector_rescrape(collector);
}

Batch *collector_start(Collector *collector, const Action *action, const GPtrArray *apps, bool ask_first)
{
    collector_need(collector, collector->connection->needs | action->needs | action->wants);
    return batches_start(collector->batches, action, apps, ask_first);
}

void collector_confirm(Collector *collector, Batch *batch)
{
    batches_confirm(collector->batches, batch);
}

void collector_stop(Collector *collector, Batch *batch)
{
    batches_stop(collector->batches, batch);
}
