// Lists an app's objects, and writes them as its resource tree.
#include "backend/demo/app_nodes.h"

#include "backend/demo/parent.h"
#include "util/text.h"

constexpr int RUN_SECONDS = 2;
constexpr int FIRST_BACK_OFF = 10;
constexpr int LONGEST_BACK_OFF = 5 * MINUTE;

bool app_nodes_is_at_most(const SimApp *app)
{
    return app->service->has_autoscaler && app->service->index % 48 == 11 &&
           g_str_has_prefix(app->cluster->name, "prod-");
}

int app_nodes_replicas(const SimApp *app)
{
    if (app_nodes_is_at_most(app))
        return MOST_APP_PODS;
    if (app->service->has_autoscaler)
        return FEWEST_PODS + (app->service->index / 12 + (int)app->cluster->index) % 3;
    return app->seen_drift ? DRIFTED_PODS : FEWEST_PODS;
}

const char *app_nodes_uid(Arena *arena, const SimNode *node)
{
    return names_uuid(arena, node->name, (uint64_t)g_str_hash(node->kind) << 16 | node->app->cluster->index);
}

const char *app_nodes_api_version(Arena *arena, const SimNode *node)
{
    return *node->group ? arena_printf(arena, "%s/%s", node->group, node->version) : node->version;
}

double app_nodes_scaled_at(const SimApp *app)
{
    return app->object.world->born_at - (app_nodes_is_at_most(app) ? 20 * MINUTE : 3 * HOUR);
}

double app_nodes_started_at(const SimNode *pod)
{
    return pod->created_at + 1;
}

SimCrashes app_nodes_crashes(const SimNode *pod, double time)
{
    SimCrashes crashes = {.restarts = 1, .started_at = app_nodes_started_at(pod) + RUN_SECONDS};
    int pause = FIRST_BACK_OFF;
    for (; pause < LONGEST_BACK_OFF && crashes.started_at + pause + 2 * RUN_SECONDS <= time; pause *= 2) {
        crashes.started_at += pause + RUN_SECONDS;
        crashes.restarts++;
    }
    const double period = LONGEST_BACK_OFF + RUN_SECONDS;
    const double more =
        pause < LONGEST_BACK_OFF ? 0 : fmax(0, floor((time - crashes.started_at - RUN_SECONDS) / period));
    crashes.restarts += (int)more;
    crashes.started_at += more * period;
    crashes.ended_at = crashes.started_at + RUN_SECONDS;
    return crashes;
}

static SimNode *add_node(Arena *arena, GPtrArray *nodes, SimNode node)
{
    SimNode *added = ARENA_NEW(arena, SimNode, 1);
    *added = node;
    if (nodes)
        g_ptr_array_add(nodes, added);
    return added;
}

// A rollback takes up the ReplicaSet that the commit had before.
static SimNode replica_set(Arena *arena, const SimApp *app, const SimNode *deployment, int commit)
{
    const char *name = app->service->name;
    double created_at = app->live_since;
    for (int i = 0; i < HISTORY_KEPT; i++)
        if (app->releases[i].commit == commit)
            created_at = fmin(created_at, app->releases[i].at);
    return (SimNode){.app = app,
                     .group = "apps",
                     .version = "v1",
                     .kind = "ReplicaSet",
                     .name = arena_printf(arena, "%s-%s", name, names_hex(arena, name, (uint64_t)commit, 10)),
                     .parent = deployment,
                     .commit = commit,
                     .created_at = created_at};
}

static void add_pods(Arena *arena, GPtrArray *nodes, const SimNode *set)
{
    const SimApp *app = set->app;
    for (int i = 0; i < app_nodes_replicas(app); i++) {
        const char *ending = names_hex(arena, app->object.name, (uint64_t)set->commit << 8 | (uint64_t)i, 5);
        add_node(arena, nodes,
                 (SimNode){.app = app,
                           .group = "",
                           .version = "v1",
                           .kind = "Pod",
                           .name = arena_printf(arena, "%s-%s", set->name, ending),
                           .parent = set,
                           .commit = set->commit,
                           .ordinal = i,
                           .created_at = app->live_since});
    }
}

GPtrArray *app_nodes_list(Arena *arena, const SimApp *app)
{
    GPtrArray *nodes = arena_list(arena);
    const SimNode *deployment = NULL;
    for (const SimResource *resource = NULL; (resource = app_resources_next(app, resource));) {
        const SimNode *node =
            add_node(arena, nodes,
                     (SimNode){.app = app,
                               .group = resource->group,
                               .version = resource->version,
                               .kind = resource->kind,
                               .name = arena_printf(arena, "%s%s", app->service->name, resource->suffix),
                               .resource = resource,
                               .commit = app->live,
                               .created_at = resource->role == RESOURCE_HOOK ? app->live_since
                                                                             : app->object.created_at});
        if (text_is(node->kind, "Deployment"))
            deployment = node;
    }
    if (!deployment)
        return nodes;
    add_pods(arena, nodes, add_node(arena, nodes, replica_set(arena, app, deployment, app->live)));
    add_node(arena, nodes, replica_set(arena, app, deployment, app->previous));
    return nodes;
}

GPtrArray *app_nodes_former_pods(Arena *arena, const SimApp *app)
{
    GPtrArray *pods = arena_list(arena);
    add_pods(arena, pods, add_node(arena, NULL, replica_set(arena, app, NULL, app->previous)));
    return pods;
}

static void write_identity(Emitter *out, const SimNode *node)
{
    if (*node->group)
        emit(out, "'group':'%s',", node->group);
    emit(out, "'kind':'%s','namespace':'%s','name':'%s','uid':'%s'", node->kind,
         node->app->service->namespace, node->name, app_nodes_uid(out->arena, node));
}

// Pods that crash leave their ReplicaSet Progressing.
static const char *workload_health(const SimNode *node)
{
    if (node->commit != node->app->live || node->app->health == HEALTH_HEALTHY)
        return "Healthy";
    return text_is(node->kind, "ReplicaSet") ? "Progressing" : inventory_health_status(node->app);
}

static void write_pod(Emitter *out, const SimNode *pod)
{
    static const char *const REASONS[] = {"Running", "ContainerCreating", "CrashLoopBackOff"};
    const SimApp *app = pod->app;
    const int sidecars = app->service->has_sidecar;
    const int ready = (app->health == HEALTH_HEALTHY) + (app->health == HEALTH_PROGRESSING ? 0 : sidecars);
    emit(out, ",'images':[");
    app_resources_emit_images(out, app->service, pod->commit);
    emit(out, "],'info':[{'name':'Status Reason','value':'%s'},{'name':'Containers','value':'%d/%d'}",
         REASONS[app->health], ready, 1 + sidecars);
    if (app->health == HEALTH_DEGRADED)
        emit(out, ",{'name':'Restart Count','value':'%d'}",
             app_nodes_crashes(pod, app->tree.written_at).restarts);
    emit(out, "],'health':{'status':'%s'%s}", inventory_health_status(app),
         app->health == HEALTH_DEGRADED ? ",\"message\":\"" BACK_OFF "\"" : "");
}

static void write_node(Emitter *out, const SimNode *node)
{
    emit_next(out, "{'version':'%s',", node->version);
    write_identity(out, node);
    emit(out, ",'createdAt':'%s'", emitter_time(out, node->created_at));
    if (node->parent) {
        emit(out, ",'parentRefs':[{");
        write_identity(out, node->parent);
        emit(out, "}]");
    }
    if (text_is(node->kind, "Pod"))
        write_pod(out, node);
    else if (text_is(node->group, "apps"))
        emit(out, ",'info':[{'name':'Revision','value':'Rev:%d'}],'health':{'status':'%s'}", node->commit,
             workload_health(node));
    else if (text_is(node->kind, "Service") || text_is(node->group, "autoscaling"))
        emit(out, ",'health':{'status':'Healthy'}");
    emit(out, "}");
}

void app_nodes_write_tree(Emitter *out, const SimApp *app)
{
    const GPtrArray *nodes = app_nodes_list(out->arena, app);
    emit(out, "{'nodes':[");
    EACH (const SimNode, node, nodes)
        write_node(out, node);
    parent_emit_children(out, app, CHILD_NODE);
    emit(out, "]}");
}
