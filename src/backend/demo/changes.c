// Applies scaling, pins, failures and commits to the world.
#include "backend/demo/changes.h"

#include "backend/demo/app_patch.h"
#include "backend/demo/reconcile.h"
#include "backend/demo/routine.h"
#include "backend/demo/shards.h"
#include "util/text.h"

constexpr int OUTAGE_SECONDS = 3 * MINUTE;

static void change_clusters(World *world, const StageChange *change)
{
    SimCluster *removed = inventory_cluster(world, change->remove_server);
    if (removed)
        inventory_remove_cluster(world, removed);
    if (change->add_cluster) {
        const int room = DEMO_MOST_APPS - (int)world->stores[TYPE_APP].all->len;
        inventory_add_cluster(world, CLAMP(change->added_apps, 0, room));
    }
    for (size_t i = 0; i < change->pin_count; i++) {
        SimCluster *cluster = inventory_cluster(world, change->pins[i].server);
        if (cluster)
            inventory_pin(world, cluster, change->pins[i].shard);
    }
    if (removed || change->add_cluster || change->pin_count)
        shards_redistribute(world);
}

// Sets the count that the pods divide by and their algorithm, and restarts them if either is news to one.
static void reconfigure(SimWorkload *controllers, const Algorithm *algorithm)
{
    World *world = controllers->object.world;
    if (algorithm && algorithm != world->algorithm) {
        world->algorithm = algorithm;
        world->settings_edited_at = world->now;
        world_touch(world->parameters);
    }
    bool outdated = !world->dynamic && controllers->template.shard_count != controllers->replicas;
    EACH (const SimPod, pod, controllers->pods)
        if (pod && pod->controller)
            outdated |= pod->controller->shard_count != controllers->replicas ||
                        pod->controller->algorithm != world->algorithm;
    controllers->template.shard_count = controllers->replicas;
    if (outdated)
        rollout_restart(controllers);
}

void changes_apply(World *world, const StageChange *change)
{
    SimWorkload *controllers = rollout_of(world, ROLE_CONTROLLER);
    if (change->replicas >= 0)
        rollout_scale(controllers, MIN(change->replicas, MOST_REPLICAS));
    if (change->scale_only)
        return;
    change_clusters(world, change);
    if (change->replicas > 0 || change->algorithm)
        reconfigure(controllers, algorithm_named(change->algorithm));
    if (change->fail_pod)
        rollout_crash((SimPod *)world_find(world, TYPE_POD, HOME_NAMESPACE, change->fail_pod),
                      OUTAGE_SECONDS);
}

// One controller fails, the last; of the others, every pod.
static void fail_role(World *world, SimRole role)
{
    const SimWorkload *workload = rollout_of(world, role);
    EACH (SimPod, pod, workload->pods)
        if (role != ROLE_CONTROLLER || (int)pod_index == workload->replicas - 1)
            rollout_crash(pod, INFINITY);
}

static void terminate(SimApp *app)
{
    if (app->operation.phase == PHASE_RUNNING)
        reconcile_request_termination(app);
}

static void refresh(SimApp *app)
{
    reconcile_request_refresh(app, REFRESH_NORMAL);
}

static void each_app(World *world, const char *glob, void (*act)(SimApp *app))
{
    if (glob)
        EACH (SimApp, app, world->stores[TYPE_APP].all)
            if (!app->object.deleted && text_glob(glob, app->object.name))
                act(app);
}

void changes_play(World *world, const ScenarioStep *step)
{
    changes_apply(world, &step->change);
    if (step->restart)
        rollout_restart(rollout_of(world, ROLE_CONTROLLER));
    if (step->fail != ROLE_NOBODY)
        fail_role(world, step->fail);
    if (step->mend != ROLE_NOBODY)
        rollout_mend(rollout_of(world, step->mend));
    if (step->storm)
        EACH (SimCluster, cluster, world->clusters)
            cluster->stormy = text_glob(step->storm, cluster->name);
    if (step->commit)
        routine_commit(world, step);
    each_app(world, step->terminate, terminate);
    each_app(world, step->refresh, refresh);
    each_app(world, step->approve, app_patch_approve);
    each_app(world, step->pause, app_patch_pause);
    each_app(world, step->roll_back, app_patch_roll_back);
    if (!isnan(step->load))
        world->load = step->load;
}
