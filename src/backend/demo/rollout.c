#include "backend/demo/rollout.h"

#include "backend/demo/nodes.h"
#include "backend/demo/pod_json.h"
#include "backend/demo/shards.h"

// How long a pod stays in each state that it leaves by itself.
static const double SECONDS_IN[] = {
    [POD_UNSCHEDULABLE] = 0, [POD_CREATING] = 1,       [POD_RUNNING] = 3,
    [POD_READY] = INFINITY,  [POD_CRASHED] = INFINITY, [POD_TERMINATING] = 1,
};

int rollout_count(const Deployable *deployable, PodState state)
{
    int count = 0;
    EACH (const SimPod, pod, deployable->pods)
        count += pod && pod->state == state;
    return count;
}

static void enter(SimPod *pod, PodState state)
{
    const double now = pod->object.world->now;
    pod->state = state;
    pod->changed_at = now;
    pod->next_at = now + SECONDS_IN[state];
    if (state == POD_RUNNING)
        pod->started_at = now;
    if (state == POD_RUNNING && pod->owner->role == ROLE_CONTROLLER)
        shards_start(pod);
    if (state == POD_RUNNING && pod->owner->role == ROLE_REDIS)
        pod->object.world->cache_hits = pod->object.world->cache_misses = 0;
    if (!pod_has_process(pod))
        shards_stop(pod);
    object_touch(&pod->object);
    object_touch(&pod->owner->object);
}

static const char *pod_name(const Deployable *deployable, guint ordinal)
{
    const Object *object = &deployable->object;
    Arena *arena = object->world->arena;
    if (object->type == TYPE_STATEFULSET)
        return arena_printf(arena, "%s-%u", object->name, ordinal);
    for (uint64_t attempt = object->world->version;; attempt++) {
        const char *name =
            arena_printf(arena, "%s-%s-x%s", object->name,
                         made_up_hex(arena, object->name, (uint64_t)deployable->template.revision, 9),
                         made_up_hex(arena, object->name, attempt, 4));
        if (!world_find(object->world, TYPE_POD, object->namespace, name))
            return name;
    }
}

static SimPod *add_pod(Deployable *deployable, guint ordinal)
{
    const Object *owner = &deployable->object;
    SimPod *pod = world_create(
        owner->world, sizeof(SimPod),
        (Object){TYPE_POD, owner->namespace, pod_name(deployable, ordinal), owner->labels, pod_json_write});
    pod->owner = deployable;
    pod->template = deployable->template;
    pod->ordinal = ordinal;
    pod->changed_at = owner->world->now;
    deployable->pods->pdata[ordinal] = pod;
    return pod;
}

Deployable *rollout_create(World *world, Object object, Role role, int replicas, PodTemplate template)
{
    object.write = pod_json_write_owner;
    Deployable *deployable = world_create(world, sizeof(Deployable), object);
    deployable->role = role;
    deployable->template = template;
    deployable->pods = arena_list(world->arena);
    g_ptr_array_add(world->deployables, deployable);
    rollout_scale(deployable, replicas);
    for (guint ordinal = 0; ordinal < deployable->pods->len; ordinal++) {
        SimPod *pod = add_pod(deployable, ordinal);
        pod->state = POD_READY;
        pod->next_at = INFINITY;
        pod->object.created_at = pod->started_at = pod->changed_at = world->now - 7 * HOUR - 20.0 * ordinal;
        if (role == ROLE_CONTROLLER)
            shards_start(pod);
    }
    return deployable;
}

void rollout_scale(Deployable *deployable, int replicas)
{
    deployable->replicas = replicas;
    g_ptr_array_set_size(deployable->pods, MAX(replicas, (int)deployable->pods->len));
    object_touch(&deployable->object);
}

void rollout_restart(Deployable *deployable)
{
    deployable->template.revision++;
    object_touch(&deployable->object);
}

void rollout_crash(SimPod *pod, double seconds)
{
    if (!pod_has_process(pod))
        return;
    pod->restarts++;
    enter(pod, POD_CRASHED);
    pod->next_at = pod->changed_at + seconds;
}

void rollout_mend(Deployable *deployable)
{
    EACH (SimPod, pod, deployable->pods)
        if (pod && pod->state == POD_CRASHED)
            pod->next_at = 0;
}

static void advance(SimPod *pod)
{
    if (pod->state == POD_UNSCHEDULABLE) {
        if (nodes_have_room(pod))
            enter(pod, POD_CREATING);
    } else if (pod->state == POD_TERMINATING) {
        pod->owner->pods->pdata[pod->ordinal] = NULL;
        object_delete(&pod->object);
        object_touch(&pod->owner->object);
    } else {
        enter(pod, pod->state == POD_RUNNING ? POD_READY : POD_RUNNING);
    }
}

static void converge(Deployable *deployable)
{
    SimPod **pods = (SimPod **)deployable->pods->pdata;
    const int wanted = deployable->replicas;
    const bool in_order = deployable->object.type == TYPE_STATEFULSET;
    // One pod at a time, but a fifth of a large set, so that no rollout takes long.
    int allowance = MAX(1, (int)deployable->pods->len / 5);
    EACH (const SimPod, pod, deployable->pods)
        allowance -= pod && pod->state != POD_READY && pod->state != POD_CRASHED;

    for (int i = (int)deployable->pods->len; i-- > wanted;)
        if (pods[i] && pods[i]->state != POD_TERMINATING && (allowance-- > 0 || !in_order))
            enter(pods[i], POD_TERMINATING);
    for (int i = 0; i < wanted; i++)
        if (!pods[i] && (allowance-- > 0 || !in_order))
            advance(add_pod(deployable, (guint)i));
    for (int i = wanted; i-- > 0;)
        if (pods[i] && pods[i]->template.revision != deployable->template.revision &&
            pods[i]->state != POD_TERMINATING && allowance-- > 0)
            enter(pods[i], POD_TERMINATING);
}

void rollout_tick(World *world)
{
    EACH (Deployable, deployable, world->deployables) {
        EACH (SimPod, pod, deployable->pods)
            if (pod && pod->next_at <= world->now)
                advance(pod);
        converge(deployable);
    }
}
