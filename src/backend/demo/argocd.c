// Creates the objects of the simulated Argo CD itself, and writes them as JSON.
#include "backend/demo/argocd.h"

#include "backend/demo/rollout.h"
#include "util/text.h"

#define PART_OF "app.kubernetes.io/part-of=argocd"

typedef struct {
    Object object;
    const SimCluster *cluster;
} ClusterEntry;

typedef struct {
    Object object;
    int port;
} ServiceEntry;

// In the order of the roles.
static const struct {
    const char *component;
    int replicas, port;
    PodTemplate template;
} COMPONENTS[] = {
    {.component = "application-controller",
     .replicas = 0,
     .port = 8082,
     .template = {.cpu = 2000, .memory = 4096}},
    {.component = "repo-server", .replicas = 3, .port = 8081, .template = {.cpu = 500, .memory = 1024}},
    {.component = "redis", .replicas = 1, .port = 6379, .template = {.cpu = 200, .memory = 1024}},
    {.component = "server", .replicas = 2, .port = 8080, .template = {.cpu = 250, .memory = 512}},
};

static void write_cluster(Emitter *out, const Object *object)
{
    const SimCluster *cluster = ((const ClusterEntry *)object)->cluster;
    emit(out, "},'type':'Opaque','data':{'name':'%s','server':'%s','config':'%s'",
         emitter_base64(out, cluster->name), emitter_base64(out, cluster->server),
         emitter_base64(out, "{\"bearerToken\":\"demo-secret-token\"}"));
    if (cluster->pin != NONE)
        emit(out, ",'shard':'%s'", emitter_base64(out, arena_printf(out->arena, "%d", cluster->pin)));
    emit(out, "}");
}

void argocd_register(World *world, SimCluster *cluster)
{
    ClusterEntry *entry =
        world_create(world, sizeof(ClusterEntry),
                     (Object){.type = TYPE_SECRET,
                              .namespace = HOME_NAMESPACE,
                              .name = arena_printf(world->arena, "cluster-%s", cluster->name),
                              .labels = "argocd.argoproj.io/secret-type=cluster",
                              .write = write_cluster});
    entry->cluster = cluster;
    cluster->secret = &entry->object;
    cluster->id = world_uid(world->arena, cluster->secret);
}

static void write_redis_secret(Emitter *out, const Object *)
{
    emit(out, "},'type':'Opaque','data':{'auth':'%s'}", emitter_base64(out, "demo-secret-redis"));
}

static void write_settings(Emitter *out, const Object *object)
{
    const SimCluster *home = object->world->clusters->pdata[0];
    emit(out, "},'data':{'url':'https://argocd.example.com','cluster.inClusterEnabled':'%s'}",
         home->removed ? "false" : "true");
}

static void write_parameters(Emitter *out, const Object *object)
{
    const World *world = object->world;
    emit(out,
         ",'managedFields':[{'manager':'kubectl','operation':'Update','time':'%s'}]},"
         "'data':{'application.namespaces':'" GUEST_NAMESPACE "','controller.sharding.algorithm':'%s',"
         "'controller.status.processors':'%d','controller.operation.processors':'%d'}",
         emitter_time(out, world->settings_edited_at), world->algorithm->name, world->status_workers,
         world->operation_workers);
}

static void write_shard_map(Emitter *out, const Object *object)
{
    Emitter map = emitter_new(out->arena);
    emit(&map, "[");
    EACH (const SimPod, holder, object->world->slots)
        emit_next(&map, "{'ShardNumber':%u,'ControllerName':'%s','HeartbeatTime':%s}", holder_index,
                  holder ? holder->object.name : "",
                  holder ? arena_printf(out->arena, "\"%s\"", emitter_time(out, object->world->now))
                         : "null");
    emit(&map, "]");
    emit(out, "},'data':{'shardControllerMapping':");
    emit_string(out, map.text->str);
    emit(out, "}");
}

static void write_service(Emitter *out, const Object *object)
{
    const int port = ((const ServiceEntry *)object)->port;
    emit(out,
         "},'spec':{'type':'ClusterIP','clusterIP':'10.96.0.%d','ports':[{'port':%d,'targetPort':%d,"
         "'protocol':'TCP'}],'selector':{'app.kubernetes.io/name':'%s'}}",
         port % 200, port, port, object->name);
}

static void write_project(Emitter *out, const Object *object)
{
    emit(out, "},'spec':{'sourceRepos':['https://git.example.com/*'],'sourceNamespaces':['" GUEST_NAMESPACE
              "'],'destinations':[{'server':'*','namespace':'*'}]");
    if (text_is(object->name, names_team(SERVICE_FROZEN)))
        emit(out,
             ",'syncWindows':[{'kind':'deny','schedule':'0 0 * * *','duration':'24h','timeZone':'UTC',"
             "'applications':['%s-prod-*'],'description':'change freeze'}]",
             names_service(out->arena, SERVICE_FROZEN));
    emit(out, "}");
}

static Object *add(World *world, ObjectType type, const char *name, void (*write)(Emitter *, const Object *))
{
    return world_create(
        world, sizeof(Object),
        (Object){.type = type, .namespace = HOME_NAMESPACE, .name = name, .labels = PART_OF, .write = write});
}

static void add_component(World *world, SimRole role, int controllers)
{
    const char *component = COMPONENTS[role].component;
    const char *name = arena_printf(world->arena, "argocd-%s", component);
    Object object = {.type = role == ROLE_CONTROLLER && !world->dynamic ? TYPE_STATEFULSET : TYPE_DEPLOYMENT,
                     .namespace = HOME_NAMESPACE,
                     .name = name,
                     .labels = arena_printf(
                         world->arena, "app.kubernetes.io/name=%s,app.kubernetes.io/component=%s," PART_OF,
                         name, component)};
    PodTemplate template = COMPONENTS[role].template;
    template.shard_count = controllers;
    // Room for the larger caches of a larger fleet.
    template.memory *= 1 + (int)world->stores[TYPE_APP].all->len / 5000;
    rollout_create(world, object, role, role == ROLE_CONTROLLER ? controllers : COMPONENTS[role].replicas,
                   template);
    if (role == ROLE_CONTROLLER)
        return;
    object.type = TYPE_SERVICE;
    object.write = write_service;
    ServiceEntry *service = world_create(world, sizeof(ServiceEntry), object);
    service->port = COMPONENTS[role].port;
}

void argocd_create(World *world, int replicas)
{
    world->settings = add(world, TYPE_CONFIGMAP, "argocd-cm", write_settings);
    world->parameters = add(world, TYPE_CONFIGMAP, "argocd-cmd-params-cm", write_parameters);
    if (world->dynamic)
        world->shard_map = add(world, TYPE_CONFIGMAP, "argocd-app-controller-shard-cm", write_shard_map);
    add(world, TYPE_SECRET, "argocd-redis", write_redis_secret);
    add(world, TYPE_PROJECT, "default", write_project);
    for (int team = 0; team < TEAM_COUNT; team++)
        add(world, TYPE_PROJECT, TEAMS[team], write_project);
    for (SimRole role = 0; role < G_N_ELEMENTS(COMPONENTS); role++)
        add_component(world, role, replicas);
}
