// Writes the simulated cache values of apps, clusters and repositories.
#include "backend/demo/cache_json.h"

#include "backend/demo/app_json.h"
#include "backend/demo/app_resources.h"
#include "util/fnv.h"
#include "util/text.h"

#define HASH_FIELD "{\"cacheEntryHash\":\""

// The hash is of the value itself, written with that field empty.
static void seal(Emitter *out)
{
    const uint64_t sum = GUINT64_TO_BE(fnv64(FNV64_START, out->text->str, out->text->len));
    g_autofree char *hash = g_base64_encode((const guchar *)&sum, sizeof sum);
    g_string_insert(out->text, strlen(HASH_FIELD), g_strdelimit(g_strdelimit(hash, "+", '-'), "/", '_'));
}

static void write_failure(Emitter *out, const SimApp *app)
{
    emit(out,
         "null,'mostRecentError':'%s','firstFailureTimestamp':%.0f,'numberOfConsecutiveFailures':%d,"
         "'numberOfCachedResponsesReturned':0}",
         app_json_render_error(out->arena, app), floor(app->first_failure_at), MAX(app->failures, 1));
}

static void write_rendered(Emitter *out, const SimApp *app, int commit, bool shared)
{
    emit(out, "{'manifests':[");
    for (const SimResource *resource = NULL; (resource = app_resources_next(app, resource));) {
        if (resource->role == RESOURCE_LEFTOVER || (resource->role == RESOURCE_SHARED) != shared)
            continue;
        emit_next(
            out, "%s",
            app_resources_manifest(out->arena, resource, &(ManifestInputs){.app = app, .commit = commit}));
    }
    emit(out,
         "],'revision':'%s','sourceType':'Kustomize'},'mostRecentError':'','firstFailureTimestamp':0,"
         "'numberOfConsecutiveFailures':0,'numberOfCachedResponsesReturned':0}",
         shared ? inventory_shared_revision(out->arena)
                : inventory_revision(out->arena, app->service, commit));
}

static void write_manifests(Emitter *out, const SimApp *app, const SimCacheEntry *entry)
{
    const bool shared = entry == &app->policies;
    emit(out, HASH_FIELD "','manifestResponse':");
    if (!shared && entry->commit == app->broken_commit)
        write_failure(out, app);
    else
        write_rendered(out, app, entry->commit, shared);
    seal(out);
}

// An app that cannot be rendered has no target, and nothing is known to differ.
static void write_managed_resource(Emitter *out, const SimApp *app, const SimResource *resource)
{
    const bool differs = !app->fault && app_resources_differs(app, resource);
    const char *live = app_resources_manifest(
        out->arena, resource,
        &(ManifestInputs){
            .app = app, .commit = app->releases[0].commit, .drifted = app->seen_drift, .masked = true});
    const char *target =
        app->fault || resource->role == RESOURCE_LEFTOVER ? "\"null\""
        : differs
            ? app_resources_manifest(out->arena, resource,
                                     &(ManifestInputs){.app = app, .commit = app->compared, .masked = true})
            : live;
    app_resources_emit_reference(out, app, resource);
    emit(out, ",'targetState':%s", target);
    emit(out, ",'liveState':%s", live);
    emit(out, ",'normalizedLiveState':%s", live);
    emit(out, ",'predictedLiveState':%s%s}", app->fault ? live : target, differs ? ",\"modified\":true" : "");
}

static void write_managed_resources(Emitter *out, const SimApp *app)
{
    emit(out, "[");
    for (const SimResource *resource = NULL; (resource = app_resources_next(app, resource));)
        if (resource->role != RESOURCE_HOOK)
            write_managed_resource(out, app, resource);
    emit(out, "]");
}

// Opens a node of the tree.
static void write_node(Emitter *out, const SimApp *app, const char *kind, const char *name,
                       const char *parent_kind, const char *parent)
{
    const char *namespace = app->service->name;
    emit_next(out,
              "{%s'version':'v1','kind':'%s','namespace':'%s','name':'%s','uid':'%s','parentRefs':[{'group':"
              "'apps','kind':'%s','namespace':'%s','name':'%s','uid':'%s'}],'createdAt':'%s',"
              "'health':{'status':'%s'",
              text_is(kind, "Pod") ? "" : "\"group\":\"apps\",", kind, namespace, name,
              names_uuid(out->arena, name, (uint64_t)*kind), parent_kind, namespace, parent,
              names_uuid(out->arena, parent, (uint64_t)*parent_kind), emitter_time(out, app->releases[0].at),
              inventory_health_status(app));
}

static void write_pods(Emitter *out, const SimApp *app)
{
    static const char *const REASONS[] = {"Running", "ContainerCreating", "CrashLoopBackOff"};
    Arena *arena = out->arena;
    const char *name = app->service->name;
    const char *set =
        arena_printf(arena, "%s-%s", name, names_hex(arena, name, (uint64_t)app->releases[0].commit, 10));
    write_node(out, app, "ReplicaSet", set, "Deployment", name);
    emit(out, "}}");
    for (uint64_t i = 0; i < (app->seen_drift ? 5 : 2); i++) {
        write_node(out, app, "Pod",
                   arena_printf(arena, "%s-%s", set, names_hex(arena, app->object.name, i, 5)), "ReplicaSet",
                   set);
        emit(out, "%s},'info':[{'name':'Status Reason','value':'%s'},{'name':'Containers','value':'%d/1'}]}",
             app->health == HEALTH_DEGRADED ? ",\"message\":\"back-off 5m0s restarting failed container=app\""
                                            : "",
             REASONS[app->health], app->health == HEALTH_HEALTHY);
    }
}

static void write_tree(Emitter *out, const SimApp *app)
{
    emit(out, "{'nodes':[");
    for (const SimResource *resource = NULL; (resource = app_resources_next(app, resource));) {
        const char *name = arena_printf(out->arena, "%s%s", app->service->name, resource->suffix);
        app_resources_emit_reference(out, app, resource);
        emit(out, ",'uid':'%s','createdAt':'%s'", names_uuid(out->arena, name, (uint64_t)*resource->kind),
             emitter_time(out,
                          resource->role == RESOURCE_HOOK ? app->releases[0].at : app->object.created_at));
        if (text_is(resource->kind, "Deployment"))
            emit(out, ",'health':{'status':'%s'}", inventory_health_status(app));
        else if (text_is(resource->kind, "Service"))
            emit(out, ",'health':{'status':'Healthy'}");
        emit(out, "}");
    }
    write_pods(out, app);
    emit(out, "]}");
}

void cache_json_write_app(Emitter *out, const SimApp *app, const SimCacheEntry *entry)
{
    if (entry == &app->resources)
        write_managed_resources(out, app);
    else if (entry == &app->tree)
        write_tree(out, app);
    else
        write_manifests(out, app, entry);
}

void cache_json_write_cluster(Emitter *out, const World *world, const SimCluster *cluster)
{
    emit(out,
         "{'connectionState':{'status':'Successful','message':'','attemptedAt':'%s'},'serverVersion':'v1.34."
         "3',"
         "'cacheInfo':{'resourcesCount':%d,'apisCount':74},'applicationsCount':%u}",
         emitter_time(out, floor(world->now / MINUTE) * MINUTE), cluster->resources, cluster->apps->len);
}

void cache_json_write_branches(Emitter *out, const SimService *service)
{
    emit(out, "[['HEAD','ref: refs/heads/main'],['refs/heads/main','%s']]",
         inventory_revision(out->arena, service, service->head));
}
