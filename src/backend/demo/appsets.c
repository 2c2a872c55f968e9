// Writes the ApplicationSets as JSON, and runs their progressive syncs.
#include "backend/demo/appsets.h"

#include "backend/demo/app_json.h"
#include "backend/demo/reconcile.h"

constexpr int LOOK_SECONDS = 1;
constexpr int MOST_AT_ONCE = 12;

typedef enum { MEMBER_HEALTHY, MEMBER_WAITING, MEMBER_PENDING, MEMBER_PROGRESSING } MemberStatus;

static const struct {
    const char *name, *message;
} STATUSES[] = {
    [MEMBER_HEALTHY] =
        {.name = "Healthy",
         .message = "Application resource became Healthy, updating status from Progressing to Healthy"},
    [MEMBER_WAITING] = {.name = "Waiting",
                        .message = "Application has pending changes, setting status to Waiting"},
    [MEMBER_PENDING] = {.name = "Pending",
                        .message = "Application moved to Pending status, watching for the Application "
                                   "resource to start Progressing"},
    [MEMBER_PROGRESSING] =
        {.name = "Progressing",
         .message = "Application resource became Progressing, updating status from Pending to Progressing"},
};

typedef struct {
    SimApp *app;
    MemberStatus status;
    int wave, commit;
    double changed_at;
} SetMember;

typedef struct {
    Object object;
    const SimService *service;
    GPtrArray *members; // of a rolling set, else NULL
    int wave;           // that is being rolled out, or NONE
    double wave_since;
} SimAppSet;

static void write_strategy(Emitter *out)
{
    emit(out, ",'strategy':{'type':'RollingSync','rollingSync':{'steps':[");
    for (int wave = 0; wave <= LAST_WAVE; wave++)
        emit_next(out, "{'matchExpressions':[{'key':'env','operator':'In','values':['%s']}],'maxUpdate':%d}",
                  WAVES[wave], MOST_AT_ONCE);
    emit(out, "]}}");
}

static void write_spec(Emitter *out, const SimService *service)
{
    emit(out,
         "'spec':{'goTemplate':true,'generators':[{'clusters':{'selector':{'matchLabels':"
         "{'services.example.com/%s':'true'}}}}],'template':{'metadata':{'name':'%s-{{.name}}','labels':"
         "{'env':'{{.metadata.labels.env}}','team':'%s'}},'spec':{'project':'%s',",
         service->name, service->name, service->team, service->team);
    app_json_emit_source(out, service, "{{.name}}");
    emit(out, ",'destination':{%s,'namespace':'%s'},'revisionHistoryLimit':%d,",
         ((const SimApp *)service->apps->pdata[0])->by_name ? "\"name\":\"{{.name}}\""
                                                            : "\"server\":\"{{.server}}\"",
         service->namespace, HISTORY_KEPT);
    app_json_emit_policy(out, app_json_automation(true));
    emit(out, "}}");
    if (service->set_kind == SET_LENIENT)
        emit(out, ",'ignoreApplicationDifferences':[{'jsonPointers':['/spec/syncPolicy']}],"
                  "'preservedFields':{'annotations':['" APPROVAL_KEY "']}");
    if (service->set_kind == SET_ROLLING)
        write_strategy(out);
    emit(out, "}");
}

static void write_condition(Emitter *out, const char *type, bool holds, const char *reason,
                            const char *message, const char *since)
{
    emit_next(out, "{'type':'%s','status':'%s','reason':'%s','message':'%s','lastTransitionTime':'%s'}", type,
              holds ? "True" : "False", reason, message, since);
}

static void write_members(Emitter *out, const SimAppSet *set)
{
    emit(out, ",'applicationStatus':[");
    EACH (const SetMember, member, set->members)
        if (!member->app->object.deleted)
            emit_next(
                out,
                "{'application':'%s','status':'%s','step':'%d','message':'%s','lastTransitionTime':'%s',"
                "'targetRevisions':['%s']}",
                member->app->object.name, STATUSES[member->status].name, member->wave + 1,
                STATUSES[member->status].message, emitter_time(out, member->changed_at),
                inventory_revision(out->arena, set->service, member->commit));
    emit(out, "]");
}

static void write_set(Emitter *out, const Object *object)
{
    static const char GENERATED[] = "All applications have been generated successfully";
    const SimAppSet *set = (const SimAppSet *)object;
    const char *since = emitter_time(out, object->created_at);
    emit(out, "},");
    write_spec(out, set->service);
    emit(out, ",'status':{'conditions':[");
    write_condition(out, "ErrorOccurred", false, "ApplicationSetUpToDate", GENERATED, since);
    write_condition(out, "ParametersGenerated", true, "ParametersGenerated",
                    "Successfully generated parameters for all Applications", since);
    write_condition(out, "ResourcesUpToDate", true, "ApplicationSetUpToDate", GENERATED, since);
    if (set->members && set->wave == NONE)
        write_condition(out, "RolloutProgressing", false, "ApplicationSetRolloutComplete",
                        "ApplicationSet Rollout has completed", emitter_time(out, set->wave_since));
    else if (set->members)
        write_condition(
            out, "RolloutProgressing", true, "ApplicationSetModified",
            arena_printf(out->arena, "ApplicationSet is performing rollout of step %d", set->wave + 1),
            emitter_time(out, set->wave_since));
    emit(out, "]");
    if (set->members)
        write_members(out, set);
    emit(out, "}");
}

static void write_failing_set(Emitter *out, const Object *object)
{
    static const char ERROR[] =
        "error generating params from git: error getting directories from repo: error "
        "retrieving Git Directories: rpc error: code = Internal desc = unable to resolve "
        "git revision : unable to resolve 'master' to a commit SHA";
    static const char REPO[] = "https://git.example.com/platform/tenants.git";
    const char *since = emitter_time(out, object->created_at);
    emit(out,
         "},'spec':{'generators':[{'git':{'repoURL':'%s','revision':'master','directories':[{'path':'*'}]}}],"
         "'template':{'metadata':{'name':'tenant-{{path}}'},'spec':{'project':'platform','source':{'repoURL':"
         "'%s',"
         "'path':'{{path}}'},'destination':{'name':'in-cluster'}}}},'status':{'conditions':[",
         REPO, REPO);
    write_condition(out, "ErrorOccurred", true, "ApplicationGenerationFromParamsError", ERROR, since);
    write_condition(out, "ParametersGenerated", false, "ErrorOccurred", ERROR, since);
    write_condition(out, "ResourcesUpToDate", false, "ErrorOccurred", ERROR, since);
    emit(out, "]}");
}

void appsets_create_failing(World *world)
{
    world_create(
        world, sizeof(Object),
        (Object){
            .type = TYPE_APPSET, .namespace = HOME_NAMESPACE, .name = "tenants", .write = write_failing_set});
}

static void move_member(SimAppSet *set, SetMember *member, MemberStatus status)
{
    member->status = status;
    member->changed_at = set->object.world->now;
    world_touch(&set->object);
}

static void observe(SimAppSet *set, SetMember *member)
{
    const SimApp *app = member->app;
    const bool sound = !inventory_is_operating(app) && inventory_sync(app) == SYNC_SYNCED &&
                       app->health == HEALTH_HEALTHY && app->reconciled_at >= app->rolled_out_at;
    if (app->compared != member->commit) {
        member->commit = app->compared;
        move_member(set, member, MEMBER_WAITING);
    } else if (member->status == MEMBER_PENDING && app->operation.phase != PHASE_REQUESTED) {
        move_member(set, member, MEMBER_PROGRESSING);
    } else if (member->status != MEMBER_HEALTHY && sound) {
        move_member(set, member, MEMBER_HEALTHY);
    }
}

static void start_syncs(SimAppSet *set)
{
    int room = MOST_AT_ONCE;
    EACH (const SetMember, member, set->members)
        room -= member->wave == set->wave && member->status > MEMBER_WAITING;
    EACH (SetMember, member, set->members) {
        if (member->wave != set->wave || member->status != MEMBER_WAITING ||
            inventory_is_operating(member->app) || room-- <= 0)
            continue;
        move_member(set, member, MEMBER_PENDING);
        reconcile_request_sync(member->app,
                               (SimOperation){.commit = member->commit,
                                              .prune = true,
                                              .automated = true,
                                              .user = g_quark_from_static_string(SET_CONTROLLER)});
    }
}

// A step begins when every app of the steps before it is healthy on the head.
static void roll(void *context)
{
    SimAppSet *set = context;
    int wave = NONE;
    EACH (SetMember, member, set->members) {
        observe(set, member);
        const bool done = member->status == MEMBER_HEALTHY && member->commit == set->service->head;
        if (!done && !member->app->object.deleted && (wave == NONE || member->wave < wave))
            wave = member->wave;
    }
    if (wave != set->wave) {
        set->wave = wave;
        set->wave_since = set->object.world->now;
        world_touch(&set->object);
    }
    start_syncs(set);
    world_after(set->object.world, LOOK_SECONDS, roll, set);
}

static void start_rolling(World *world, SimAppSet *set)
{
    set->members = arena_list(world->arena);
    EACH (SimApp, app, set->service->apps) {
        SetMember *member = ARENA_NEW(world->arena, SetMember, 1);
        *member = (SetMember){.app = app,
                              .wave = names_wave(app->cluster->name),
                              .commit = app->compared,
                              .changed_at = app->health_changed_at};
        set->wave_since = fmax(set->wave_since, member->changed_at);
        g_ptr_array_add(set->members, member);
    }
    world_after(world, LOOK_SECONDS, roll, set);
}

static const SimApp *first_generated(const SimService *service)
{
    EACH (const SimApp, app, service->apps)
        if (app->generated)
            return app;
    return NULL;
}

void appsets_create(World *world)
{
    EACH (SimService, service, world->services) {
        const SimApp *app = service->set ? NULL : first_generated(service);
        if (!app)
            continue;
        SimAppSet *set = world_create(world, sizeof(SimAppSet),
                                      (Object){.type = TYPE_APPSET,
                                               .namespace = app->object.namespace,
                                               .name = service->name,
                                               .write = write_set});
        set->service = service;
        set->wave = NONE;
        service->set = &set->object;
        if (service->set_kind == SET_ROLLING)
            start_rolling(world, set);
    }
}
