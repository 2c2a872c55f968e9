// Owns the parts that read, and calls each in its turn.
#include "collect/collector.h"

#include "collect/details.h"
#include "collect/follow_ups.h"
#include "collect/logs/logs.h"
#include "collect/logs/tails.h"
#include "collect/metrics/scrapes.h"
#include "collect/redis/redis.h"
#include "collect/redis/scan.h"
#include "collect/trends.h"
#include "collect/watch/discovery.h"
#include "collect/watch/feeds.h"
#include "model/model.h"

// A sync goes by the windows in these, so they must not grow old.
constexpr KindSet KINDS_NEVER_PAUSED = KIND(PROJECT) | KIND(CONFIGMAP);

struct Collector {
    Connection *connection;
    Discovery *discovery;
    Outline *outline;
    Feeds *feeds;
    Scrapes *controllers, *repo_servers;
    Logs *logs;
    Secrets *secrets;
    Redis *redis;
    Scan *scan;
    FollowUps *follow_ups;
    LogTails *log_tails;
    Details *details;
    Managed *managed;
    void (*updated)(void *context);
    void *context;
    KindSet asked;
    bool paused, clues_need_redis;
};

// In the order of what rests on what, so that one pass carries news all the way.
static void update(void *context)
{
    Collector *collector = context;
    if (!model_namespace(collector->connection->model)) {
        discovery_update(collector->discovery);
        return;
    }
    outline_update(collector->outline);
    feeds_update(collector->feeds, collector->paused                        ? KINDS_NEVER_PAUSED
                                   : outline_holds_list(collector->outline) ? KINDS_ALL & ~KIND(APP)
                                                                            : KINDS_ALL);
    // The list may just have ended, and what it does not have must go before anyone looks.
    outline_update(collector->outline);
    if (!collector->paused) {
        scrapes_update(collector->controllers);
        scrapes_update(collector->repo_servers);
        logs_update(collector->logs);
        trends_update(collector->connection);
        secrets_update(collector->secrets);
        redis_update(collector->redis);
        scan_update(collector->scan);
        follow_ups_update(collector->follow_ups);
        log_tails_update(collector->log_tails);
    }
    if (follow_ups_await_redis(collector->follow_ups) && !collector->clues_need_redis) {
        collector->clues_need_redis = true;
        collector_need(collector, collector->asked);
    }
    details_update(collector->details);
    managed_update(collector->managed);
    collector->updated(collector->context);
}

Collector *collector_new(Backend *backend, const CollectorOptions *options)
{
    Collector *collector = g_new(Collector, 1);
    Connection *connection = connection_new(backend, &options->identity, update, collector);
    connection->interval = options->interval;
    Secrets *secrets = secrets_new(connection);
    *collector = (Collector){
        .connection = connection,
        .discovery = discovery_new(connection),
        .outline = outline_new(connection),
        .feeds = feeds_new(connection),
        .controllers = scrapes_new(connection, COMPONENT_CONTROLLER, KIND_METRICS),
        .repo_servers = scrapes_new(connection, COMPONENT_REPO_SERVER, KIND_REPO_METRICS),
        .logs = logs_new(connection),
        .secrets = secrets,
        .redis = redis_new(connection, secrets,
                           (RedisHints){.address = options->redis,
                                        .password = options->redis_password,
                                        .in_pod = backend->service_account != NULL}),
        .scan = scan_new(connection),
        .follow_ups = follow_ups_new(connection),
        .log_tails = log_tails_new(connection),
        .details = details_new(connection),
        .managed = managed_new(connection, options->open_cluster, options->context),
        .updated = options->updated,
        .context = options->context,
    };
    connection_wake(connection);
    return collector;
}

void collector_free(Collector *collector)
{
    if (!collector)
        return;
    managed_free(collector->managed);
    details_free(collector->details);
    log_tails_free(collector->log_tails);
    follow_ups_free(collector->follow_ups);
    scan_free(collector->scan);
    redis_free(collector->redis);
    secrets_free(collector->secrets);
    logs_free(collector->logs);
    scrapes_free(collector->repo_servers);
    scrapes_free(collector->controllers);
    feeds_free(collector->feeds);
    outline_free(collector->outline);
    discovery_free(collector->discovery);
    connection_free(collector->connection);
    g_free(collector);
}

Connection *collector_connection(const Collector *collector)
{
    return collector->connection;
}

Outline *collector_outline(const Collector *collector)
{
    return collector->outline;
}

const Snapshot *collector_publish(Collector *collector)
{
    return model_publish(collector->connection->model, connection_now(collector->connection));
}

KindSet collector_changes_since(const Collector *collector, const Snapshot *snapshot)
{
    return model_changes_since(collector->connection->model, snapshot);
}

static void stop_reading(Collector *collector, KindSet kinds)
{
    feeds_stop(collector->feeds, kinds);
    scrapes_stop(collector->controllers, kinds);
    scrapes_stop(collector->repo_servers, kinds);
    logs_stop(collector->logs, kinds);
    redis_stop(collector->redis, kinds);
    scan_stop(collector->scan, kinds);
    log_tails_stop(collector->log_tails, kinds);
    follow_ups_stop(collector->follow_ups, kinds);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds_have(kinds, kind))
            model_forget(collector->connection->model, kind);
}

void collector_need(Collector *collector, KindSet kinds)
{
    Connection *connection = collector->connection;
    collector->asked = kinds;
    kinds |= follow_ups_prerequisites(kinds);
    kinds |= kinds & KINDS_CLUES && collector->clues_need_redis ? KIND(REDIS) : 0;
    kinds |= kinds & (KIND(LOG_TAIL) | KIND(STRAY_APP)) ? KINDS_APPS | KIND(POD) : 0;
    kinds |= kinds & KIND(CACHE_ENTRY) ? KIND(REDIS) : 0;
    kinds |= kinds & KIND(REDIS) ? KIND(SERVICE) : 0;
    kinds |= kinds & (KIND(REDIS) | KIND(FOREIGN_APP) | KIND(LOG_TAIL)) ? KINDS_SETTINGS : 0;
    kinds |= kinds & (KIND(METRICS) | KIND(REPO_METRICS) | KIND(WORK_LOG)) ? KIND(POD) : 0;
    // Secrets are read only when a setting names one.
    kinds &= ~KIND(SECRET);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds_have(kinds, kind) && model_source(connection->model, kind)->state == SOURCE_UNASKED)
            model_report(connection->model, kind, SOURCE_LOADING, NULL);
    if (kinds == connection->needs)
        return;
    stop_reading(collector, connection->needs & ~kinds);
    connection->needs = kinds;
    connection_wake(connection);
}

void collector_show(Collector *collector, const GPtrArray *keys)
{
    details_show(collector->details, keys);
    managed_show(collector->managed, keys);
}

void collector_pause(Collector *collector, bool paused)
{
    collector->paused = paused;
    if (paused) {
        feeds_pause(collector->feeds, ~KINDS_NEVER_PAUSED);
        logs_pause(collector->logs);
    }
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

void collector_give_up(Collector *collector)
{
    Model *model = collector->connection->model;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (model_source(model, kind)->state == SOURCE_LOADING)
            model_report(model, kind, SOURCE_FAILED, "no answer in time");
}
