// One row for each kind of follow-up; a round lists what is wanted, and reads what has changed.
#include "collect/follow_ups.h"

#include "collect/redis/digests.h"
#include "collect/redis/redis.h"
#include "decode/cache.h"
#include "decode/clues.h"
#include "decode/objects.h"
#include "model/metrics.h"
#include "model/model.h"
#include "util/headroom.h"
#include "util/text.h"

#include <hiredis.h>

enum { VPA_PODS_SECONDS = MINUTE, MOST_VPA_PODS = 100 };
// On a slow link a round takes one round trip for this many reads.
enum { REDIS_READS_AT_ONCE = 64, API_READS_AT_ONCE = 8 };

typedef struct Round Round;

typedef struct {
    Round *round;
    const char *key, *stamp;
    const char *subject; // what to ask Redis or the API server for
    Handle request;
} Task;

typedef struct {
    Kind kind;
    KindSet prerequisites;
    size_t record_size;
    void (*list)(Round *round);
    const Family *family; // of the Redis value
    void (*decode)(void *record, const cJSON *value);
    bool needs_whole;    // else a long Redis value is decoded piece by piece
    JsonDone *on_object; // instead, for what the API server has; its context is the Task
} FollowUpType;

struct Round {
    Connection *connection;
    const FollowUpType *type;
    Arena *arena;     // of this round
    GPtrArray *tasks; // NULL between rounds
    guint next, unanswered;
    GQueue digests;     // the answers that are not all decoded yet
    GHashTable *wanted; // the keys of the records that stay
    int failures;       // rounds in a row
    double started_at, due_at;
    SourceState state;
    const char *error;
};

// Keeps the record if its stamp is the same, else has it read again.
static void want(Round *round, const char *key, const char *stamp, const char *subject)
{
    const FollowUp *follow_up = model_get(round->connection->model, round->type->kind, key);
    g_hash_table_add(round->wanted, arena_strdup(round->arena, key));
    if (follow_up && text_is(follow_up->stamp, stamp))
        return;
    Task *task = ARENA_NEW(round->arena, Task, 1);
    *task = (Task){.round = round,
                   .key = arena_strdup(round->arena, key),
                   .stamp = arena_strdup(round->arena, stamp),
                   .subject = arena_strdup(round->arena, subject)};
    g_ptr_array_add(round->tasks, task);
}

static void note_failure(Round *round, SourceState state, const char *error)
{
    round->state = state;
    round->error = arena_strdup(round->arena, error);
}

static FollowUp *new_follow_up(const Task *task, bool found)
{
    FollowUp *follow_up = record_new(task->round->type->record_size, 256, NULL, task->key);
    // What is not there yet is looked for again.
    follow_up->stamp = found ? arena_strdup(follow_up->record.arena, task->stamp) : NULL;
    return follow_up;
}

static void close_task(Task *task, FollowUp *follow_up)
{
    Round *round = task->round;
    task->request = 0;
    round->unanswered--;
    connection_wake(round->connection);
    if (follow_up)
        connection_put(round->connection, round->type->kind, follow_up);
}

static void finish_task(Task *task, const cJSON *value, SourceState state, const char *error)
{
    FollowUp *follow_up = error ? NULL : new_follow_up(task, value);
    if (error)
        note_failure(task->round, state, error);
    else
        task->round->type->decode(follow_up, value);
    close_task(task, follow_up);
}

// A value with a flaw is not used in part, and not fetched again until its stamp changes.
static void on_digested(void *context, Record *record, const char *flaw)
{
    Task *task = context;
    FollowUp *follow_up = (FollowUp *)record;
    if (flaw) {
        record_free(record);
        follow_up = new_follow_up(task, true);
        follow_up->flaw = arena_printf(follow_up->record.arena, "%s: %s",
                                       text_keep(task->round->arena, task->subject), flaw);
        task->round->type->decode(follow_up, NULL);
    }
    close_task(task, follow_up);
}

// When no answer has come at all, each of the other tasks would wait as long in vain.
static void skip_the_rest(const Task *task)
{
    task->round->next = task->round->tasks->len;
}

static void on_value(void *context, const redisReply *reply, const Outcome *outcome)
{
    Task *task = context;
    Round *round = task->round;
    const redisReply *found = redis_found(reply, outcome);
    if (!reply)
        skip_the_rest(task);
    if (!found) {
        finish_task(task, NULL, SOURCE_FAILED, outcome->error);
        return;
    }
    task->request = 0;
    digests_add(&round->digests,
                (Digest){.decode = round->type->decode,
                         .needs_whole = round->type->needs_whole,
                         .record = &new_follow_up(task, true)->record,
                         .done = on_digested,
                         .context = task},
                found->str, found->len);
    connection_wake(round->connection);
}

static void list_failing_manifests(Round *round)
{
    Model *model = round->connection->model;
    GHashTable *failing = arena_map(round->arena);
    EACH (const App, app, model_list(model, KIND_APP))
        if (app->comparison_error)
            g_hash_table_add(failing,
                             (char *)app_cache_name(round->arena, &app->record, model_namespace(model)));
    if (!g_hash_table_size(failing))
        return;
    // Every write renews the time to live.
    EACH (const CacheEntry, entry, model_list(model, KIND_CACHE_ENTRY))
        if (entry->family == FAMILY_MANIFESTS && entry->app && g_hash_table_contains(failing, entry->app))
            want(round, entry->record.key,
                 arena_printf(round->arena, "%.0f %.0f", entry->bytes, entry->expires_at / 10),
                 entry->record.key);
}

static void list_unreachable_clusters(Round *round)
{
    const char *stamp = arena_printf(round->arena, "%.0f", floor(round->started_at / MINUTE));
    EACH (const Scrape, scrape, model_list(round->connection->model, KIND_METRICS))
        EACH (const ClusterMetrics, cluster, scrape->clusters)
            if (cluster->connected == 0 || cluster->cache_age < 0)
                want(round, cluster->server, stamp, cluster->server);
}

// Only an app with several entries for one revision needs these, to tell which is its own.
static void list_cluster_values(Round *round)
{
    const GPtrArray *entries = model_list(round->connection->model, KIND_CACHE_ENTRY);
    bool rivals = false;
    for (guint i = 1; i < entries->len && !rivals; i++)
        rivals = cache_entries_are_rivals(entries->pdata[i - 1], entries->pdata[i]);
    const char *stamp = arena_printf(round->arena, "%.0f", floor(round->started_at / MINUTE));
    for (guint i = 0; rivals && i < entries->len; i++) {
        const CacheEntry *entry = entries->pdata[i];
        const char *server = entry->family == FAMILY_CLUSTER ? cache_entry_server(round->arena, entry) : NULL;
        if (server)
            want(round, server, stamp, entry->record.key);
    }
}

static void list_autoscaled_apps(Round *round)
{
    Model *model = round->connection->model;
    GHashTable *scaled = arena_map(round->arena);
    EACH (const Hpa, hpa, model_list(model, KIND_HPA))
        g_hash_table_add(scaled, (char *)hpa->target.name);
    EACH (const App, app, model_list(model, KIND_APP)) {
        bool candidate = app->has_autoscaler;
        for (const ResourceRef *workload = app->workloads; workload; workload = workload->next)
            candidate |= g_hash_table_contains(scaled, workload->name);
        if (candidate)
            want(round, app->record.key, text_or(app->revision, ""),
                 app_cache_name(round->arena, &app->record, model_namespace(model)));
    }
}

// A pod may begin to crash without any change in its app's status.
static void list_unhealthy_apps(Round *round)
{
    enum { MOST_TREES = 1000, ROLLOUT_SECONDS = 10 };
    Model *model = round->connection->model;
    EACH (const App, app, model_list(model, KIND_APP)) {
        if (!app_has_culprit(app) || g_hash_table_size(round->wanted) >= MOST_TREES)
            continue;
        const double period = text_is(app->health, "Progressing") ? ROLLOUT_SECONDS : MINUTE;
        want(round, app->record.key,
             arena_printf(round->arena, "%s %.0f", app->health, floor(round->started_at / period)),
             app_cache_name(round->arena, &app->record, model_namespace(model)));
    }
}

static void list_deleted_apps(Round *round)
{
    Model *model = round->connection->model;
    EACH (const App, app, model_list(model, KIND_APP))
        if (app->deleting)
            want(round, app->record.key,
                 arena_printf(round->arena, "%.0f %.0f", app->reconciled_at,
                              floor(round->started_at / MINUTE)),
                 app_cache_name(round->arena, &app->record, model_namespace(model)));
}

static void list_failing_repos(Round *round)
{
    const char *stamp = arena_printf(round->arena, "%.0f", floor(round->started_at / MINUTE));
    EACH (const App, app, model_list(round->connection->model, KIND_APP))
        if (app->repo && app_fails_to_render(app) && !g_hash_table_contains(round->wanted, app->repo))
            want(round, app->repo, stamp, app->repo);
}

static void list_vpa_targets(Round *round)
{
    Arena *arena = round->arena;
    const char *stamp = arena_printf(arena, "%.0f", floor(round->started_at / VPA_PODS_SECONDS));
    EACH (const Vpa, vpa, model_list(round->connection->model, KIND_VPA)) {
        const char *version = strrchr(vpa->target_api_version, '/');
        const char *api = version
                              ? arena_printf(arena, "/apis/%s/%s", text_url_escape(arena, vpa->target.group),
                                             text_url_escape(arena, version + 1))
                              : CORE_API;
        g_autofree char *kind = g_ascii_strdown(vpa->target.kind, -1);
        want(round, vpa->record.key, stamp,
             api_path(arena, api, vpa->target.namespace, arena_printf(arena, "%ss", kind), vpa->target.name));
    }
}

static void on_vpa_pods(void *context, const cJSON *list, const Outcome *outcome)
{
    const SourceState state = state_of_failure(outcome);
    if (outcome->error && !outcome->status)
        skip_the_rest(context);
    finish_task(context, list, state, state == SOURCE_ABSENT ? NULL : outcome->error);
}

// A VPA changes pods and never the template, so the real requests are the pods'.
static void on_vpa_target(void *context, const cJSON *target, const Outcome *outcome)
{
    Task *task = context;
    Arena *arena = task->round->arena;
    const char *selector = decode_selector(arena, json_at(target, "spec.selector"));
    const char *namespace = json_text(target, "metadata.namespace");
    if (!*selector || !namespace) {
        on_vpa_pods(task, NULL, outcome);
        return;
    }
    const char *path = arena_printf(arena, "%s?labelSelector=%s&limit=%d",
                                    api_path(arena, CORE_API, namespace, "pods", NULL),
                                    text_url_escape(arena, selector), MOST_VPA_PODS);
    task->request = connection_json(task->round->connection, &(ApiRequest){.method = HTTP_GET, .path = path},
                                    on_vpa_pods, task);
}

static const FollowUpType TYPES[] = {
    {.kind = KIND_CACHED_ERROR,
     .prerequisites = KIND(REDIS) | KIND(CACHE_ENTRY) | KINDS_APPS,
     .record_size = sizeof(CachedError),
     .list = list_failing_manifests,
     .decode = decode_cached_error},
    {.kind = KIND_CLUSTER_INFO,
     .prerequisites = KIND(REDIS) | KIND(METRICS),
     .record_size = sizeof(ClusterInfo),
     .list = list_unreachable_clusters,
     .family = FAMILY_CLUSTER,
     .decode = decode_cluster_info,
     .needs_whole = true},
    {.kind = KIND_CLUSTER_HASH,
     .prerequisites = KIND(REDIS) | KIND(CACHE_ENTRY),
     .record_size = sizeof(ClusterHash),
     .list = list_cluster_values,
     .decode = decode_cluster_hash,
     .needs_whole = true},
    {.kind = KIND_REPLICA_AUDIT,
     .prerequisites = KIND(REDIS) | KIND(HPA) | KINDS_APPS,
     .record_size = sizeof(ReplicaAudit),
     .list = list_autoscaled_apps,
     .family = FAMILY_RESOURCES,
     .decode = decode_replica_audit},
    {.kind = KIND_CULPRIT,
     .prerequisites = KINDS_APPS,
     .record_size = sizeof(Culprit),
     .list = list_unhealthy_apps,
     .family = FAMILY_TREE,
     .decode = decode_culprit},
    {.kind = KIND_FINALIZER,
     .prerequisites = KINDS_APPS,
     .record_size = sizeof(Culprit),
     .list = list_deleted_apps,
     .family = FAMILY_RESOURCES,
     .decode = decode_finalizer},
    {.kind = KIND_GIT_REFS,
     .prerequisites = KINDS_APPS,
     .record_size = sizeof(GitRefs),
     .list = list_failing_repos,
     .family = FAMILY_GIT_REFS,
     .decode = decode_git_refs},
    {.kind = KIND_VPA_PODS,
     .prerequisites = KIND(VPA),
     .record_size = sizeof(VpaPods),
     .list = list_vpa_targets,
     .decode = decode_vpa_pods,
     .on_object = on_vpa_target},
};

struct FollowUps {
    Round rounds[G_N_ELEMENTS(TYPES)];
};

FollowUps *follow_ups_new(Connection *connection)
{
    FollowUps *follow_ups = g_new(FollowUps, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        follow_ups->rounds[i] = (Round){.connection = connection, .type = &TYPES[i], .arena = arena_new(KIB)};
    return follow_ups;
}

void follow_ups_free(FollowUps *follow_ups)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
        digests_drop(&follow_ups->rounds[i].digests);
        arena_free(follow_ups->rounds[i].arena);
    }
    g_free(follow_ups);
}

KindSet follow_ups_prerequisites(KindSet kinds)
{
    KindSet prerequisites = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        prerequisites |= kinds_have(kinds, TYPES[i].kind) ? TYPES[i].prerequisites : 0;
    return prerequisites;
}

static bool awaits_redis(const Round *round)
{
    return round->tasks && round->tasks->len && !round->type->on_object &&
           model_source(round->connection->model, KIND_REDIS)->state <= SOURCE_LOADING;
}

bool follow_ups_await_redis(const FollowUps *follow_ups)
{
    bool any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        any |= awaits_redis(&follow_ups->rounds[i]);
    return any;
}

static void start_round(Round *round)
{
    arena_reset(round->arena);
    *round = (Round){.connection = round->connection,
                     .type = round->type,
                     .arena = round->arena,
                     .tasks = arena_list(round->arena),
                     .wanted = arena_map(round->arena),
                     .failures = round->failures,
                     .started_at = connection_now(round->connection),
                     .state = SOURCE_OK};
    round->type->list(round);
}

static bool is_unwanted(const Record *record, const void *context)
{
    const Round *round = context;
    return !g_hash_table_contains(round->wanted, record->key);
}

static void finish_round(Round *round)
{
    Connection *connection = round->connection;
    const double now = connection_now(connection);
    model_sweep(connection->model, round->type->kind, is_unwanted, round);
    round->failures = round->state == SOURCE_FAILED ? round->failures + 1 : 0;
    if (!round->error)
        model_confirm(connection->model, round->type->kind, now);
    EACH (const FollowUp, follow_up, model_list(connection->model, round->type->kind))
        if (follow_up->flaw && !round->error)
            note_failure(round, SOURCE_FAILED, follow_up->flaw);
    model_report(connection->model, round->type->kind, round->state, round->error);
    round->tasks = NULL;
    round->due_at =
        now + fmax(2 * connection->interval, rest_seconds(now - round->started_at, round->failures));
    connection_due(connection, round->due_at);
}

static void start_task(Task *task)
{
    Connection *connection = task->round->connection;
    const FollowUpType *type = task->round->type;
    task->round->unanswered++;
    task->request =
        type->on_object
            ? connection_json(connection, &(ApiRequest){.method = HTTP_GET, .path = task->subject},
                              type->on_object, task)
            : redis_ask_value(connection, type->family, task->subject, on_value, task);
}

static void update(Round *round, Deadline deadline)
{
    Connection *connection = round->connection;
    const FollowUpType *type = round->type;
    const Source *redis = model_source(connection->model, KIND_REDIS);
    if (!connection_needs(connection, type->kind) || !model_settled(connection->model, type->prerequisites))
        return;
    if (!round->tasks && connection_due(connection, round->due_at))
        start_round(round);
    if (!round->tasks || awaits_redis(round))
        return;
    const bool lacks_redis = !type->on_object && redis->state != SOURCE_OK;
    if (round->next < round->tasks->len && (lacks_redis || headroom_now().pressure)) {
        note_failure(round, lacks_redis ? redis->state : SOURCE_FAILED,
                     lacks_redis ? redis->error
                                 : "not read, to spare the memory of the container that argotop runs in");
        round->next = round->tasks->len;
    }
    digests_work(&round->digests, deadline);
    if (round->digests.length)
        connection_wake(connection);
    const guint at_once = type->on_object ? API_READS_AT_ONCE : REDIS_READS_AT_ONCE;
    while (round->next < round->tasks->len && round->unanswered < at_once)
        start_task(round->tasks->pdata[round->next++]);
    if (!round->unanswered)
        finish_round(round);
}

void follow_ups_update(FollowUps *follow_ups)
{
    const Deadline deadline = deadline_of_slice();
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        update(&follow_ups->rounds[i], deadline);
}

void follow_ups_stop(FollowUps *follow_ups, KindSet kinds)
{
    for (Round *round = follow_ups->rounds; round < follow_ups->rounds + G_N_ELEMENTS(TYPES); round++) {
        if (!kinds_have(kinds, round->type->kind))
            continue;
        if (round->tasks)
            EACH (Task, task, round->tasks)
                connection_cancel(round->connection, &task->request);
        digests_drop(&round->digests);
        round->tasks = NULL;
        round->due_at = 0;
    }
}

void follow_ups_reload(FollowUps *follow_ups)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        follow_ups->rounds[i].due_at = 0;
}
