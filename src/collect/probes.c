#include "collect/probes.h"

#include "collect/redis.h"
#include "decode/cache.h"
#include "decode/objects.h"
#include "model/metrics.h"
#include "util/headroom.h"
#include "util/text.h"

#include <hiredis.h>

enum { VPA_PODS_SECONDS = MINUTE, MOST_VPA_PODS = 100 };

typedef struct Prober Prober;

typedef struct {
    const char *key, *stamp;
    const char *subject; // what to ask Redis or the API server for
} Task;

typedef struct {
    Kind kind;
    KindSet prerequisites;
    size_t record_size;
    void (*list)(Prober *prober);
    const Family *family; // of the Redis value
    void (*decode)(void *record, const cJSON *value);
    JsonDone *on_object;                  // instead, for what the API server has
    void (*finish)(const Prober *prober); // of a round; may be NULL
} ProbeType;

struct Prober {
    Connection *connection;
    const ProbeType *type;
    Arena *arena;     // of this round
    GPtrArray *tasks; // NULL between rounds
    guint next;
    uint32_t round;
    int failures; // rounds in a row
    Handle request;
    double started_at, due_at;
    SourceState state;
    const char *error;
};

// Keeps the record if its stamp is the same, else has it read again.
static void want(Prober *prober, const char *key, const char *stamp, const char *subject)
{
    Probe *probe = store_get(prober->connection->model->stores[prober->type->kind], key);
    if (probe)
        probe->record.mark = prober->round;
    if (probe && text_is(probe->stamp, stamp))
        return;
    Task *task = ARENA_NEW(prober->arena, Task, 1);
    *task = (Task){arena_strdup(prober->arena, key), arena_strdup(prober->arena, stamp),
                   arena_strdup(prober->arena, subject)};
    g_ptr_array_add(prober->tasks, task);
}

static void note_failure(Prober *prober, SourceState state, const char *error)
{
    prober->state = state;
    prober->error = arena_strdup(prober->arena, error);
}

// `flaw` says why a value that is there cannot be used. It is not fetched again until its stamp changes.
static void finish_task(Prober *prober, const cJSON *value, const char *flaw, SourceState state,
                        const char *error)
{
    const Task *task = prober->tasks->pdata[prober->next++];
    prober->request = 0;
    connection_wake(prober->connection);
    if (error) {
        note_failure(prober, state, error);
        return;
    }
    Probe *probe = record_new(prober->type->record_size, 256, NULL, task->key);
    probe->record.mark = prober->round;
    // What is not there yet is looked for again.
    probe->stamp = value || flaw ? arena_strdup(probe->record.arena, task->stamp) : NULL;
    probe->flaw =
        flaw ? arena_printf(probe->record.arena, "%s: %s", text_keep(prober->arena, task->subject), flaw)
             : NULL;
    prober->type->decode(probe, value);
    model_put(prober->connection->model, prober->type->kind, probe);
}

static void on_value(void *context, const redisReply *reply, const char *error)
{
    Document *document = RECORD_NEW(Document, 0, NULL, "");
    const redisReply *value = redis_value(document, reply, error);
    if (value)
        decode_cache_value(document, value->str, value->len, headroom_now().spare);
    finish_task(context, document->json, document->missing ? NULL : document->error, SOURCE_FAILED,
                redis_error(reply, error));
    record_free(document);
}

static void list_failing_manifests(Prober *prober)
{
    const Model *model = prober->connection->model;
    GHashTable *failing = arena_map(prober->arena);
    EACH (const App, app, model_list(model, KIND_APP))
        if (app->comparison_error)
            g_hash_table_add(failing, (char *)app_cache_name(prober->arena, &app->record, model->namespace));
    if (!g_hash_table_size(failing))
        return;
    // Every write renews the time to live.
    EACH (const CacheEntry, entry, model_list(model, KIND_CACHE_ENTRY))
        if (entry->family == FAMILY_MANIFESTS && entry->app && g_hash_table_contains(failing, entry->app))
            want(prober, entry->record.key,
                 arena_printf(prober->arena, "%.0f %.0f", entry->bytes, entry->expires_at / 10),
                 entry->record.key);
}

static void flag_entries(const Prober *prober)
{
    const Model *model = prober->connection->model;
    EACH (const CachedError, error, model_list(model, KIND_CACHED_ERROR)) {
        CacheEntry *entry = store_get(model->stores[KIND_CACHE_ENTRY], error->probe.record.key);
        if (entry)
            entry->holds_error = error->message && error->probe.record.mark == prober->round;
    }
}

static void list_unreachable_clusters(Prober *prober)
{
    const char *stamp = arena_printf(prober->arena, "%.0f", floor(prober->started_at / MINUTE));
    EACH (const Scrape, scrape, model_list(prober->connection->model, KIND_METRICS))
        EACH (const ClusterMetrics, cluster, scrape->clusters)
            if (cluster->connected == 0 || cluster->cache_age < 0)
                want(prober, cluster->server, stamp, cluster->server);
}

// Only an app with several entries for one revision needs these, to tell which is its own.
static void list_cluster_values(Prober *prober)
{
    const GPtrArray *entries = model_list(prober->connection->model, KIND_CACHE_ENTRY);
    bool rivals = false;
    for (guint i = 1; i < entries->len && !rivals; i++)
        rivals = cache_entries_are_rivals(entries->pdata[i - 1], entries->pdata[i]);
    const char *stamp = arena_printf(prober->arena, "%.0f", floor(prober->started_at / MINUTE));
    for (guint i = 0; rivals && i < entries->len; i++) {
        const CacheEntry *entry = entries->pdata[i];
        const char *server =
            entry->family == FAMILY_CLUSTER ? cache_entry_server(prober->arena, entry) : NULL;
        if (server)
            want(prober, server, stamp, entry->record.key);
    }
}

static void list_autoscaled_apps(Prober *prober)
{
    const Model *model = prober->connection->model;
    GHashTable *scaled = arena_map(prober->arena);
    EACH (const Hpa, hpa, model_list(model, KIND_HPA))
        g_hash_table_add(scaled, (char *)hpa->target.name);
    EACH (const App, app, model_list(model, KIND_APP)) {
        bool candidate = app->has_autoscaler;
        for (const ResourceRef *workload = app->workloads; workload; workload = workload->next)
            candidate |= g_hash_table_contains(scaled, workload->name);
        if (candidate)
            want(prober, app->record.key, text_or(app->revision, ""),
                 app_cache_name(prober->arena, &app->record, model->namespace));
    }
}

static void list_vpa_targets(Prober *prober)
{
    Arena *arena = prober->arena;
    const char *stamp = arena_printf(arena, "%.0f", floor(prober->started_at / VPA_PODS_SECONDS));
    EACH (const Vpa, vpa, model_list(prober->connection->model, KIND_VPA)) {
        const char *version = strrchr(vpa->target_api_version, '/');
        const char *api = version
                              ? arena_printf(arena, "/apis/%s/%s", text_url_escape(arena, vpa->target.group),
                                             text_url_escape(arena, version + 1))
                              : CORE_API;
        g_autofree char *kind = g_ascii_strdown(vpa->target.kind, -1);
        want(prober, vpa->record.key, stamp,
             api_path(arena, api, vpa->target.namespace, arena_printf(arena, "%ss", kind), vpa->target.name));
    }
}

static void on_vpa_pods(void *context, const cJSON *list, const Outcome *outcome)
{
    const SourceState state = state_of_failure(outcome);
    finish_task(context, list, NULL, state, state == SOURCE_ABSENT ? NULL : outcome->error);
}

// A VPA changes pods and never the template, so the real requests are the pods'.
static void on_vpa_target(void *context, const cJSON *target, const Outcome *outcome)
{
    Prober *prober = context;
    Arena *arena = prober->arena;
    const char *selector = decode_selector(arena, json_at(target, "spec.selector"));
    const char *namespace = json_text(target, "metadata.namespace");
    if (!*selector || !namespace) {
        on_vpa_pods(prober, NULL, outcome);
        return;
    }
    const char *path = arena_printf(arena, "%s?labelSelector=%s&limit=%d",
                                    api_path(arena, CORE_API, namespace, "pods", NULL),
                                    text_url_escape(arena, selector), MOST_VPA_PODS);
    prober->request = connection_json(prober->connection, &(ApiRequest){HTTP_GET, path}, on_vpa_pods, prober);
}

static const ProbeType TYPES[] = {
    {KIND_CACHED_ERROR, KIND(REDIS) | KIND(CACHE_ENTRY) | KINDS_APPS, sizeof(CachedError),
     list_failing_manifests, NULL, decode_cached_error, .finish = flag_entries},
    {KIND_CLUSTER_INFO, KIND(REDIS) | KIND(METRICS), sizeof(ClusterInfo), list_unreachable_clusters,
     FAMILY_CLUSTER, decode_cluster_info},
    {KIND_CLUSTER_HASH, KIND(REDIS) | KIND(CACHE_ENTRY), sizeof(ClusterHash), list_cluster_values, NULL,
     decode_cluster_hash},
    {KIND_REPLICA_AUDIT, KIND(REDIS) | KIND(HPA) | KINDS_APPS, sizeof(ReplicaAudit), list_autoscaled_apps,
     FAMILY_RESOURCES, decode_replica_audit},
    {KIND_VPA_PODS, KIND(VPA), sizeof(VpaPods), list_vpa_targets, NULL, decode_vpa_pods, on_vpa_target},
};

struct Probes {
    Prober probers[G_N_ELEMENTS(TYPES)];
};

Probes *probes_new(Connection *connection)
{
    Probes *probes = g_new(Probes, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        probes->probers[i] = (Prober){connection, &TYPES[i], arena_new(KIB)};
    return probes;
}

void probes_free(Probes *probes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        arena_free(probes->probers[i].arena);
    g_free(probes);
}

KindSet probes_prerequisites(KindSet kinds)
{
    KindSet prerequisites = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        prerequisites |= kinds_have(kinds, TYPES[i].kind) ? TYPES[i].prerequisites : 0;
    return prerequisites;
}

static void start_round(Prober *prober)
{
    arena_reset(prober->arena);
    *prober = (Prober){prober->connection,
                       prober->type,
                       prober->arena,
                       arena_list(prober->arena),
                       .round = prober->round + 1,
                       .failures = prober->failures,
                       .started_at = connection_now(prober->connection),
                       .state = SOURCE_OK};
    prober->type->list(prober);
}

static void finish_round(Prober *prober)
{
    Connection *connection = prober->connection;
    const double now = connection_now(connection);
    if (prober->type->finish)
        prober->type->finish(prober);
    model_sweep(connection->model, prober->type->kind, 0, prober->round - 1);
    prober->failures = prober->state == SOURCE_FAILED ? prober->failures + 1 : 0;
    if (!prober->error)
        model_confirm(connection->model, prober->type->kind, now);
    EACH (const Probe, probe, model_list(connection->model, prober->type->kind))
        if (probe->flaw && !prober->error)
            note_failure(prober, SOURCE_FAILED, probe->flaw);
    model_report(connection->model, prober->type->kind, prober->state, prober->error);
    prober->tasks = NULL;
    prober->due_at =
        now + fmax(2 * connection->interval, rest_seconds(now - prober->started_at, prober->failures));
    connection_due(connection, prober->due_at);
}

static void update(Prober *prober)
{
    Connection *connection = prober->connection;
    const ProbeType *type = prober->type;
    const Source *redis = &connection->model->sources[KIND_REDIS];
    if (!connection_needs(connection, type->kind) || prober->request ||
        !model_settled(connection->model, type->prerequisites))
        return;
    if (!prober->tasks && connection_due(connection, prober->due_at))
        start_round(prober);
    if (!prober->tasks)
        return;
    const bool lacks_redis = !type->on_object && redis->state != SOURCE_OK;
    if (prober->next < prober->tasks->len && (lacks_redis || headroom_now().pressure)) {
        note_failure(prober, lacks_redis ? redis->state : SOURCE_FAILED,
                     lacks_redis ? redis->error
                                 : "not read, to spare the memory of the container that argotop runs in");
        prober->next = prober->tasks->len;
    }
    const Task *task = prober->next < prober->tasks->len ? prober->tasks->pdata[prober->next] : NULL;
    if (!task)
        finish_round(prober);
    else if (type->on_object)
        prober->request =
            connection_json(connection, &(ApiRequest){HTTP_GET, task->subject}, type->on_object, prober);
    else
        prober->request = redis_ask_value(connection, type->family, task->subject, on_value, prober);
}

void probes_update(Probes *probes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        update(&probes->probers[i]);
}

void probes_reload(Probes *probes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        probes->probers[i].due_at = 0;
}
