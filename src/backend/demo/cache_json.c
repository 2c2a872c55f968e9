// Writes the simulated cache values of apps, clusters and repositories.
#include "backend/demo/cache_json.h"

#include "backend/demo/app_json.h"
#include "backend/demo/app_nodes.h"
#include "backend/demo/parent.h"
#include "util/fnv.h"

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
    parent_emit_children(out, app, CHILD_MANIFEST);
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
    ManifestInputs inputs = app_resources_live(app, resource);
    inputs.masked = true;
    const char *live = app_resources_manifest(out->arena, resource, &inputs);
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
    parent_emit_children(out, app, CHILD_STATES);
    emit(out, "]");
}

void cache_json_write_app(Emitter *out, const SimApp *app, const SimCacheEntry *entry)
{
    if (entry == &app->resources)
        write_managed_resources(out, app);
    else if (entry == &app->tree)
        app_nodes_write_tree(out, app);
    else
        write_manifests(out, app, entry);
}

void cache_json_write_cluster(Emitter *out, const World *world, const SimCluster *cluster)
{
    emit(out,
         "{'connectionState':{'status':'Successful','message':'','attemptedAt':'%s'},'serverVersion':"
         "'" KUBERNETES_VERSION "',"
         "'cacheInfo':{'resourcesCount':%d,'apisCount':74},'applicationsCount':%u}",
         emitter_time(out, floor(world->now / MINUTE) * MINUTE), cluster->resources, cluster->apps->len);
}

void cache_json_write_branches(Emitter *out, const SimService *service)
{
    emit(out, "[['HEAD','ref: refs/heads/main'],['refs/heads/main','%s']]",
         inventory_revision(out->arena, service, service->head));
}
