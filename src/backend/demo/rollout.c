// Moves each pod from state to state, and each workload towards its replicas and template.
#include "backend/demo/rollout.h"

#include "backend/demo/nodes.h"
#include "backend/demo/pod_json.h"
#include "backend/demo/shards.h"

// How long a pod stays in each state that it leaves by itself.
static const double SECONDS_IN[] = {
    [POD_UNSCHEDULABLE] = 0, [POD_CREATING] = 1,       [POD_RUNNING] = 3,
    [POD_READY] = INFINITY,  [POD_CRASHED] = INFINITY, [POD_TERMINATING] = 1,
};

int rollout_count(const SimWorkload *workload, PodState state)
{
    int count = 0;
    EACH (const SimPod, pod, workload->pods)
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
    if (!rollout_has_process(pod))
        shards_stop(pod);
    world_touch(&pod->object);
    world_touch(&pod->owner->object);
}

static const char *pod_name(const SimWorkload *workload, guint ordinal)
{
    const Object *object = &workload->object;
    Arena *arena = object->world->arena;
    if (object->type == TYPE_STATEFULSET)
        return arena_printf(arena, "%s-%u", object->name, ordinal);
    for (uint64_t attempt = object->world->version;; attempt++) {
        const char *name =
            arena_printf(arena, "%s-%s-x%s", object->name,
                         names_hex(arena, object->name, (uint64_t)workload->template.revision, 9),
                         names_hex(arena, object->name, attempt, 4));
        if (!world_find(object->world, TYPE_POD, object->namespace, name))
            return name;
    }
}

static SimPod *add_pod(SimWorkload *workload, guint ordinal)
{
    const Object *owner = &workload->object;
    SimPod *pod = world_create(owner->world, sizeof(SimPod),
                               (Object){.type = TYPE_POD,
                                        .namespace = owner->namespace,
                                        .name = pod_name(workload, ordinal),
                                        .labels = owner->labels,
                                        .write = pod_json_write});
    pod->owner = workload;
    pod->template = workload->template;
    pod->ordinal = ordinal;
    pod->changed_at = owner->world->now;
    workload->pods->pdata[ordinal] = pod;
    return pod;
}

SimWorkload *rollout_create(World *world, Object object, SimRole role, int replicas, PodTemplate template)
{
    object.write = pod_json_write_owner;
    SimWorkload *workload = world_create(world, sizeof(SimWorkload), object);
    workload->role = role;
    workload->template = template;
    workload->pods = arena_list(world->arena);
    g_ptr_array_add(world->workloads, workload);
    rollout_scale(workload, replicas);
    for (guint ordinal = 0; ordinal < workload->pods->len; ordinal++) {
        SimPod *pod = add_pod(workload, ordinal);
        pod->state = POD_READY;
        pod->next_at = INFINITY;
        pod->object.created_at = pod->started_at = pod->changed_at = world->now - 7 * HOUR - 20.0 * ordinal;
        if (role == ROLE_CONTROLLER)
            shards_start(pod);
    }
    return workload;
}

void rollout_scale(SimWorkload *workload, int replicas)
{
    workload->replicas = replicas;
    g_ptr_array_set_size(workload->pods, MAX(replicas, (int)workload->pods->len));
    world_touch(&workload->object);
}

void rollout_restart(SimWorkload *workload)
{
    workload->template.revision++;
    world_touch(&workload->object);
}

void rollout_crash(SimPod *pod, double seconds)
{
    if (!rollout_has_process(pod))
        return;
    pod->restarts++;
    enter(pod, POD_CRASHED);
    pod->next_at = pod->changed_at + seconds;
}

void rollout_mend(SimWorkload *workload)
{
    EACH (SimPod, pod, workload->pods)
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
        world_delete(&pod->object);
        world_touch(&pod->owner->object);
    } else {
        enter(pod, pod->state == POD_RUNNING ? POD_READY : POD_RUNNING);
    }
}

static void converge(SimWorkload *workload)
{
    SimPod **pods = (SimPod **)workload->pods->pdata;
    const int wanted = workload->replicas;
    const bool in_order = workload->object.type == TYPE_STATEFULSET;
    // One pod at a time, but a fifth of a large set, so that no rollout takes long.
    int allowance = MAX(1, (int)workload->pods->len / 5);
    EACH (const SimPod, pod, workload->pods)
        allowance -= pod && pod->state != POD_READY && pod->state != POD_CRASHED;

    for (int i = (int)workload->pods->len - 1; i >= wanted; i--) {
        if (!pods[i] || pods[i]->state == POD_TERMINATING)
            continue;
        if (allowance > 0 || !in_order)
            enter(pods[i], POD_TERMINATING);
        allowance--;
    }
    for (int i = 0; i < wanted; i++) {
        if (pods[i])
            continue;
        if (allowance > 0 || !in_order)
            advance(add_pod(workload, (guint)i));
        allowance--;
    }
    for (int i = wanted - 1; i >= 0 && allowance > 0; i--) {
        const bool outdated = pods[i] && pods[i]->template.revision != workload->template.revision;
        if (!outdated || pods[i]->state == POD_TERMINATING)
            continue;
        enter(pods[i], POD_TERMINATING);
        allowance--;
    }
}

void rollout_tick(World *world)
{
    EACH (SimWorkload, workload, world->workloads) {
        EACH (SimPod, pod, workload->pods)
            if (pod && pod->next_at <= world->now)
                advance(pod);
        converge(workload);
    }
}
