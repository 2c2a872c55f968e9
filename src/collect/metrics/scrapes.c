// Keeps a target for each pod, paces its scrapes, and sums up how they went.
#include "collect/metrics/scrapes.h"

#include "analysis/fleet/settings.h"
#include "collect/metrics/pace.h"
#include "decode/prometheus.h"
#include "model/claims.h"
#include "model/model.h"
#include "util/text.h"

constexpr int SCRAPE_SIZE_LIMIT = 256 * MIB;
// A command waits for scrapes that can be compared, but not for ever if apps keep moving.
constexpr int MOST_AWAITED_SCRAPES = 3;

typedef struct {
    Scrapes *scrapes;
    char *key, *uid;
    bool ready, answered, seen;
    Handle request;
    MetricsReader *reader;
    double asked_at, due_at;
    double good_at; // when its last good scrape was asked for
    Pace pace;
    double wanted_after; // its scrape is too old to compare with the others' if it was asked for before
    int awaited;         // scrapes since the source began to load
    size_t size;
    int failures;
    SourceState state;
    char *error;
} Target;

struct Scrapes {
    Connection *connection;
    Component component;
    Kind kind;
    GHashTable *targets; // by the pod's key
};

static void end_request(Target *target)
{
    connection_cancel(target->scrapes->connection, &target->request);
    metrics_reader_free(g_steal_pointer(&target->reader));
}

static void free_target(void *data)
{
    Target *target = data;
    end_request(target);
    g_free(target->key);
    g_free(target->uid);
    g_free(target->error);
    g_free(target);
}

Scrapes *scrapes_new(Connection *connection, Component component, Kind kind)
{
    Scrapes *scrapes = g_new(Scrapes, 1);
    *scrapes = (Scrapes){.connection = connection,
                         .component = component,
                         .kind = kind,
                         .targets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_target)};
    return scrapes;
}

void scrapes_free(Scrapes *scrapes)
{
    g_hash_table_unref(scrapes->targets);
    g_free(scrapes);
}

// `except` may be NULL.
static void want_newer_scrapes(const Scrapes *scrapes, const Target *except, double time)
{
    GHashTableIter targets;
    void *value;
    g_hash_table_iter_init(&targets, scrapes->targets);
    while (g_hash_table_iter_next(&targets, NULL, &value)) {
        Target *target = value;
        if (target != except)
            target->wanted_after = fmax(target->wanted_after, time);
    }
}

static bool is_claimed_elsewhere(Model *model, const Scrape *scrape, const char *app)
{
    EACH (const Scrape, other, model_list(model, KIND_METRICS))
        if (other != scrape && scrape_claims(other, app))
            return true;
    return false;
}

// Has the pod just let an app go or taken one over? One that was deleted or created does not count.
static bool shows_a_move(Model *model, const Scrape *scrape)
{
    EACH (const Claim, release, scrape->releases)
        if (release->since >= scrape->asked_at && model_get(model, KIND_APP, release->app))
            return true;
    EACH (const Claim, claim, scrape->claims)
        if (claim->since >= scrape->asked_at && is_claimed_elsewhere(model, scrape, claim->app))
            return true;
    return false;
}

static void keep_scrape(Target *target, Scrape *scrape, double now)
{
    const Scrapes *scrapes = target->scrapes;
    Model *model = scrapes->connection->model;
    scrape->pod_uid = arena_strdup(scrape->record.arena, target->uid);
    scrape->asked_at = target->asked_at;
    scrape->record.read_at = now;
    scrape_inherit(scrape, model_get(model, scrapes->kind, target->key));
    connection_put(scrapes->connection, scrapes->kind, scrape);
    model_remove(model, KIND_FAILED_SCRAPE, target->key);
    if (scrapes->kind == KIND_METRICS)
        want_newer_scrapes(scrapes, target,
                           shows_a_move(model, scrape) ? now : scrape->first_asked_at - ROUND_SECONDS);
    pace_after_scrape(&target->pace, now, now - target->asked_at,
                      (double)target->size * g_hash_table_size(scrapes->targets),
                      scrapes->connection->interval);
    target->due_at = target->pace.due_at;
    target->good_at = target->asked_at;
    target->failures = 0;
}

static void on_done(void *context, const Outcome *outcome)
{
    Target *target = context;
    Connection *connection = target->scrapes->connection;
    const double now = connection_now(connection);
    const char *error = outcome->error;
    Scrape *scrape = error ? NULL : metrics_reader_finish(target->reader, &error);
    if (scrape) {
        keep_scrape(target, scrape, now);
    } else {
        connection_put(connection, KIND_FAILED_SCRAPE, RECORD_NEW(Record, 0, NULL, target->key));
        target->due_at = now + backoff_seconds(++target->failures, outcome->retry_after);
    }
    target->answered = true;
    target->awaited++;
    target->state = scrape                                       ? SOURCE_OK
                    : state_of_failure(outcome) == SOURCE_DENIED ? SOURCE_DENIED
                                                                 : SOURCE_FAILED;
    g_free(target->error);
    target->error = g_strdup(error);
    end_request(target);
    connection_wake(connection);
}

static void on_data(void *context, const char *bytes, size_t size)
{
    Target *target = context;
    if ((target->size += size) > SCRAPE_SIZE_LIMIT)
        on_done(target, &(Outcome){.error = "the metrics are larger than 256 MiB", .kind = ERROR_OTHER});
    else if (!metrics_reader_feed(target->reader, bytes, size))
        on_done(target, &(Outcome){});
}

static void start_scrape(Target *target, const Pod *pod)
{
    Connection *connection = target->scrapes->connection;
    if (!pod->ip) {
        on_done(target, &(Outcome){.error = "the pod is not running", .kind = ERROR_OTHER});
        return;
    }
    g_autoptr(Arena) scratch = arena_new(256);
    const int port = setting_metrics_port(
        &(Lookup){.arena = scratch, .snapshot = connection_peek(connection), .container = &pod->container},
        pod->component);
    target->asked_at = connection_now(connection);
    target->size = 0;
    target->reader = metrics_reader_new(&pod->record);
    target->request = connection->backend->ops->scrape(
        connection->backend,
        &(PodPort){.namespace = pod->record.namespace, .name = pod->record.name, .ip = pod->ip, .port = port},
        (Sink){.data = on_data, .done = on_done, .context = target});
}

static Target *target_for(Scrapes *scrapes, const Pod *pod)
{
    Target *target = g_hash_table_lookup(scrapes->targets, pod->record.key);
    if (!target || !text_is(target->uid, pod->uid)) {
        target = g_new(Target, 1);
        *target = (Target){.scrapes = scrapes,
                           .key = g_strdup(pod->record.key),
                           .uid = g_strdup(pod->uid),
                           .ready = pod->ready};
        g_hash_table_replace(scrapes->targets, target->key, target);
    }
    if (target->ready != pod->ready)
        target->due_at = 0;
    target->ready = pod->ready;
    target->seen = true;
    return target;
}

static gboolean is_gone(void *key, void *value, void *)
{
    Target *target = value;
    if (!target->seen) {
        connection_remove(target->scrapes->connection, target->scrapes->kind, key);
        connection_remove(target->scrapes->connection, KIND_FAILED_SCRAPE, key);
    }
    const bool gone = !target->seen;
    target->seen = false;
    return gone;
}

// The source is as old as its oldest scrape.
static void confirm(const Scrapes *scrapes)
{
    Model *model = scrapes->connection->model;
    double oldest = NAN;
    EACH (const Scrape, scrape, model_list(model, scrapes->kind))
        oldest = fmin(oldest, scrape->asked_at);
    if (!isnan(oldest))
        model_confirm(model, scrapes->kind, oldest);
}

static bool is_outdated(const Target *target)
{
    return target->answered && !target->error && target->good_at < target->wanted_after;
}

static bool is_awaited(const Target *target)
{
    const Scrapes *scrapes = target->scrapes;
    return !target->answered ||
           (is_outdated(target) && target->awaited < MOST_AWAITED_SCRAPES &&
            model_source(scrapes->connection->model, scrapes->kind)->state == SOURCE_LOADING);
}

static double next_scrape_at(const Target *target)
{
    if (is_awaited(target))
        return 0;
    return is_outdated(target) ? fmin(target->due_at, target->pace.soonest_at) : target->due_at;
}

static void report(const Scrapes *scrapes, const Target *failing, int failing_count, bool waiting)
{
    Model *model = scrapes->connection->model;
    const Source *pods = model_source(model, KIND_POD);
    g_autoptr(Arena) scratch = arena_new(256);
    if (waiting && model_source(model, scrapes->kind)->state == SOURCE_LOADING)
        return;
    if (!model_has(model, KIND_POD))
        model_report(model, scrapes->kind, pods->state, pods->error);
    else if (!g_hash_table_size(scrapes->targets))
        model_report(model, scrapes->kind, SOURCE_ABSENT,
                     arena_printf(scratch, "there is no %s pod in namespace %s",
                                  scrapes->component == COMPONENT_CONTROLLER ? "controller" : "repo-server",
                                  model_namespace(model)));
    else if (failing)
        model_report(
            model, scrapes->kind, failing->state,
            arena_printf(scratch, "%s%s: %s", strchr(failing->key, '/') + 1,
                         failing_count > 1 ? arena_printf(scratch, " and %d more", failing_count - 1) : "",
                         failing->error));
    else if (!waiting)
        model_report(model, scrapes->kind, SOURCE_OK, NULL);
}

void scrapes_update(Scrapes *scrapes)
{
    Connection *connection = scrapes->connection;
    if (!connection_needs(connection, scrapes->kind) || !model_settled(connection->model, KIND(POD)))
        return;
    const Target *failing = NULL;
    int failing_count = 0;
    bool waiting = false;
    EACH (const Pod, pod, model_list(connection->model, KIND_POD)) {
        if (pod->component != scrapes->component || pod->terminating || !pod->record.namespace)
            continue;
        Target *target = target_for(scrapes, pod);
        if (!target->request && connection_due(connection, next_scrape_at(target)))
            start_scrape(target, pod);
        waiting |= is_awaited(target);
        failing_count += target->error != NULL;
        failing = !failing && target->error ? target : failing;
    }
    g_hash_table_foreach_remove(scrapes->targets, is_gone, NULL);
    confirm(scrapes);
    report(scrapes, failing, failing_count, waiting);
}

void scrapes_stop(Scrapes *scrapes, KindSet kinds)
{
    // No pod has been seen since the last update, so all count as gone.
    if (kinds_have(kinds, scrapes->kind))
        g_hash_table_foreach_remove(scrapes->targets, is_gone, NULL);
}

static void make_due(void *, void *value, void *)
{
    Target *target = value;
    target->due_at = 0;
    target->answered = target->error != NULL;
    target->awaited = 0;
}

void scrapes_reload(Scrapes *scrapes)
{
    g_hash_table_foreach(scrapes->targets, make_due, NULL);
    want_newer_scrapes(scrapes, NULL, connection_now(scrapes->connection));
    if (model_source(scrapes->connection->model, scrapes->kind)->state == SOURCE_OK)
        model_report(scrapes->connection->model, scrapes->kind, SOURCE_LOADING, NULL);
}
