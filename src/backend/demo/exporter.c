// The /metrics of the simulated controllers and repo-servers.
#include "backend/demo/reconcile.h"
#include "backend/demo/reply.h"
#include "backend/demo/shards.h"
#include "util/text.h"

typedef struct {
    Reply reply;
    const SimPod *pod;
    double started_at; // of the process that was asked
    guint cluster, app;
} MetricsReply;

static const char *const BOUNDS[DURATION_BUCKETS] = {"1e-08",
                                                     "1e-07",
                                                     "1e-06",
                                                     "9.999999999999999e-06",
                                                     "9.999999999999999e-05",
                                                     "0.001",
                                                     "0.01",
                                                     "0.1",
                                                     "1",
                                                     "10",
                                                     "100",
                                                     "1000",
                                                     "+Inf"};

static void write_durations(Emitter *out, const char *metric, const char *labels, const Durations *durations)
{
    int64_t count = 0;
    for (int i = 0; i < DURATION_BUCKETS; i++)
        emit(out, "workqueue_%s_duration_seconds_bucket{%s,le='%s'} %" G_GINT64_FORMAT "\n", metric, labels,
             BOUNDS[i], count += (int64_t)durations->buckets[i]);
    emit(out,
         "workqueue_%s_duration_seconds_sum{%s} %.6f\n"
         "workqueue_%s_duration_seconds_count{%s} %" G_GINT64_FORMAT "\n",
         metric, labels, durations->sum, metric, labels, count);
}

static void write_queue(Emitter *out, const char *name, const WorkQueue *queue, double now)
{
    const char *labels = arena_printf(out->arena, "controller=\"%s\",name=\"%s\"", name, name);
    double unfinished = 0, longest = 0;
    for (const GList *link = queue->running.head; link; link = link->next) {
        const double seconds = now - ((const WorkItem *)link->data)->started_at;
        unfinished += seconds;
        longest = fmax(longest, seconds);
    }
    emit(out,
         "workqueue_depth{%s,priority=''} %u\nworkqueue_adds_total{%s} %.0f\nworkqueue_retries_total{%s} 0\n"
         "workqueue_unfinished_work_seconds{%s} %.3f\nworkqueue_longest_running_processor_seconds{%s} %.3f\n",
         labels, queue->waiting.length, labels, queue->adds, labels, labels, unfinished, labels, longest);
    write_durations(out, "queue", labels, &queue->wait);
    write_durations(out, "work", labels, &queue->work);
}

static void write_events(Emitter *out, const SimCluster *cluster, const char *group, const char *kind,
                         double count)
{
    if (count >= 1)
        emit(out, "argocd_cluster_events_total{group='%s',kind='%s',server='%s'} %" G_GINT64_FORMAT "\n",
             group, kind, cluster->server, (int64_t)count);
}

// The series of its work stay when a controller loses a cluster.
static void write_cluster(Emitter *out, const SimCluster *cluster, const KnownCluster *known, double now)
{
    const char *server = cluster->server;
    const double age = now - known->owned_since;
    if (known->reconciles > 0)
        emit(out,
             "argocd_app_reconcile_sum{dest_server='%s',namespace='" HOME_NAMESPACE "'} %.3f\n"
             "argocd_app_reconcile_count{dest_server='%s',namespace='" HOME_NAMESPACE "'} %.0f\n",
             server, known->reconcile_seconds, server, known->reconciles);
    if (!known->owned || !cluster->apps->len)
        return;
    emit(out,
         "argocd_cluster_info{k8s_version='" KUBERNETES_VERSION "',name='%s',server='%s'} 1\n"
         "argocd_cluster_connection_status{k8s_version='" KUBERNETES_VERSION "',server='%s'} 1\n"
         "argocd_cluster_api_resource_objects{server='%s'} %d\n"
         "argocd_cluster_cache_age_seconds{server='%s'} %d\n",
         cluster->name, server, server, server, cluster->resources, server, (int)age % (12 * HOUR));
    write_events(out, cluster, "", "Pod", age * cluster->resources / 1500);
    write_events(out, cluster, "apps", "ReplicaSet", age * cluster->apps->len / 200);
    write_events(out, cluster, "external-secrets.io", "ExternalSecret", known->storm_events);
}

// Most of a scrape is these lines, and appending is several times quicker than formatting.
static void write_app(Emitter *out, const SimApp *app)
{
    const char *const labels[][2] = {
        {"argocd_app_info{autosync_enabled=\"", app->automated ? "true" : "false"},
        {"\",dest_namespace=\"", app->service->namespace},
        {"\",dest_server=\"", app->cluster->server},
        {"\",health_status=\"", inventory_health_status(app)},
        {"\",name=\"", app->object.name},
        {"\",namespace=\"", app->object.namespace},
        {"\",operation=\"", inventory_is_operating(app) ? "sync" : ""},
        {"\",project=\"", app->service->team},
        {"\",repo=\"", app->service->repo},
        {"\",sync_status=\"", inventory_sync_status(app)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        g_string_append(g_string_append(out->text, labels[i][0]), labels[i][1]);
    g_string_append(out->text, "\"} 1\n");
}

// A process does a little even while it has no work.
static void write_cpu(Emitter *out, const SimPod *pod, double busy_seconds)
{
    emit(out, "process_cpu_seconds_total %.2f\n",
         0.02 * (pod->object.world->now - pod->started_at) + busy_seconds);
}

static void write_process(Emitter *out, const SimPod *pod, double memory, double requests, double failures)
{
    const char *name = pod->owner->object.name;
    emit(out, "argocd_redis_request_total{failed='false',initiator='%s'} %.0f\n", name, requests);
    if (failures > 0)
        emit(out, "argocd_redis_request_total{failed='true',initiator='%s'} %.0f\n", name, failures);
    emit(out, "process_resident_memory_bytes %.0f\nprocess_start_time_seconds %.2f\n", memory,
         pod->started_at);
}

static void write_controller(Emitter *out, const SimController *controller)
{
    // Nothing in the demo goes through these.
    static const char *const QUIET[] = {"project_reconciliation_queue", "app_hydration_queue",
                                        "manifest_hydration_queue"};
    const World *world = controller->pod->object.world;
    double memory = 240.0 * MIB;
    EACH (const SimCluster, cluster, world->clusters) {
        write_cluster(out, cluster, shards_known_cluster(controller, cluster), world->now);
        memory += shards_known_cluster(controller, cluster)->owned ? cluster->resources * 8.0 * KIB : 0;
    }
    write_queue(out, "app_reconciliation_queue", &controller->queues[QUEUE_REFRESH], world->now);
    write_queue(out, "app_operation_processing_queue", &controller->queues[QUEUE_OPERATION], world->now);
    for (size_t i = 0; i < G_N_ELEMENTS(QUIET); i++)
        write_queue(out, QUIET[i], &(WorkQueue){}, world->now);
    write_cpu(out, controller->pod, 0.08 * controller->queues[QUEUE_REFRESH].work.sum);
    write_process(out, controller->pod, memory, controller->redis_requests, controller->redis_failures);
}

static ReplyProgress write_controller_piece(Emitter *out, MetricsReply *metrics)
{
    const SimController *controller = metrics->pod->controller;
    const GPtrArray *clusters = controller->pod->object.world->clusters;
    for (; metrics->cluster < clusters->len; metrics->cluster++, metrics->app = 0) {
        const SimCluster *cluster = clusters->pdata[metrics->cluster];
        while (shards_known_cluster(controller, cluster)->owned && metrics->app < cluster->apps->len) {
            if (out->text->len >= PIECE_SIZE)
                return REPLY_MORE;
            write_app(out, cluster->apps->pdata[metrics->app++]);
        }
    }
    write_controller(out, controller);
    return REPLY_DONE;
}

// Each refresh that waits for rendering is a pending request at one of the repo-servers.
static void write_repo_server(Emitter *out, const SimPod *pod)
{
    const World *world = pod->object.world;
    int *pending = ARENA_NEW(out->arena, int, world->services->len);
    EACH (const SimPod, client, rollout_of(world, ROLE_CONTROLLER)->pods) {
        const SimController *controller = client ? client->controller : NULL;
        for (const GList *link = controller ? controller->queues[QUEUE_REFRESH].running.head : NULL; link;
             link = link->next) {
            const SimApp *app = ((const WorkItem *)link->data)->app;
            pending[app->service->index] +=
                reconcile_needs_rendering(app) &&
                app->object.first_version % (guint)pod->owner->replicas == pod->ordinal;
        }
    }
    emit(out, "argocd_repo_pending_request_total{repo='" SHARED_REPO "'} 0\n");
    EACH (const SimService, service, world->services)
        if (pending[service->index])
            emit(out, "argocd_repo_pending_request_total{repo='%s'} %d\n", service->repo,
                 pending[service->index]);
    // Each app's periodic refresh has its branch looked up.
    EACH (const SimService, service, world->services)
        emit(out, "argocd_git_request_duration_seconds_sum{repo='%s',request_type='ls-remote'} %.3f\n",
             service->repo,
             0.2 * service->apps->len * (world->now - pod->started_at) / RESYNC_SECONDS /
                 pod->owner->replicas);
    write_cpu(out, pod, (0.002 * world->cache_hits + 0.2 * world->cache_misses) / pod->owner->replicas);
    write_process(out, pod, (310.0 + 17 * pod->ordinal) * MIB, floor((world->now - pod->started_at) * 4), 0);
}

static ReplyProgress write_metrics(Emitter *out, Reply *reply)
{
    MetricsReply *metrics = (MetricsReply *)reply;
    const SimPod *pod = metrics->pod;
    if (!rollout_has_process(pod) || pod->started_at != metrics->started_at) {
        reply->outcome = outcome_of_failure("connection reset by peer");
        return REPLY_DONE;
    }
    if (pod->controller)
        return write_controller_piece(out, metrics);
    write_repo_server(out, pod);
    return REPLY_DONE;
}

Reply *exporter_reply(World *world, Arena *arena, const PodPort *address)
{
    const SimPod *pod = (const SimPod *)world_find(world, TYPE_POD, address->namespace, address->name);
    if (!rollout_has_process(pod) || pod->owner->role > ROLE_REPO_SERVER)
        return reply_refusal(arena, 0, "connection refused");
    MetricsReply *metrics = ARENA_NEW(arena, MetricsReply, 1);
    *metrics = (MetricsReply){.reply = {.outcome = {.status = 200}, .write = write_metrics},
                              .pod = pod,
                              .started_at = pod->started_at};
    return &metrics->reply;
}
