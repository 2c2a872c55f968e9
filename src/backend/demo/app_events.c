// Works out the Events that Argo CD and Kubernetes would have written, and writes them as JSON.
#include "backend/demo/app_events.h"

#include "backend/demo/app_json.h"
#include "backend/demo/live_json.h"
#include "util/text.h"

#define ARGO_CONTROLLER "argocd-application-controller"

typedef enum {
    STARTED,
    COMPLETED,
    UPDATED,
    SCALING,
    CREATED,
    PULLED,
    RUNNING,
    UNHEALTHY,
    BACKING_OFF,
    RESCALED
} Reason;

static const struct {
    const char *name, *component;
    bool warning;
} REASONS[] = {
    [STARTED] = {.name = "OperationStarted", .component = ARGO_CONTROLLER},
    [COMPLETED] = {.name = "OperationCompleted", .component = ARGO_CONTROLLER},
    [UPDATED] = {.name = "ResourceUpdated", .component = ARGO_CONTROLLER},
    [SCALING] = {.name = "ScalingReplicaSet", .component = "deployment-controller"},
    [CREATED] = {.name = "SuccessfulCreate", .component = "replicaset-controller"},
    [PULLED] = {.name = "Pulled", .component = "kubelet"},
    [RUNNING] = {.name = "Started", .component = "kubelet"},
    [UNHEALTHY] = {.name = "Unhealthy", .component = "kubelet", .warning = true},
    [BACKING_OFF] = {.name = "BackOff", .component = "kubelet", .warning = true},
    [RESCALED] = {.name = "SuccessfulRescale", .component = "horizontal-pod-autoscaler"},
};

typedef struct {
    Arena *arena;
    GPtrArray *events;
    const SimApp *app;
    double since;
} Recorder;

bool app_events_know(const char *reason)
{
    for (size_t i = 0; i < G_N_ELEMENTS(REASONS); i++)
        if (text_is(REASONS[i].name, reason))
            return true;
    return false;
}

// `node` is NULL for the Application. An Event outside the time that is asked for is made, but not listed.
static SimEvent *record(const Recorder *recorder, const SimNode *node, Reason reason, double at,
                        const char *message)
{
    Arena *arena = recorder->arena;
    const Object *app = &recorder->app->object;
    SimEvent *event = ARENA_NEW(arena, SimEvent, 1);
    *event = (SimEvent){.api_version =
                            node ? app_nodes_api_version(arena, node) : TYPE_NAMES[TYPE_APP].api_version,
                        .kind = node ? node->kind : TYPE_NAMES[TYPE_APP].kind,
                        .namespace = node ? recorder->app->service->namespace : app->namespace,
                        .name = node ? node->name : app->name,
                        .uid = node ? app_nodes_uid(arena, node) : world_uid(arena, app),
                        .reason = REASONS[reason].name,
                        .message = message,
                        .component = REASONS[reason].component,
                        .warning = REASONS[reason].warning,
                        .count = 1,
                        .first_at = at,
                        .last_at = at};
    if (live_json_version(at) > live_json_version(recorder->since) && at <= app->world->now)
        g_ptr_array_add(recorder->events, event);
    return event;
}

// Only auto-sync announces itself. Argo CD's server would do so for a user, but it is not asked.
static void record_operation(const Recorder *recorder, const SimOperation *operation)
{
    Arena *arena = recorder->arena;
    const char *revision = operation->commit == NONE
                               ? operation->revision
                               : inventory_revision(arena, recorder->app->service, operation->commit);
    if (operation->automated && !operation->user)
        record(recorder, NULL, STARTED, operation->started_at,
               arena_printf(arena, "Initiated automated sync to '%s'", revision));
    if (operation->phase < PHASE_SUCCEEDED)
        return;
    const bool failed = operation->phase != PHASE_SUCCEEDED;
    SimEvent *event =
        record(recorder, NULL, COMPLETED, operation->finished_at,
               arena_printf(arena, "%s operation to %s %s%s", operation->partial ? "Partial sync" : "Sync",
                            revision, failed ? "failed: " : "succeeded", failed ? operation->message : ""));
    event->warning = failed;
}

void app_events_of_application(Arena *arena, GPtrArray *events, const SimApp *app, double since)
{
    const Recorder recorder = {.arena = arena, .events = events, .app = app, .since = since};
    const SimOperation *last = &app->operation;
    for (int i = HISTORY_KEPT; i-- > 0;) {
        const SimRelease *release = &app->releases[i];
        if (release->at > since && release->at != last->finished_at)
            record_operation(&recorder, &(SimOperation){.phase = PHASE_SUCCEEDED,
                                                        .commit = release->commit,
                                                        .automated = release->automated,
                                                        .user = release->user,
                                                        .started_at = floor(release->at) - release->seconds,
                                                        .finished_at = release->at});
    }
    if (fmax(last->started_at, last->finished_at) > since)
        record_operation(&recorder, last);
    if (app->sync_changed_at > since)
        record(&recorder, NULL, UPDATED, app->sync_changed_at,
               arena_printf(arena, "Updated sync status: %s -> %s", inventory_sync_name(app->sync_before),
                            inventory_sync_name(app->sync)));
    if (app->health_changed_at > since)
        record(&recorder, NULL, UPDATED, app->health_changed_at,
               arena_printf(arena, "Updated health status: %s -> %s",
                            inventory_health_name(app->health_before), inventory_health_status(app)));
}

static void record_crashes(const Recorder *recorder, const SimNode *pod)
{
    Arena *arena = recorder->arena;
    const SimApp *app = pod->app;
    const SimCrashes crashes = app_nodes_crashes(pod, app->object.world->now);
    const double at = fmax(crashes.ended_at, app->health_changed_at);
    SimEvent *const repeated[] = {
        record(recorder, pod, UNHEALTHY, at,
               "Readiness probe failed: HTTP probe failed with statuscode: 503"),
        record(recorder, pod, BACKING_OFF, at,
               arena_printf(arena, "Back-off restarting failed container " MAIN_CONTAINER " in pod %s_%s(%s)",
                            pod->name, app->service->namespace, app_nodes_uid(arena, pod)))};
    for (size_t i = 0; i < G_N_ELEMENTS(repeated); i++) {
        repeated[i]->first_at = app->health_changed_at;
        repeated[i]->count = crashes.restarts;
    }
}

static void record_pod(const Recorder *recorder, const SimNode *pod)
{
    Arena *arena = recorder->arena;
    const SimApp *app = pod->app;
    record(recorder, pod->parent, CREATED, pod->created_at,
           arena_printf(arena, "Created pod: %s", pod->name));
    record(recorder, pod, PULLED, app_nodes_started_at(pod),
           arena_printf(arena, "Successfully pulled image \"%s\" in 812ms",
                        app_resources_image(arena, app->service, pod->commit)));
    record(recorder, pod, RUNNING, app_nodes_started_at(pod), "Started container " MAIN_CONTAINER);
    if (app->health == HEALTH_DEGRADED)
        record_crashes(recorder, pod);
}

void app_events_of_objects(Arena *arena, GPtrArray *events, const SimApp *app, double since)
{
    const bool scaled = app->service->has_autoscaler && app_nodes_scaled_at(app) > since;
    if (app->live_since + MINUTE < since && app->health != HEALTH_DEGRADED && !scaled)
        return;
    const Recorder recorder = {.arena = arena, .events = events, .app = app, .since = since};
    const GPtrArray *nodes = app_nodes_list(arena, app);
    const int replicas = app_nodes_replicas(app);
    EACH (const SimNode, node, nodes) {
        const bool current = node->commit == app->live;
        if (text_is(node->kind, "Pod"))
            record_pod(&recorder, node);
        else if (text_is(node->kind, "ReplicaSet"))
            record(&recorder, node->parent, SCALING, app->live_since,
                   arena_printf(arena, "Scaled %s replica set %s from %d to %d", current ? "up" : "down",
                                node->name, current ? 0 : replicas, current ? replicas : 0));
        else if (text_is(node->group, "autoscaling"))
            record(&recorder, node, RESCALED, app_nodes_scaled_at(app),
                   arena_printf(
                       arena,
                       "New size: %d; reason: cpu resource utilization (percentage of request) above target",
                       replicas));
    }
}

const char *app_events_name(Arena *arena, const SimEvent *event)
{
    return arena_printf(arena, "%s.%s", event->name,
                        names_hex(arena, event->message, (uint64_t)event->first_at, 16));
}

void app_events_write(Emitter *out, const SimEvent *event)
{
    const char *name = app_events_name(out->arena, event), *first_at = emitter_time(out, event->first_at);
    emit(
        out,
        "{'apiVersion':'v1','kind':'Event','metadata':{'name':'%s','namespace':'%s','uid':'%s','"
        "resourceVersion':"
        "'%" G_GINT64_FORMAT "','creationTimestamp':'%s'},'involvedObject':{'apiVersion':'%s','kind':'%s',"
        "'namespace':'%s','name':'%s','uid':'%s'},'reason':'%s','type':'%s','count':%d,'firstTimestamp':'%s',"
        "'lastTimestamp':'%s','eventTime':null,'source':{'component':'%s'},'message':",
        name, event->namespace, names_uuid(out->arena, name, 0), live_json_version(event->last_at), first_at,
        event->api_version, event->kind, event->namespace, event->name, event->uid, event->reason,
        event->warning ? "Warning" : "Normal", event->count, first_at, emitter_time(out, event->last_at),
        event->component);
    emit_string(out, event->message);
    emit(out, "}");
}
