// One row for each kind of follow-up; a round lists what is wanted, and reads what has changed.
#include "collect/follow_ups.h"

#include "collect/redis/digests.h"
#include "collect/redis/redis.h"
#include "collect/round.h"
#include "decode/cache.h"
#include "decode/clues.h"
#include "decode/objects.h"
#include "model/metrics.h"
#include "model/model.h"
#include "util/headroom.h"
#include "util/text.h"

constexpr int VPA_PODS_SECONDS = MINUTE;
constexpr int MOST_VPA_PODS = 100;
constexpr int MOST_TREES = 1000;
constexpr int ROLLOUT_SECONDS = 10;
// On a slow link a round takes one round trip for this many reads.
constexpr int REDIS_READS_AT_ONCE = 64;
constexpr int API_READS_AT_ONCE = 8;

static void list_failing_manifests(Round *round)
{
    Model *model = round->connection->model;
    GHashTable *failing = round->failing = arena_map(round->arena);
    EACH (const App, app, model_list(model, KIND_APP))
        if (app->comparison_error)
            g_hash_table_add(failing,
                             (char *)app_cache_name(round->arena, &app->record, model_namespace(model)));
    round->walk_key = g_hash_table_size(failing) ? "" : NULL;
}

// Every write renews the time to live.
static void visit_failing_manifests(Round *round, const CacheEntry *entry, const CacheEntry *)
{
    if (entry->family == FAMILY_MANIFESTS && entry->app && g_hash_table_contains(round->failing, entry->app))
        round_want(round, entry->record.key,
                   arena_printf(round->arena, "%.0f %.0f", entry->bytes, entry->expires_at / 10),
                   entry->record.key);
}

static void list_unreachable_clusters(Round *round)
{
    const char *stamp = arena_printf(round->arena, "%.0f", floor(round->started_at / MINUTE));
    EACH (const Scrape, scrape, model_list(round->connection->model, KIND_METRICS))
        EACH (const ClusterMetrics, cluster, scrape->clusters)
            if (cluster->connected == 0 || cluster->cache_age < 0)
                round_want(round, cluster->server, stamp, cluster->server);
}

static void list_cluster_values(Round *round)
{
    round->walk_key = "";
}

// Only an app with several entries for one revision needs these, to tell which is its own. So the walk looks
// for such an app first, and then starts again.
static void visit_cluster_values(Round *round, const CacheEntry *entry, const CacheEntry *previous)
{
    if (!round->has_rivals) {
        round->has_rivals = previous && cache_entries_are_rivals(previous, entry);
        round->walk_key = round->has_rivals ? "" : NULL;
        return;
    }
    const char *server = entry->family == FAMILY_CLUSTER ? cache_entry_server(round->arena, entry) : NULL;
    if (server)
        round_want(round, server, arena_printf(round->arena, "%.0f", floor(round->started_at / MINUTE)),
                   entry->record.key);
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
            round_want(round, app->record.key, text_or(app->revision, ""),
                       app_cache_name(round->arena, &app->record, model_namespace(model)));
    }
}

// A pod may begin to crash without any change in its app's status.
static void list_unhealthy_apps(Round *round)
{
    Model *model = round->connection->model;
    EACH (const App, app, model_list(model, KIND_APP)) {
        if (!app_has_culprit(app) || g_hash_table_size(round->wanted) >= MOST_TREES)
            continue;
        const double period = text_is(app->health, "Progressing") ? ROLLOUT_SECONDS : MINUTE;
        round_want(round, app->record.key,
                   arena_printf(round->arena, "%s %.0f", app->health, floor(round->started_at / period)),
                   app_cache_name(round->arena, &app->record, model_namespace(model)));
    }
}

static void list_deleted_apps(Round *round)
{
    Model *model = round->connection->model;
    EACH (const App, app, model_list(model, KIND_APP))
        if (app->deleting)
            round_want(round, app->record.key,
                       arena_printf(round->arena, "%.0f %.0f", app->reconciled_at,
                                    floor(round->started_at / MINUTE)),
                       app_cache_name(round->arena, &app->record, model_namespace(model)));
}

static void list_failing_repos(Round *round)
{
    const char *stamp = arena_printf(round->arena, "%.0f", floor(round->started_at / MINUTE));
    EACH (const App, app, model_list(round->connection->model, KIND_APP))
        if (app->repo && app_fails_to_render(app) && !g_hash_table_contains(round->wanted, app->repo))
            round_want(round, app->repo, stamp, app->repo);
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
        round_want(
            round, vpa->record.key, stamp,
            api_path(arena, api, vpa->target.namespace, arena_printf(arena, "%ss", kind), vpa->target.name));
    }
}

static void on_vpa_pods(void *context, const cJSON *list, const Outcome *outcome)
{
    const SourceState state = state_of_failure(outcome);
    if (outcome->error && !outcome->status)
        task_skip_the_rest(context);
    task_finish(context, list, state, state == SOURCE_ABSENT ? NULL : outcome->error);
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
     .visit = visit_failing_manifests,
     .decode = decode_cached_error},
    {.kind = KIND_CLUSTER_INFO,
     .prerequisites = KIND(METRICS),
     .record_size = sizeof(ClusterInfo),
     .list = list_unreachable_clusters,
     .family = FAMILY_CLUSTER,
     .decode = decode_cluster_info,
     .needs_whole = true},
    {.kind = KIND_CLUSTER_HASH,
     .prerequisites = KIND(REDIS) | KIND(CACHE_ENTRY),
     .record_size = sizeof(ClusterHash),
     .list = list_cluster_values,
     .visit = visit_cluster_values,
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
            round_fail(round, SOURCE_FAILED, follow_up->flaw);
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
            : redis_ask_value(connection, type->family, task->subject, task_take_value, task);
}

static void update(Round *round, Deadline deadline)
{
    Connection *connection = round->connection;
    const FollowUpType *type = round->type;
    const Source *redis = model_source(connection->model, KIND_REDIS);
    if (!connection_needs(connection, type->kind) || !model_settled(connection->model, type->prerequisites))
        return;
    // Each start walks all apps, and many rounds fall due together.
    if (!round->tasks && connection_due(connection, round->due_at)) {
        if (deadline_passed(deadline))
            connection_wake(connection);
        else
            start_round(round);
    }
    if (!round->tasks || !round_walk(round, deadline) || awaits_redis(round))
        return;
    const bool lacks_redis = !type->on_object && redis->state != SOURCE_OK;
    if (round->next < round->tasks->len && (lacks_redis || headroom_now().pressure)) {
        round_fail(round, lacks_redis ? redis->state : SOURCE_FAILED,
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
