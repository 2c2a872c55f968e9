// Follows RefreshApp, Sync with SetAppOperation, and TerminateOperation in Argo CD's source.
#include "actions/patches.h"

#include "actions/comparison.h"
#include "analysis/fleet/settings.h"
#include "util/text.h"

#define HYDRATE_ANNOTATION "argocd.argoproj.io/hydrate"
#define ID_LABEL "argotop request"

static void copy_member(cJSON *to, const char *name, const cJSON *value)
{
    if (json_has(value, ""))
        cJSON_AddItemToObject(to, name, cJSON_Duplicate(value, true));
}

static void copy_list(cJSON *to, const char *name, const cJSON *list)
{
    if (json_first(list, ""))
        copy_member(to, name, list);
}

// With the fraction of the second, as the controller tells two requests apart by it.
static const char *precise_time(Arena *arena, double time)
{
    g_autoptr(GDateTime) second = g_date_time_new_from_unix_utc((gint64)time);
    g_autoptr(GDateTime) moment = g_date_time_add_seconds(second, time - floor(time));
    return arena_own(arena, g_date_time_format_iso8601(moment), g_free);
}

static void add_request(Arena *arena, cJSON *patch, const cJSON *object, const char *annotation, bool hard,
                        const RefreshRequest *request)
{
    cJSON *annotations = json_ensure(patch, "metadata.annotations");
    // Somebody else's hard request stays one.
    hard |= text_is(json_member_text(json_at(object, "metadata.annotations"), annotation), "hard");
    cJSON_AddStringToObject(annotations, annotation, hard ? "hard" : "normal");
    // Without it a request made during another is lost; but an older controller would never remove it.
    if (version_at_least(request->version, 3, 6))
        cJSON_AddStringToObject(annotations, arena_printf(arena, "%s-timestamp", annotation),
                                precise_time(arena, request->now));
}

Patch refresh_patch(Arena *arena, const cJSON *object, const RefreshRequest *request)
{
    g_autoptr(cJSON) patch = cJSON_CreateObject();
    add_request(arena, patch, object, REFRESH_ANNOTATION, request->hard, request);
    if (request->hydrate && json_has(object, "spec.sourceHydrator"))
        add_request(arena, patch, object, HYDRATE_ANNOTATION,
                    request->hard && version_at_least(request->version, 3, 5), request);
    return (Patch){.type = PATCH_MERGE, .body = json_print(arena, patch)};
}

// An older controller is left to read a single source from the spec.
static bool operation_names_sources(const cJSON *spec, const char *version)
{
    return spec_has_several_sources(spec) || version_at_least(version, 3, 2);
}

bool sync_may_lose_nulls(const cJSON *object, const char *version)
{
    const cJSON *spec = json_at(object, "spec");
    return operation_names_sources(spec, version) && spec_has_null_value(spec);
}

static void add_target(Arena *arena, cJSON *sync, const cJSON *object, const char *version)
{
    const cJSON *spec = json_at(object, "spec");
    copy_list(sync, "sources", json_at(spec, "sources"));
    if (spec_has_several_sources(spec)) {
        copy_member(sync, "revisions", json_at(object, "status.sync.revisions"));
        return;
    }
    copy_member(sync, "revision", json_at(object, "status.sync.revision"));
    if (operation_names_sources(spec, version))
        copy_member(sync, "source", spec_only_source(arena, spec));
}

// The controller takes the options and the retry policy from the operation alone, never from the spec.
static cJSON *new_operation(Arena *arena, const cJSON *object, const SyncRequest *request)
{
    cJSON *operation = cJSON_CreateObject(), *sync = json_ensure(operation, "sync");
    add_target(arena, sync, object, request->version);
    copy_list(sync, "syncOptions", json_at(object, "spec.syncPolicy.syncOptions"));
    json_ensure(sync, "syncStrategy.hook");
    if (request->prune)
        cJSON_AddTrueToObject(sync, "prune");
    if (request->dry_run)
        cJSON_AddTrueToObject(sync, "dryRun");
    copy_member(operation, "retry", json_at(object, "spec.syncPolicy.retry"));
    // With it, a retry would go to whatever revision Git has by then, and not to the one that was shown.
    cJSON_DeleteItemFromObjectCaseSensitive(json_ensure(operation, "retry"), "refresh");
    cJSON_AddStringToObject(json_ensure(operation, "initiatedBy"), "username", request->user);

    cJSON *info = cJSON_CreateObject();
    cJSON_AddStringToObject(info, "name", ID_LABEL);
    cJSON_AddStringToObject(info, "value", request->id);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(operation, "info"), info);
    return operation;
}

// Takes `value` over, which may be NULL.
static void add_change(cJSON *patch, const char *verb, const char *path, cJSON *value)
{
    cJSON *change = cJSON_CreateObject();
    cJSON_AddStringToObject(change, "op", verb);
    cJSON_AddStringToObject(change, "path", path);
    if (value)
        cJSON_AddItemToObject(change, "value", value);
    cJSON_AddItemToArray(patch, change);
}

// A merge patch would drop every null, and in Helm's values a null removes the chart's default.
Patch sync_patch(Arena *arena, const cJSON *object, const SyncRequest *request)
{
    g_autoptr(cJSON) patch = cJSON_CreateArray();
    // Unlike a failed "test", an outdated version is answered with 409, which nothing else is.
    add_change(patch, "replace", "/metadata/resourceVersion",
               cJSON_Duplicate(json_at(object, "metadata.resourceVersion"), false));
    add_change(patch, "add", "/operation", new_operation(arena, object, request));
    // Removing what is not there is an error.
    add_change(patch, "add", "/status/operationState", cJSON_CreateObject());
    add_change(patch, "remove", "/status/operationState", NULL);
    return (Patch){.type = PATCH_JSON, .body = json_print(arena, patch)};
}

Patch terminate_patch(Arena *arena, const cJSON *object)
{
    g_autoptr(cJSON) patch = cJSON_CreateObject();
    copy_member(json_ensure(patch, "metadata"), "resourceVersion",
                json_at(object, "metadata.resourceVersion"));
    cJSON_AddStringToObject(json_ensure(patch, "status.operationState"), "phase", "Terminating");
    return (Patch){.type = PATCH_MERGE, .body = json_print(arena, patch)};
}

bool operation_has_id(const cJSON *operation, const char *id)
{
    return text_is(json_text(json_find(operation, "info", "name", ID_LABEL), "value"), id);
}
