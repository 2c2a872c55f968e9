// Pushes commits, meddles with resources and wakes the apps.
#include "backend/demo/routine.h"

#include "backend/demo/reconcile.h"
#include "backend/demo/rollout.h"
#include "backend/demo/shards.h"
#include "util/text.h"

static void push_commit(SimService *service, SimFlaw flaw)
{
    const int head = ++service->head;
    service->flawed = flaw;
    service->has_hook |= flaw == FLAW_HOOK;
    EACH (SimApp, app, service->apps) {
        app->broken_commit = flaw == FLAW_RENDERING ? head : app->broken_commit;
        app->hanging_commit = flaw == FLAW_HOOK ? head : app->hanging_commit;
        app->crashing_commit = flaw == FLAW_CRASH ? head : app->crashing_commit;
        shards_wake(app);
    }
}

static bool is_hit(const SimApp *app, const char *glob)
{
    return glob && text_glob(glob, app->object.name);
}

void routine_commit(World *world, const ScenarioStep *step)
{
    EACH (SimService, service, world->services) {
        bool matches = false;
        EACH (const SimApp, app, service->apps)
            matches |= is_hit(app, step->commit);
        if (!matches)
            continue;
        push_commit(service, step->flaw);
        EACH (SimApp, app, service->apps) {
            app->crashing_commit = is_hit(app, step->crashes) ? service->head : app->crashing_commit;
            app->rejected_commit = is_hit(app, step->rejects) ? service->head : app->rejected_commit;
            app->pruning_commit = is_hit(app, step->prunes) ? service->head : app->pruning_commit;
            service->flawed |= is_hit(app, step->crashes) || is_hit(app, step->rejects);
        }
    }
}

// Each tick has its own share of the apps. The stride keeps those of one cluster apart in time.
static void resync(World *world)
{
    const guint round = (guint)(RESYNC_SECONDS / WORLD_TICK), stride = 37;
    const GPtrArray *apps = world->stores[TYPE_APP].all;
    for (guint i = world->ticks % round * stride % round; i < apps->len; i += round)
        shards_wake(apps->pdata[i]);
}

// Somebody edits a Deployment by hand, or gets round to a sync that is due and that nobody has paused.
static void meddle(SimService *service)
{
    EACH (SimApp, app, service->apps) {
        if (!app->automated && !inventory_is_frozen(app) && !inventory_is_operating(app) &&
            !app->object.deleted && !app->automation && inventory_sync(app) == SYNC_OUT_OF_SYNC)
            reconcile_request_sync(
                app, (SimOperation){.commit = app->compared, .user = g_quark_from_static_string(ADMIN)});
        if (app->self_heal && !service->has_autoscaler && world_chance(app->object.world, 0.002)) {
            app->drifted = true;
            shards_wake(app);
        }
    }
}

// A push to a repository that a team's apps share changes none of them, but each has to look.
static void call_webhook(World *world)
{
    const char *team = ((const SimService *)world_pick(world, world->services))->team;
    EACH (const SimService, service, world->services)
        if (text_is(service->team, team))
            EACH (SimApp, app, service->apps)
                shards_wake(app);
}

static void blow_storms(World *world)
{
    EACH (const SimCluster, cluster, world->clusters)
        if (cluster->stormy)
            EACH (SimApp, app, cluster->apps)
                if (world_chance(world, 0.2))
                    shards_disturb(app);
}

// So that there is always a sync to look at and to terminate, and never one that is stuck.
static void keep_migrating(World *world)
{
    SimService *service =
        world->services->len > SERVICE_MIGRATING ? world->services->pdata[SERVICE_MIGRATING] : NULL;
    for (guint i = 0; service && !service->flawed && i < service->apps->len; i++) {
        const SimApp *app = service->apps->pdata[i];
        if (app->hook_seconds && app->operation.phase == PHASE_SUCCEEDED &&
            app->operation.commit == service->head)
            push_commit(service, FLAW_NONE);
    }
}

void routine_tick(World *world)
{
    SimService *service = world_pick(world, world->services);
    resync(world);
    blow_storms(world);
    if (!service->scripted && world_chance(world, WORLD_TICK / 10) && !service->flawed)
        push_commit(service, FLAW_NONE);
    keep_migrating(world);
    if (!service->scripted && world_chance(world, WORLD_TICK) &&
        rollout_ready(rollout_of(world, ROLE_REPO_SERVER)))
        meddle(service);
    if (world_every(world, 35))
        call_webhook(world);
}
