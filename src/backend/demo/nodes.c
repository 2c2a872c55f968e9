// Simulates the Cluster Autoscaler's decisions, and writes its status ConfigMap.
#include "backend/demo/nodes.h"

constexpr int NODE_CPU = 4000;
constexpr int SCAN_SECONDS = 5;
constexpr int REACTION_SECONDS = 15;
constexpr int BOOT_SECONDS = 25;
constexpr int UNNEEDED_SECONDS = 20;

typedef struct {
    const char *name;
    int min, max;
    bool for_shop;
    int ready, target;
    double booted_at;
} SimNodeGroup;

static const SimNodeGroup GROUPS[] = {
    {.name = "general-a", .min = 2, .max = 6, .for_shop = true, .ready = 2, .target = 2},
    {.name = "general-b", .min = 1, .max = 12, .for_shop = true, .ready = 2, .target = 2},
    {.name = "system", .min = 3, .max = 6, .for_shop = false, .ready = 3, .target = 3},
};

constexpr int GROUP_COUNT = G_N_ELEMENTS(GROUPS);

// Its object is the status ConfigMap.
struct Nodes {
    Object object;
    SimNodeGroup groups[GROUP_COUNT];
    const SimNodeGroup *shrinking;
    double scanned_at, needed_at, sufficed_at;
};

static int requested_cpu(const World *world, bool with_unscheduled)
{
    int cpu = 0;
    EACH (const SimWorkload, workload, world->workloads)
        EACH (const SimPod, pod, workload->pods)
            if (workload->role == ROLE_SHOP && pod && (with_unscheduled || pod->state != POD_UNSCHEDULABLE))
                cpu += pod->template.cpu;
    return cpu;
}

static int capacity(const Nodes *nodes, bool with_upcoming)
{
    int count = 0;
    for (const SimNodeGroup *group = nodes->groups; group < nodes->groups + GROUP_COUNT; group++)
        if (group->for_shop)
            count += with_upcoming ? group->target : group->ready;
    return count * NODE_CPU;
}

bool nodes_have_room(const SimPod *pod)
{
    const World *world = pod->object.world;
    return pod->owner->role != ROLE_SHOP ||
           requested_cpu(world, false) + pod->template.cpu <= capacity(world->nodes, false);
}

// Starts the YAML of a group, or of the whole cluster, with its counts.
static void write_health(Emitter *out, const SimNodeGroup *group)
{
    emit(out,
         "  health:\n    status: Healthy\n    nodeCounts:\n      registered:\n        total: %d\n"
         "        ready: %d\n      unregistered: %d\n",
         group->ready, group->ready, group->target - group->ready);
}

static void write_activity(Emitter *out, const SimNodeGroup *group, bool shrinking)
{
    emit(out, "  scaleUp:\n    status: %s\n  scaleDown:\n    status: %s\n",
         group->target > group->ready ? "InProgress" : "NoActivity",
         shrinking ? "CandidatesPresent\n    candidates: 1" : "NoCandidates");
}

static void write_status(Emitter *out, const Object *object)
{
    const Nodes *nodes = (const Nodes *)object;
    const char *time = emitter_time(out, nodes->scanned_at);
    const char *go_time = arena_printf(out->arena, "%.10s %.8s +0000 UTC", time, time + 11);
    Emitter groups = emitter_new(out->arena), status = emitter_new(out->arena);
    SimNodeGroup all = {};
    for (const SimNodeGroup *group = nodes->groups; group < nodes->groups + GROUP_COUNT; group++) {
        all.ready += group->ready;
        all.target += group->target;
        emit(&groups, "- name: %s\n", group->name);
        write_health(&groups, group);
        emit(&groups, "    cloudProviderTarget: %d\n    minSize: %d\n    maxSize: %d\n", group->target,
             group->min, group->max);
        write_activity(&groups, group, group == nodes->shrinking);
    }
    emit(&status, "time: %s\nautoscalerStatus: Running\nclusterWide:\n", go_time);
    write_health(&status, &all);
    write_activity(&status, &all, nodes->shrinking);
    emit(&status, "nodeGroups:\n%s", groups.text->str);
    emit(out,
         ",'annotations':{'cluster-autoscaler.kubernetes.io/last-updated':'%s'}},'data':{'status':", go_time);
    emit_string(out, status.text->str);
    emit(out, "}");
}

void nodes_create(World *world)
{
    world->nodes = world_create(world, sizeof(Nodes),
                                (Object){.type = TYPE_CONFIGMAP,
                                         .namespace = "kube-system",
                                         .name = "cluster-autoscaler-status",
                                         .write = write_status});
    for (int i = 0; i < GROUP_COUNT; i++)
        world->nodes->groups[i] = GROUPS[i];
    world->nodes->scanned_at = world->nodes->needed_at = world->nodes->sufficed_at = world->now;
}

// The smallest group that can grow, or the largest that can shrink; NULL if there is none.
static SimNodeGroup *choose_group(Nodes *nodes, bool to_grow)
{
    SimNodeGroup *best = NULL;
    for (SimNodeGroup *group = nodes->groups; group < nodes->groups + GROUP_COUNT; group++)
        if (group->for_shop && (to_grow ? group->target < group->max : group->ready > group->min) &&
            (!best || (to_grow ? group->target < best->target : group->target > best->target)))
            best = group;
    return best;
}

static void grow(Nodes *nodes, int cpu, double now)
{
    if (cpu <= capacity(nodes, false))
        nodes->sufficed_at = now;
    for (SimNodeGroup *group; now - nodes->sufficed_at > REACTION_SECONDS && cpu > capacity(nodes, true) &&
                              (group = choose_group(nodes, true));) {
        group->target++;
        group->booted_at = now + BOOT_SECONDS;
    }
    for (SimNodeGroup *group = nodes->groups; group < nodes->groups + GROUP_COUNT; group++)
        if (now >= group->booted_at)
            group->ready = group->target;
}

// It leaves a node's worth of room.
static void shrink(Nodes *nodes, int cpu, double now)
{
    SimNodeGroup *group = cpu + 2 * NODE_CPU <= capacity(nodes, false) ? choose_group(nodes, false) : NULL;
    nodes->shrinking = group;
    if (!group) {
        nodes->needed_at = now;
    } else if (now - nodes->needed_at > UNNEEDED_SECONDS) {
        group->ready--;
        group->target = group->ready;
    }
}

void nodes_tick(World *world)
{
    if (!world_every(world, SCAN_SECONDS))
        return;
    const int cpu = requested_cpu(world, true);
    grow(world->nodes, cpu, world->now);
    shrink(world->nodes, cpu, world->now);
    world->nodes->scanned_at = world->now;
    world_touch(&world->nodes->object);
}
