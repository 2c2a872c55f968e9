#include "backend/demo/values.h"

#include "backend/demo/app_json.h"
#include "backend/demo/parts.h"
#include "util/fnv.h"
#include "util/text.h"

#define HASH_FIELD "{\"cacheEntryHash\":\""

// The hash is of the value itself, written with that field empty.
static void seal(Page *page)
{
    const uint64_t sum = GUINT64_TO_BE(fnv64(FNV64_START, page->text->str, page->text->len));
    g_autofree char *hash = g_base64_encode((const guchar *)&sum, sizeof sum);
    g_string_insert(page->text, strlen(HASH_FIELD), g_strdelimit(g_strdelimit(hash, "+", '-'), "/", '_'));
}

static void write_failure(Page *page, const SimApp *app)
{
    emit(page,
         "null,'mostRecentError':'%s','firstFailureTimestamp':%.0f,'numberOfConsecutiveFailures':%d,"
         "'numberOfCachedResponsesReturned':0}",
         app_json_render_error(page->arena, app), floor(app->first_failure_at), MAX(app->failures, 1));
}

static void write_rendered(Page *page, const SimApp *app, int commit, bool shared)
{
    emit(page, "{'manifests':[");
    for (const Part *part = NULL; (part = parts_next(app, part));) {
        if (part->role == PART_LEFTOVER || (part->role == PART_SHARED) != shared)
            continue;
        emit_next(page, "%s", part_manifest(page->arena, part, &(Rendition){app, commit}));
    }
    emit(page,
         "],'revision':'%s','sourceType':'Kustomize'},'mostRecentError':'','firstFailureTimestamp':0,"
         "'numberOfConsecutiveFailures':0,'numberOfCachedResponsesReturned':0}",
         shared ? shared_revision(page->arena) : service_revision(page->arena, app->service, commit));
}

static void write_manifests(Page *page, const SimApp *app, const Cached *entry)
{
    const bool shared = entry == &app->policies;
    emit(page, HASH_FIELD "','manifestResponse':");
    if (!shared && entry->commit == app->broken_commit)
        write_failure(page, app);
    else
        write_rendered(page, app, entry->commit, shared);
    seal(page);
}

// An app that cannot be rendered has no target, and nothing is known to differ.
static void write_managed_resource(Page *page, const SimApp *app, const Part *part)
{
    const bool differs = !app->fault && part_differs(app, part);
    const char *live = part_manifest(
        page->arena, part, &(Rendition){app, app->releases[0].commit, app->seen_drift, .masked = true});
    const char *target =
        app->fault || part->role == PART_LEFTOVER ? "\"null\""
        : differs ? part_manifest(page->arena, part, &(Rendition){app, app->compared, .masked = true})
                  : live;
    part_emit_reference(page, app, part);
    emit(page, ",'targetState':%s", target);
    emit(page, ",'liveState':%s", live);
    emit(page, ",'normalizedLiveState':%s", live);
    emit(page, ",'predictedLiveState':%s%s}", app->fault ? live : target,
         differs ? ",\"modified\":true" : "");
}

static void write_managed_resources(Page *page, const SimApp *app)
{
    emit(page, "[");
    for (const Part *part = NULL; (part = parts_next(app, part));)
        if (part->role != PART_HOOK)
            write_managed_resource(page, app, part);
    emit(page, "]");
}

// Opens a node of the tree.
static void write_node(Page *page, const SimApp *app, const char *kind, const char *name,
                       const char *parent_kind, const char *parent)
{
    const char *namespace = app->service->name;
    emit_next(page,
              "{%s'version':'v1','kind':'%s','namespace':'%s','name':'%s','uid':'%s','parentRefs':[{'group':"
              "'apps','kind':'%s','namespace':'%s','name':'%s','uid':'%s'}],'createdAt':'%s',"
              "'health':{'status':'%s'",
              text_is(kind, "Pod") ? "" : "\"group\":\"apps\",", kind, namespace, name,
              made_up_uuid(page->arena, name, (uint64_t)*kind), parent_kind, namespace, parent,
              made_up_uuid(page->arena, parent, (uint64_t)*parent_kind), page_time(page, app->releases[0].at),
              app_health_status(app));
}

static void write_pods(Page *page, const SimApp *app)
{
    static const char *const REASONS[] = {"Running", "ContainerCreating", "CrashLoopBackOff"};
    Arena *arena = page->arena;
    const char *name = app->service->name;
    const char *set =
        arena_printf(arena, "%s-%s", name, made_up_hex(arena, name, (uint64_t)app->releases[0].commit, 10));
    write_node(page, app, "ReplicaSet", set, "Deployment", name);
    emit(page, "}}");
    for (uint64_t i = 0; i < (app->seen_drift ? 5 : 2); i++) {
        write_node(page, app, "Pod",
                   arena_printf(arena, "%s-%s", set, made_up_hex(arena, app->object.name, i, 5)),
                   "ReplicaSet", set);
        emit(page, "%s},'info':[{'name':'Status Reason','value':'%s'},{'name':'Containers','value':'%d/1'}]}",
             app->health == HEALTH_DEGRADED ? ",\"message\":\"back-off 5m0s restarting failed container=app\""
                                            : "",
             REASONS[app->health], app->health == HEALTH_HEALTHY);
    }
}

static void write_tree(Page *page, const SimApp *app)
{
    emit(page, "{'nodes':[");
    for (const Part *part = NULL; (part = parts_next(app, part));) {
        const char *name = arena_printf(page->arena, "%s%s", app->service->name, part->suffix);
        part_emit_reference(page, app, part);
        emit(page, ",'uid':'%s','createdAt':'%s'", made_up_uuid(page->arena, name, (uint64_t)*part->kind),
             page_time(page, part->role == PART_HOOK ? app->releases[0].at : app->object.created_at));
        if (text_is(part->kind, "Deployment"))
            emit(page, ",'health':{'status':'%s'}", app_health_status(app));
        else if (text_is(part->kind, "Service"))
            emit(page, ",'health':{'status':'Healthy'}");
        emit(page, "}");
    }
    write_pods(page, app);
    emit(page, "]}");
}

void values_write_app(Page *page, const SimApp *app, const Cached *entry)
{
    if (entry == &app->resources)
        write_managed_resources(page, app);
    else if (entry == &app->tree)
        write_tree(page, app);
    else
        write_manifests(page, app, entry);
}

void values_write_cluster(Page *page, const World *world, const SimCluster *cluster)
{
    emit(page,
         "{'connectionState':{'status':'Successful','message':'','attemptedAt':'%s'},'serverVersion':'v1.34."
         "3',"
         "'cacheInfo':{'resourcesCount':%d,'apisCount':74},'applicationsCount':%u}",
         page_time(page, floor(world->now / MINUTE) * MINUTE), cluster->resources, cluster->apps->len);
}

void values_write_branches(Page *page, const SimService *service)
{
    emit(page, "[['HEAD','ref: refs/heads/main'],['refs/heads/main','%s']]",
         service_revision(page->arena, service, service->head));
}
