// Runs the simulation tick by tick, and keeps its objects by name and by version.
#include "backend/demo/world.h"

#include "backend/demo/appsets.h"
#include "backend/demo/argocd.h"
#include "backend/demo/inventory.h"
#include "backend/demo/nodes.h"
#include "backend/demo/rollout.h"
#include "backend/demo/routine.h"
#include "backend/demo/shards.h"
#include "backend/demo/shop.h"
#include "util/text.h"

const TypeName TYPE_NAMES[TYPE_COUNT] = {
    [TYPE_APP] = {.api_version = "argoproj.io/v1alpha1", .kind = "Application", .plural = "applications"},
    [TYPE_PROJECT] = {.api_version = "argoproj.io/v1alpha1", .kind = "AppProject", .plural = "appprojects"},
    [TYPE_APPSET] = {.api_version = "argoproj.io/v1alpha1",
                     .kind = "ApplicationSet",
                     .plural = "applicationsets"},
    [TYPE_POD] = {.api_version = "v1", .kind = "Pod", .plural = "pods"},
    [TYPE_SECRET] = {.api_version = "v1", .kind = "Secret", .plural = "secrets"},
    [TYPE_CONFIGMAP] = {.api_version = "v1", .kind = "ConfigMap", .plural = "configmaps"},
    [TYPE_SERVICE] = {.api_version = "v1", .kind = "Service", .plural = "services"},
    [TYPE_EVENT] = {.api_version = "v1", .kind = "Event", .plural = "events"},
    [TYPE_STATEFULSET] = {.api_version = "apps/v1", .kind = "StatefulSet", .plural = "statefulsets"},
    [TYPE_DEPLOYMENT] = {.api_version = "apps/v1", .kind = "Deployment", .plural = "deployments"},
    [TYPE_HPA] = {.api_version = "autoscaling/v2",
                  .kind = "HorizontalPodAutoscaler",
                  .plural = "horizontalpodautoscalers"},
    [TYPE_VPA] = {.api_version = "autoscaling.k8s.io/v1",
                  .kind = "VerticalPodAutoscaler",
                  .plural = "verticalpodautoscalers"},
    [TYPE_REPLICASET] = {.api_version = "apps/v1", .kind = "ReplicaSet", .plural = "replicasets"},
    [TYPE_JOB] = {.api_version = "batch/v1", .kind = "Job", .plural = "jobs"},
    [TYPE_NETWORK_POLICY] = {.api_version = "networking.k8s.io/v1",
                             .kind = "NetworkPolicy",
                             .plural = "networkpolicies"},
};

static int compare_versions(const void *a, const void *b)
{
    return compare_numbers(GPOINTER_TO_UINT(a), GPOINTER_TO_UINT(b));
}

static guint hash_name(const void *object)
{
    return g_str_hash(((const Object *)object)->name);
}

static gboolean same_name(const void *left, const void *right)
{
    const Object *a = left, *b = right;
    return text_is(a->name, b->name) && text_is(a->namespace, b->namespace);
}

static ObjectStore new_store(Arena *arena)
{
    return (ObjectStore){
        .all = arena_list(arena),
        .by_version = arena_own(arena, g_tree_new(compare_versions), (GDestroyNotify)g_tree_unref),
        .by_name =
            arena_own(arena, g_hash_table_new(hash_name, same_name), (GDestroyNotify)g_hash_table_unref),
    };
}

static void tick(void *context)
{
    World *world = context;
    world->ticks++;
    rollout_tick(world);
    shards_tick(world);
    routine_tick(world);
    shop_tick(world);
    nodes_tick(world);
    world_after(world, WORLD_TICK, tick, world);
}

World *world_new(const FleetPlan *plan, uint32_t seed, double now)
{
    Arena *arena = arena_new(0);
    World *world = ARENA_NEW(arena, World, 1);
    // A larger fleet gets more workers, so that its queues behave like those of a thousand apps.
    const int scale = MAX(1, (plan->apps + 500) / 1000);
    *world = (World){
        .arena = arena,
        .timers = arena_own(arena, timer_queue_new(), (GDestroyNotify)timer_queue_free),
        .dice = arena_own(arena, g_rand_new_with_seed(seed), (GDestroyNotify)g_rand_free),

        .now = now,
        .born_at = now,
        .version = 49000000,
        .planned_apps = plan->apps,
        .argocd_image = arena_printf(arena, "quay.io/argoproj/argocd:%s", plan->version),
        .clusters = arena_list(arena),
        .services = arena_list(arena),
        .workloads = arena_list(arena),
        .algorithm = plan->algorithm,
        .dynamic = plan->dynamic,
        .status_workers = 10 * scale,
        .operation_workers = 5 * scale,
        .settings_edited_at = now - 12 * DAY,
        .slots = arena_list(arena),
        .load = 1,
    };
    for (ObjectType type = 0; type < TYPE_COUNT; type++)
        world->stores[type] = new_store(arena);
    inventory_populate(world, plan);
    argocd_create(world, plan->replicas);
    shop_create(world);
    nodes_create(world);
    appsets_create(world);
    if (plan->broken_app)
        appsets_create_failing(world);
    world_after(world, WORLD_TICK, tick, world);
    return world;
}

void world_free(World *world)
{
    EACH (SimPod, pod, rollout_of(world, ROLE_CONTROLLER)->pods)
        if (pod)
            shards_stop(pod);
    EACH (SimApp, app, world->stores[TYPE_APP].all) {
        g_free(app->operation.request);
        g_free(app->annotations);
        g_free(app->automation);
    }
    arena_free(world->arena);
}

void world_run_until(World *world, double time)
{
    for (double next; (next = timer_queue_next_time(world->timers)) <= time;) {
        world->now = next;
        timer_queue_fire_next(world->timers);
    }
    world->now = fmax(world->now, time);
}

Handle world_after(World *world, double seconds, void (*fire)(void *context), void *context)
{
    return timer_queue_add(world->timers, world->now + seconds, fire, context);
}

double world_between(World *world, double least, double most)
{
    return g_rand_double_range(world->dice, least, most);
}

bool world_chance(World *world, double probability)
{
    return g_rand_double(world->dice) < probability;
}

void *world_pick(World *world, const GPtrArray *list)
{
    return list->pdata[g_rand_int_range(world->dice, 0, (int)list->len)];
}

bool world_every(const World *world, double seconds)
{
    return world->ticks % (guint)(seconds / WORLD_TICK) == 0;
}

void *world_create(World *world, size_t size, Object object)
{
    Object *made = arena_alloc(world->arena, size);
    *made = object;
    made->world = world;
    made->created_at = world->ticks ? world->now : world->now - 90 * DAY;
    world_touch(made);
    made->first_version = made->version;
    g_ptr_array_add(world->stores[made->type].all, made);
    g_hash_table_add(world->stores[made->type].by_name, made);
    return made;
}

Object *world_find(const World *world, ObjectType type, const char *namespace, const char *name)
{
    return g_hash_table_lookup(world->stores[type].by_name,
                               &(Object){.type = type, .namespace = namespace, .name = name});
}

void world_touch(Object *object)
{
    GTree *by_version = object->world->stores[object->type].by_version;
    g_tree_remove(by_version, GUINT_TO_POINTER(object->version));
    object->version = ++object->world->version;
    g_tree_insert(by_version, GUINT_TO_POINTER(object->version), object);
}

void world_delete(Object *object)
{
    object->deleted = true;
    g_hash_table_remove(object->world->stores[object->type].by_name, object);
    world_touch(object);
}

// Only a pod's name is used twice in a kind. A cluster has one ID whatever the seed, so that captions stay
// true.
const char *world_uid(Arena *arena, const Object *object)
{
    return names_uuid(arena, object->name, object->type == TYPE_POD ? object->first_version : 1);
}

void world_write(Emitter *out, const Object *object)
{
    const TypeName *type = &TYPE_NAMES[object->type];
    emit(out,
         "{'apiVersion':'%s','kind':'%s','metadata':{'name':'%s','namespace':'%s','uid':'%s',"
         "'resourceVersion':'%u','creationTimestamp':'%s'",
         type->api_version, type->kind, object->name, object->namespace, world_uid(out->arena, object),
         object->version, emitter_time(out, object->created_at));
    if (object->labels) {
        emit(out, ",'labels':");
        emit_pairs(out, object->labels);
    }
    object->write(out, object);
    emit(out, "}");
}
