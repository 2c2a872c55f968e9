// Follows RefreshApp, Sync, Rollback, SetAppOperation and TerminateOperation in Argo CD's source.
#include "actions/patches.h"

#include "actions/comparison.h"
#include "analysis/fleet/settings.h"
#include "decode/objects.h"
#include "util/text.h"
#include "util/units.h"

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

static void add_target(Arena *arena, cJSON *sync, const cJSON *object, const SyncRequest *request)
{
    const cJSON *spec = json_at(object, "spec");
    copy_list(sync, "sources", json_at(spec, "sources"));
    if (!spec_has_several_sources(spec)) {
        cJSON_AddStringToObject(sync, "revision", request->aim.revisions);
        if (operation_names_sources(spec, request->author.version))
            copy_member(sync, "source", spec_only_source(arena, spec));
        return;
    }
    const GPtrArray *revisions = comma_items(arena, request->aim.revisions);
    cJSON_AddItemToObject(
        sync, "revisions",
        cJSON_CreateStringArray((const char *const *)revisions->pdata, (int)revisions->len));
    // An older server also writes what the user named into the sources.
    int index = 0;
    JSON_EACH (source, version_at_least(request->author.version, 3, 3) ? NULL : sync, "sources") {
        const char *named = comma_item(arena, request->aim.named, index++);
        if (!text_is_empty(named)) {
            cJSON_DeleteItemFromObjectCaseSensitive((cJSON *)source, "targetRevision");
            cJSON_AddStringToObject((cJSON *)source, "targetRevision", named);
        }
    }
}

static void add_deployment(cJSON *sync, const cJSON *entry)
{
    if (!text_is_empty(json_text(entry, "revision")))
        copy_member(sync, "revision", json_at(entry, "revision"));
    copy_list(sync, "revisions", json_at(entry, "revisions"));
    copy_member(sync, "source", json_at(entry, "source"));
    copy_list(sync, "sources", json_at(entry, "sources"));
}

static void add_resources(cJSON *sync, const GPtrArray *resources)
{
    static const char *const MEMBERS[] = {"group", "kind", "name", "namespace"};
    cJSON *list = cJSON_AddArrayToObject(sync, "resources");
    EACH (const cJSON, resource, resources) {
        cJSON *entry = cJSON_CreateObject();
        for (size_t i = 0; i < G_N_ELEMENTS(MEMBERS); i++)
            copy_member(entry, MEMBERS[i], json_member(resource, MEMBERS[i]));
        cJSON_AddItemToArray(list, entry);
    }
}

// The controller takes the options and the retry policy from the operation alone, never from the spec.
static cJSON *new_operation(Arena *arena, const cJSON *object, const SyncRequest *request)
{
    cJSON *operation = cJSON_CreateObject(), *sync = json_ensure(operation, "sync");
    const Aim *aim = &request->aim;
    if (aim->deployment)
        add_deployment(sync, aim->deployment);
    else
        add_target(arena, sync, object, request);
    if (aim->partial)
        add_resources(sync, aim->resources);
    copy_list(sync, "syncOptions", json_at(object, "spec.syncPolicy.syncOptions"));
    json_ensure(sync, aim->deployment ? "syncStrategy.apply" : "syncStrategy.hook");
    if (request->prune)
        cJSON_AddTrueToObject(sync, "prune");
    if (request->dry_run)
        cJSON_AddTrueToObject(sync, "dryRun");
    copy_member(operation, "retry", aim->deployment ? NULL : json_at(object, "spec.syncPolicy.retry"));
    // With it, a retry would go to whatever revision Git has by then, and not to the one that was shown.
    cJSON_DeleteItemFromObjectCaseSensitive(json_ensure(operation, "retry"), "refresh");
    cJSON_AddStringToObject(json_ensure(operation, "initiatedBy"), "username", request->author.user);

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
static cJSON *begin_patch(const cJSON *object)
{
    cJSON *patch = cJSON_CreateArray();
    // Unlike a failed "test", an outdated version is answered with 409, which nothing else is.
    add_change(patch, "replace", "/metadata/resourceVersion",
               cJSON_Duplicate(json_at(object, "metadata.resourceVersion"), false));
    return patch;
}

// A NULL value removes it.
static void annotate(Arena *arena, cJSON *patch, const cJSON *object, const char *name, const char *value)
{
    g_autoptr(GString) escaped = g_string_new(name);
    g_string_replace(escaped, "/", "~1", 0);
    const char *path = arena_printf(arena, "/metadata/annotations/%s", escaped->str);
    if (value && !json_has(object, "metadata.annotations"))
        add_change(patch, "add", "/metadata/annotations", cJSON_CreateObject());
    if (value || json_member(json_at(object, "metadata.annotations"), name))
        add_change(patch, value ? "add" : "remove", path, value ? cJSON_CreateString(value) : NULL);
}

static void leave_pause_note(Arena *arena, cJSON *patch, const cJSON *object, const char *note, double now)
{
    annotate(arena, patch, object, PAUSE_ANNOTATION, note);
    const cJSON *old = json_find(object, "status.conditions", "type", PAUSE_CONDITION);
    const bool adds = note && json_find(object, "metadata.ownerReferences", "kind", "ApplicationSet");
    if ((!old && !adds) || !json_has(object, "status"))
        return;
    cJSON *conditions = cJSON_CreateArray();
    JSON_EACH (condition, object, "status.conditions")
        if (condition != old)
            cJSON_AddItemToArray(conditions, cJSON_Duplicate(condition, true));
    if (adds) {
        cJSON *condition = cJSON_CreateObject();
        cJSON_AddStringToObject(condition, "type", PAUSE_CONDITION);
        cJSON_AddStringToObject(condition, "message", note);
        cJSON_AddStringToObject(condition, "lastTransitionTime", format_time(arena, now));
        cJSON_AddItemToArray(conditions, condition);
    }
    add_change(patch, "add", "/status/conditions", conditions);
}

// An older CRD would drop `enabled`, and auto-sync would stay on.
static bool has_switch(const cJSON *object, const char *version)
{
    return json_has(object, "spec.syncPolicy.automated.enabled") ||
           (version_is_known(version) && version_at_least(version, 3, 1));
}

const char *autosync_field(const cJSON *object, const char *version)
{
    return has_switch(object, version) && json_has(object, "spec.syncPolicy.automated")
               ? "/spec/syncPolicy/automated/enabled"
               : "/spec/syncPolicy/automated";
}

static void add_pause(Arena *arena, cJSON *patch, const cJSON *object, const Author *author)
{
    const cJSON *policy = json_at(object, "spec.syncPolicy");
    const char *field = autosync_field(object, author->version);
    if (has_switch(object, author->version))
        add_change(patch, "add", field, cJSON_CreateFalse());
    else
        add_change(patch, "remove", json_count(policy, "") == 1 ? "/spec/syncPolicy" : field, NULL);
    leave_pause_note(arena, patch, object,
                     arena_printf(arena, "by %s at %s" PAUSE_SETTINGS_LEAD "%s", author->user,
                                  format_time(arena, author->now),
                                  json_print(arena, json_at(policy, "automated"))),
                     author->now);
}

Patch pause_patch(Arena *arena, const cJSON *object, const Author *author)
{
    g_autoptr(cJSON) patch = begin_patch(object);
    add_pause(arena, patch, object, author);
    return (Patch){.type = PATCH_JSON, .body = json_print(arena, patch)};
}

// What the spec still has goes before the note, as somebody may have changed it since.
cJSON *resumed_settings(Arena *arena, const cJSON *object)
{
    static const char *const FLAGS[] = {"prune", "selfHeal", "allowEmpty"};
    const char *note = decode_pause_note(object), *lead = note ? g_strrstr(note, PAUSE_SETTINGS_LEAD) : NULL;
    const char *text = lead ? lead + strlen(PAUSE_SETTINGS_LEAD) : "";
    const cJSON *noted = json_parse(arena, text, strlen(text)),
                *kept = json_at(object, "spec.syncPolicy.automated");
    cJSON *settings = arena_own(arena, cJSON_CreateObject(), (GDestroyNotify)cJSON_Delete);
    for (size_t i = 0; i < G_N_ELEMENTS(FLAGS); i++) {
        const cJSON *flag = json_at(json_has(kept, "") ? kept : noted, FLAGS[i]);
        copy_member(settings, FLAGS[i], cJSON_IsBool(flag) ? flag : NULL);
    }
    if (json_has(noted, "enabled"))
        cJSON_AddTrueToObject(settings, "enabled");
    return settings;
}

Patch unnote_patch(Arena *arena, const cJSON *object)
{
    g_autoptr(cJSON) patch = begin_patch(object);
    leave_pause_note(arena, patch, object, NULL, NAN);
    return (Patch){.type = PATCH_JSON, .body = json_print(arena, patch)};
}

Patch resume_patch(Arena *arena, const cJSON *object)
{
    g_autoptr(cJSON) patch = begin_patch(object);
    if (!json_has(object, "spec.syncPolicy"))
        add_change(patch, "add", "/spec/syncPolicy", cJSON_CreateObject());
    add_change(patch, "add", "/spec/syncPolicy/automated",
               cJSON_Duplicate(resumed_settings(arena, object), true));
    leave_pause_note(arena, patch, object, NULL, NAN);
    return (Patch){.type = PATCH_JSON, .body = json_print(arena, patch)};
}

// One from before the operation's start would not count, and a later one would hold for the next too.
Patch approval_patch(Arena *arena, const cJSON *object, double now)
{
    g_autoptr(cJSON) patch = begin_patch(object);
    annotate(arena, patch, object, APPROVAL_ANNOTATION,
             format_time(arena, fmax(now, json_time(object, "status.operationState.startedAt"))));
    return (Patch){.type = PATCH_JSON, .body = json_print(arena, patch)};
}

Patch sync_patch(Arena *arena, const cJSON *object, const SyncRequest *request)
{
    g_autoptr(cJSON) patch = begin_patch(object);
    if (request->aim.pauses && !request->dry_run)
        add_pause(arena, patch, object, &request->author);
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
