// Gives clusters to the simulated controllers, and runs their work queues.
#include "backend/demo/shards.h"

#include "backend/demo/reconcile.h"

#include <string.h>

constexpr int HEARTBEAT_SECONDS = 10;
constexpr int REDIS_REQUESTS_PER_REFRESH = 2;

static void observe(Durations *durations, double seconds, double times)
{
    const int bucket = seconds > 0 ? (int)ceil(log10(seconds)) - SHORTEST_BUCKET : 0;
    durations->buckets[CLAMP(bucket, 0, DURATION_BUCKETS - 1)] += times;
    durations->sum += seconds * times;
}

static bool is_refresh(const WorkQueue *queue)
{
    return queue == &queue->controller->queues[QUEUE_REFRESH];
}

static void finish_work(void *context);

static void hand_out_work(WorkQueue *queue)
{
    World *world = queue->controller->pod->object.world;
    while (queue->waiting.length && (int)queue->running.length < queue->workers) {
        WorkItem *work = g_queue_pop_head_link(&queue->waiting)->data;
        g_hash_table_remove(queue->queued, work->app);
        g_queue_push_tail_link(&queue->running, &work->link);
        work->started_at = world->now;
        observe(&queue->wait, world->now - work->queued_at + world_between(world, 2e-5, 4e-4), 1);
        double seconds = 0;
        if (!work->app->object.deleted)
            seconds =
                is_refresh(queue) ? reconcile_begin_refresh(work->app) : reconcile_begin_operation(work->app);
        work->end = world_after(world, seconds, finish_work, work);
    }
}

// A queue holds each app once.
static void enqueue(WorkQueue *queue, SimApp *app)
{
    if (!g_hash_table_add(queue->queued, app))
        return;
    WorkItem *work = g_new(WorkItem, 1);
    *work =
        (WorkItem){.link = {.data = work}, .queue = queue, .app = app, .queued_at = app->object.world->now};
    g_queue_push_tail_link(&queue->waiting, &work->link);
    queue->adds++;
    hand_out_work(queue);
}

static void finish_refresh(SimController *controller, SimApp *app, double seconds)
{
    KnownCluster *known = shards_known_cluster(controller, app->cluster);
    known->reconciles++;
    known->reconcile_seconds += seconds;
    if (rollout_ready(rollout_of(app->object.world, ROLE_REDIS)))
        controller->redis_requests += REDIS_REQUESTS_PER_REFRESH;
    else
        controller->redis_failures += REDIS_REQUESTS_PER_REFRESH;
    pod_log_refresh(controller->log, app, seconds);
    reconcile_finish_refresh(app, controller->pod->started_at);
    enqueue(&controller->queues[QUEUE_OPERATION], app);
}

static void finish_work(void *context)
{
    g_autofree WorkItem *work = context;
    WorkQueue *queue = work->queue;
    const double seconds = work->app->object.world->now - work->started_at;
    g_queue_unlink(&queue->running, &work->link);
    observe(&queue->work, seconds, 1);
    if (shards_known_cluster(queue->controller, work->app->cluster)->owned) {
        if (is_refresh(queue))
            finish_refresh(queue->controller, work->app, seconds);
        else
            reconcile_finish_operation(work->app);
    }
    hand_out_work(queue);
}

static SimController *owner_in(const SimPod *pod, const SimApp *app)
{
    return pod && pod->controller && shards_known_cluster(pod->controller, app->cluster)->owned
               ? pod->controller
               : NULL;
}

static void wake(SimApp *app, int storm_events)
{
    EACH (const SimPod, pod, rollout_of(app->object.world, ROLE_CONTROLLER)->pods) {
        SimController *controller = owner_in(pod, app);
        if (controller) {
            shards_known_cluster(controller, app->cluster)->storm_events += storm_events;
            enqueue(&controller->queues[QUEUE_REFRESH], app);
        }
    }
}

void shards_wake(SimApp *app)
{
    wake(app, 0);
}

void shards_disturb(SimApp *app)
{
    wake(app, 1);
}

bool shards_serve(const SimApp *app)
{
    EACH (const SimPod, pod, rollout_of(app->object.world, ROLE_CONTROLLER)->pods)
        if (owner_in(pod, app))
            return true;
    return false;
}

// A process that has been running for hours has counted their work.
static void invent_past(SimController *controller, const SimCluster *cluster, double since)
{
    const double now = controller->pod->object.world->now;
    const double usual_seconds[QUEUE_COUNT] = {0.38, 1e-4};
    const double count = floor(cluster->apps->len * (now - since) / RESYNC_SECONDS);
    *shards_known_cluster(controller, cluster) =
        (KnownCluster){.owned = true,
                       .owned_since = since,
                       .reconciles = count,
                       .reconcile_seconds = count * usual_seconds[QUEUE_REFRESH]};
    controller->redis_requests += count * REDIS_REQUESTS_PER_REFRESH;
    controller->pod->object.world->cache_hits += floor(1.94 * count);
    controller->pod->object.world->cache_misses += floor(0.06 * count);
    for (QueueIndex index = 0; index < QUEUE_COUNT; index++) {
        controller->queues[index].adds += count;
        observe(&controller->queues[index].wait, 2e-4, count);
        observe(&controller->queues[index].work, usual_seconds[index], count);
    }
}

static void set_owned(SimController *controller, const SimCluster *cluster, bool owned)
{
    const World *world = controller->pod->object.world;
    KnownCluster *known = shards_known_cluster(controller, cluster);
    const bool gained = owned && !known->owned;
    known->owned = owned;
    if (gained && controller->pod->started_at < world->born_at && !world->ticks) {
        invent_past(controller, cluster, controller->pod->started_at);
    } else if (gained) {
        known->owned_since = world->now;
        EACH (SimApp, app, cluster->apps)
            enqueue(&controller->queues[QUEUE_REFRESH], app);
    }
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp((*(SimCluster *const *)a)->id, (*(SimCluster *const *)b)->id);
}

static void distribute(SimController *controller)
{
    const World *world = controller->pod->object.world;
    g_autoptr(Arena) scratch = arena_new(0);
    GPtrArray *clusters = arena_list(scratch);
    g_array_set_size(controller->known_clusters, world->clusters->len);
    EACH (SimCluster, cluster, world->clusters) {
        if (cluster->removed)
            set_owned(controller, cluster, false);
        else
            g_ptr_array_add(clusters, cluster);
    }
    g_ptr_array_sort(clusters, compare_ids);
    ShardInput *inputs = ARENA_NEW(scratch, ShardInput, clusters->len);
    Placement *placements = ARENA_NEW(scratch, Placement, clusters->len);
    EACH (const SimCluster, cluster, clusters)
        inputs[cluster_index] =
            (ShardInput){.id = cluster->id, .pin = cluster->pin, .weight = cluster->weight};
    sharding_place(controller->algorithm, controller->shard_count, inputs, clusters->len, placements);
    EACH (const SimCluster, cluster, clusters)
        set_owned(controller, cluster, placements[cluster_index].shard == controller->shard);
}

void shards_redistribute(World *world)
{
    EACH (const SimPod, pod, rollout_of(world, ROLE_CONTROLLER)->pods)
        if (pod && pod->controller)
            distribute(pod->controller);
}

// Growing adds slots, and shrinking empties them all.
static int take_slot(SimPod *pod)
{
    World *world = pod->object.world;
    const int replicas = pod->owner->replicas;
    if ((int)world->slots->len > replicas)
        g_ptr_array_set_size(world->slots, 0);
    g_ptr_array_set_size(world->slots, replicas);
    world_touch(world->shard_map);
    guint slot;
    if (!g_ptr_array_find(world->slots, pod, &slot) && !g_ptr_array_find(world->slots, NULL, &slot))
        return NONE;
    world->slots->pdata[slot] = pod;
    return (int)slot;
}

void shards_tick(World *world)
{
    const SimWorkload *owner = rollout_of(world, ROLE_CONTROLLER);
    if (!world->dynamic ||
        !(world_every(world, HEARTBEAT_SECONDS) || (int)world->slots->len > owner->replicas))
        return;
    EACH (SimPod, pod, owner->pods) {
        if (!pod || !pod->controller)
            continue;
        const int shard = take_slot(pod);
        if (shard != pod->controller->shard) {
            pod->controller->shard = shard;
            distribute(pod->controller);
        }
    }
}

void shards_start(SimPod *pod)
{
    const World *world = pod->object.world;
    const int count = MAX(1, world->dynamic ? pod->owner->replicas : pod->template.shard_count);
    SimController *controller = g_new(SimController, 1);
    pod->controller = controller;
    *controller = (SimController){
        .pod = pod,
        .shard_count = count,
        .algorithm = world->algorithm,
        .shard = world->dynamic ? take_slot(pod) : sharding_pod_shard(count, (int)pod->ordinal),
        .known_clusters = g_array_new(FALSE, TRUE, sizeof(KnownCluster)),
        .log = pod_log_new(),
        .queues = {{.controller = controller,
                    .workers = world->status_workers,
                    .queued = g_hash_table_new(NULL, NULL)},
                   {.controller = controller,
                    .workers = world->operation_workers,
                    .queued = g_hash_table_new(NULL, NULL)}},
    };
    distribute(controller);
}

static void drop_work(World *world, GQueue *list)
{
    while (list->length) {
        WorkItem *work = g_queue_pop_head_link(list)->data;
        timer_queue_cancel(world->timers, work->end);
        g_free(work);
    }
}

void shards_stop(SimPod *pod)
{
    World *world = pod->object.world;
    SimController *controller = g_steal_pointer(&pod->controller);
    guint slot;
    if (!controller)
        return;
    if (g_ptr_array_find(world->slots, pod, &slot)) {
        world->slots->pdata[slot] = NULL;
        world_touch(world->shard_map);
    }
    for (QueueIndex index = 0; index < QUEUE_COUNT; index++) {
        drop_work(world, &controller->queues[index].waiting);
        drop_work(world, &controller->queues[index].running);
        g_hash_table_unref(controller->queues[index].queued);
    }
    g_array_unref(controller->known_clusters);
    pod_log_free(controller->log);
    g_free(controller);
}
