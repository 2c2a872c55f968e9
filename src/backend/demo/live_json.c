// Writes an app's live objects: the manifest, and what the cluster adds to it.
#include "backend/demo/live_json.h"

#include "util/text.h"

static double now_of(const SimNode *node)
{
    return node->app->object.world->now;
}

const char *live_json_phase(const SimNode *node)
{
    if (!text_is(node->kind, "Pod"))
        return NULL;
    return node->app->health == HEALTH_PROGRESSING ? "Pending" : "Running";
}

// A controller describes its app whenever one of these objects has changed.
double live_json_changed_at(const SimNode *node)
{
    const double described_at = node->app->tree.written_at;
    if (node->app->health != HEALTH_DEGRADED || !live_json_phase(node))
        return described_at;
    return fmax(described_at, fmin(app_nodes_crashes(node, now_of(node)).ended_at, now_of(node)));
}

const char *live_json_labels(Arena *arena, const SimNode *node)
{
    const char *name = node->app->service->name;
    if (node->resource)
        return arena_printf(arena, "app=%s", name);
    const SimNode *set = live_json_phase(node) ? node->parent : node;
    return arena_printf(arena, "app=%s,pod-template-hash=%s", name, strrchr(set->name, '-') + 1);
}

static void write_condition(Emitter *out, const char *type, bool holds, const char *reason, double since)
{
    emit_next(out, "{'type':'%s','status':'%s','lastTransitionTime':'%s'", type, holds ? "True" : "False",
              emitter_time(out, since));
    if (reason)
        emit(out, ",'reason':'%s'", reason);
    emit(out, "}");
}

// Opens the status of a Deployment or a ReplicaSet.
static void write_counts(Emitter *out, const SimApp *app, int replicas)
{
    emit(out, ",'status':{'observedGeneration':1,'replicas':%d", replicas);
    if (replicas && app->health == HEALTH_HEALTHY)
        emit(out, ",'readyReplicas':%d,'availableReplicas':%d", replicas, replicas);
}

static void write_deployment(Emitter *out, const SimNode *node)
{
    static const char *const PROGRESS[] = {"NewReplicaSetAvailable", "ReplicaSetUpdated",
                                           "ProgressDeadlineExceeded"};
    const SimApp *app = node->app;
    const int replicas = app_nodes_replicas(app);
    const bool healthy = app->health == HEALTH_HEALTHY;
    write_counts(out, app, replicas);
    emit(out, ",'updatedReplicas':%d", replicas);
    if (!healthy)
        emit(out, ",'unavailableReplicas':%d", replicas);
    emit(out, ",'conditions':[");
    write_condition(out, "Available", healthy,
                    healthy ? "MinimumReplicasAvailable" : "MinimumReplicasUnavailable",
                    app->health_changed_at);
    write_condition(out, "Progressing", app->health != HEALTH_DEGRADED, PROGRESS[app->health],
                    app->health_changed_at);
    emit(out, "]}");
}

static void write_autoscaler(Emitter *out, const SimNode *node)
{
    const SimApp *app = node->app;
    const int replicas = app_nodes_replicas(app);
    const bool limited = app_nodes_is_at_most(app);
    const int usage =
        limited ? CPU_TARGET * 8 / 5 : CPU_TARGET - 1 - (app->service->index + (int)app->cluster->index) % 6;
    emit(
        out,
        ",'status':{'currentReplicas':%d,'desiredReplicas':%d,'lastScaleTime':'%s','currentMetrics':[{'type':"
        "'Resource','resource':{'name':'cpu','current':{'averageUtilization':%d}}}],'conditions':[",
        replicas, replicas, emitter_time(out, app_nodes_scaled_at(app)), usage);
    write_condition(out, "AbleToScale", true, "ReadyForNewScale", node->created_at);
    write_condition(out, "ScalingActive", true, "ValidMetricFound", node->created_at);
    write_condition(out, "ScalingLimited", limited, limited ? "TooManyReplicas" : "DesiredWithinRange",
                    app_nodes_scaled_at(app));
    emit(out, "]}");
}

static void write_recommender(Emitter *out, const SimNode *node)
{
    const int cpu = 90 + 20 * (int)(node->app->cluster->index % 7);
    emit(out, ",'status':{'conditions':[");
    write_condition(out, "RecommendationProvided", true, NULL, node->created_at);
    emit(out,
         "],'recommendation':{'containerRecommendations':[{'containerName':'" MAIN_CONTAINER "',"
         "'lowerBound':{'cpu':'%dm','memory':'160Mi'},'target':{'cpu':'%dm','memory':'210Mi'},"
         "'upperBound':{'cpu':'%dm','memory':'340Mi'}}]}}",
         cpu * 7 / 10, cpu, cpu * 8 / 5);
}

static void write_job(Emitter *out, const SimNode *node)
{
    const SimOperation *operation = &node->app->operation;
    if (inventory_is_operating(node->app) && operation->hook_ends_at && !operation->hook_ended) {
        emit(out, ",'status':{'active':1,'startTime':'%s'}", emitter_time(out, operation->started_at));
        return;
    }
    emit(out, ",'status':{'succeeded':1,'completionTime':'%s','conditions':[",
         emitter_time(out, node->created_at));
    write_condition(out, "Complete", true, "CompletionsReached", node->created_at);
    emit(out, "]}");
}

static void write_service(Emitter *out, const SimNode *)
{
    emit(out, ",'status':{'loadBalancer':{}}");
}

static void write_replica_set(Emitter *out, const SimNode *node)
{
    const int replicas = node->commit == node->app->live ? app_nodes_replicas(node->app) : 0;
    const char *labels = live_json_labels(out->arena, node);
    emit(out, "'spec':{'replicas':%d,'selector':{'matchLabels':", replicas);
    emit_pairs(out, labels);
    emit(out, "},'template':{'metadata':{'labels':");
    emit_pairs(out, labels);
    emit(out, "},");
    app_resources_emit_pod_spec(out, node->app->service, node->commit);
    emit(out, "}}");
    write_counts(out, node->app, replicas);
    emit(out, "}");
}

static void write_container(Emitter *out, const SimNode *pod, const char *name, const char *image,
                            SimHealth health)
{
    const char *ready = health == HEALTH_HEALTHY ? "true" : "false";
    emit_next(out, "{'name':'%s','image':'%s','ready':%s,'started':%s,", name, image, ready, ready);
    if (health == HEALTH_PROGRESSING) {
        emit(out, "'restartCount':0,'state':{'waiting':{'reason':'ContainerCreating'}},'lastState':{}}");
    } else if (health == HEALTH_HEALTHY) {
        emit(out, "'restartCount':0,'state':{'running':{'startedAt':'%s'}},'lastState':{}}",
             emitter_time(out, app_nodes_started_at(pod)));
    } else {
        const SimCrashes crashes = app_nodes_crashes(pod, now_of(pod));
        emit(out,
             "'restartCount':%d,'state':{'waiting':{'reason':'CrashLoopBackOff','message':'" BACK_OFF "'}},"
             "'lastState':{'terminated':{'exitCode':1,'reason':'Error','startedAt':'%s','finishedAt':'%s'}}}",
             crashes.restarts, emitter_time(out, crashes.started_at), emitter_time(out, crashes.ended_at));
    }
}

static void write_pod(Emitter *out, const SimNode *pod)
{
    const SimApp *app = pod->app;
    const bool healthy = app->health == HEALTH_HEALTHY;
    app_resources_emit_pod_spec(out, app->service, pod->commit);
    emit(out, ",'status':{'phase':'%s','qosClass':'Burstable','startTime':'%s','conditions':[",
         live_json_phase(pod), emitter_time(out, pod->created_at));
    write_condition(out, "PodScheduled", true, NULL, pod->created_at);
    write_condition(out, "Ready", healthy, healthy ? NULL : "ContainersNotReady", app->health_changed_at);
    emit(out, "],'containerStatuses':[");
    write_container(out, pod, MAIN_CONTAINER, app_resources_image(out->arena, app->service, pod->commit),
                    app->health);
    if (app->service->has_sidecar)
        write_container(out, pod, SIDECAR, SIDECAR_IMAGE,
                        app->health == HEALTH_DEGRADED ? HEALTH_HEALTHY : app->health);
    emit(out, "]}");
}

// For a resource it adds the status; for the others, the spec too.
static const struct {
    const char *kind;
    void (*write)(Emitter *out, const SimNode *node);
} WRITERS[] = {
    {.kind = "Deployment", .write = write_deployment},
    {.kind = "HorizontalPodAutoscaler", .write = write_autoscaler},
    {.kind = "VerticalPodAutoscaler", .write = write_recommender},
    {.kind = "Job", .write = write_job},
    {.kind = "Service", .write = write_service},
    {.kind = "ReplicaSet", .write = write_replica_set},
    {.kind = "Pod", .write = write_pod},
};

static void open_dependent(Emitter *out, const SimNode *node)
{
    emit(out, "{'apiVersion':'%s','kind':'%s','metadata':{'name':'%s','namespace':'%s','labels':",
         app_nodes_api_version(out->arena, node), node->kind, node->name, node->app->service->namespace);
    emit_pairs(out, live_json_labels(out->arena, node));
    if (node->parent)
        emit(out,
             ",'ownerReferences':[{'apiVersion':'apps/"
             "v1','kind':'%s','name':'%s','uid':'%s','controller':true,"
             "'blockOwnerDeletion':true}]",
             node->parent->kind, node->parent->name, app_nodes_uid(out->arena, node->parent));
}

void live_json_write(Emitter *out, const SimNode *node)
{
    if (node->resource)
        app_resources_open_manifest(out, node->app, node->resource);
    else
        open_dependent(out, node);
    emit(out, ",'uid':'%s','resourceVersion':'%" G_GINT64_FORMAT "','creationTimestamp':'%s'%s},",
         app_nodes_uid(out->arena, node), live_json_version(live_json_changed_at(node)),
         emitter_time(out, node->created_at), text_is(node->group, "apps") ? ",\"generation\":1" : "");
    if (node->resource) {
        ManifestInputs inputs = app_resources_live(node->app, node->resource);
        inputs.scaled_to = app_nodes_replicas(node->app);
        node->resource->write(out, &inputs);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(WRITERS); i++)
        if (text_is(WRITERS[i].kind, node->kind))
            WRITERS[i].write(out, node);
    emit(out, "}");
}
