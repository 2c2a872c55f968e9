#include "analysis/actions.h"

#include "analysis/windows.h"
#include "decode/objects.h"
#include "util/text.h"

#define ID_LABEL "argotop request"

const char *refresh_refusal(const App *app)
{
    return app->skipped ? "it is annotated skip-reconcile, so no controller would pick this up" : NULL;
}

const char *sync_refusal(Arena *arena, const Model *model, const App *app, double now)
{
    if (app->deleting)
        return "it is being deleted";
    if (app->operation_requested || phase_is_running(app->phase))
        return "another operation is running";
    return app->skipped ? refresh_refusal(app) : windows_refusal(arena, model, app, now);
}

const char *terminate_refusal(const App *app)
{
    if (text_is(app->phase, "Terminating"))
        return "its operation is being terminated already";
    return text_is(app->phase, "Running") ? NULL : "no operation is running";
}

// Go leaves zero values out when it writes an object, though a user may have written them.
static bool is_zero(const cJSON *node)
{
    if (!node || cJSON_IsNull(node) || cJSON_IsFalse(node))
        return true;
    if (!cJSON_IsObject(node))
        return cJSON_IsArray(node) ? !node->child
                                   : text_is(json_text(node, ""), "") || json_number(node, "") == 0;
    JSON_EACH (member, node, "")
        if (!is_zero(member))
            return false;
    return true;
}

static bool equivalent(const cJSON *a, const cJSON *b)
{
    if (is_zero(a) || is_zero(b))
        return is_zero(a) && is_zero(b);
    if (cJSON_IsArray(a) && cJSON_IsArray(b)) {
        for (a = a->child, b = b->child; a && b && equivalent(a, b); a = a->next)
            b = b->next;
        return !a && !b;
    }
    if (!cJSON_IsObject(a) || !cJSON_IsObject(b))
        return cJSON_Compare(a, b, true);
    JSON_EACH (member, a, "")
        if (!equivalent(member, json_member(b, member->string)))
            return false;
    JSON_EACH (member, b, "")
        if (!json_member(a, member->string) && !is_zero(member))
            return false;
    return true;
}

static bool compared_to_spec(const cJSON *spec, const cJSON *compared)
{
    const char *sources = json_first(spec, "sources") ? "sources" : "source";
    const char *cluster =
        text_is_empty(json_text(spec, "destination.name")) ? "destination.server" : "destination.name";
    const cJSON *hydrated = json_at(spec, "sourceHydrator.syncSource");
    const bool same_source =
        hydrated
            ? equivalent(json_at(hydrated, "targetBranch"), json_at(compared, "source.targetRevision")) &&
                  equivalent(json_at(hydrated, "path"), json_at(compared, "source.path"))
            : equivalent(json_at(spec, sources), json_at(compared, sources));
    return same_source && equivalent(json_at(spec, cluster), json_at(compared, cluster)) &&
           equivalent(json_at(spec, "destination.namespace"), json_at(compared, "destination.namespace"));
}

static bool is_resolved(const char *revision)
{
    return !text_is_empty(revision) && !text_is(revision, "HEAD");
}

const char *revision_refusal(Arena *arena, const App *app, const cJSON *object)
{
    const cJSON *sync = json_at(object, "status.sync");
    if (app->comparison_error ||
        (app->error && !text_is(app->sync, "Synced") && !text_is(app->sync, "OutOfSync")))
        return arena_printf(arena, "it cannot be compared: %s", app->error);
    if (!app->sync || text_is(app->sync, "Unknown"))
        return "its sync status is unknown";
    if (!compared_to_spec(json_at(object, "spec"), json_at(sync, "comparedTo")))
        return "its spec has changed since it was last compared";
    // A list of any other length would make the controller ignore all of its revisions.
    const int sources = json_count(object, "spec.sources");
    bool resolved =
        sources ? json_count(sync, "revisions") == sources : is_resolved(json_text(sync, "revision"));
    JSON_EACH (revision, sources ? sync : NULL, "revisions")
        resolved &= is_resolved(json_text(revision, ""));
    return resolved ? NULL : "its status does not name one revision for each source";
}

const GPtrArray *sync_prunable(Arena *arena, const cJSON *object)
{
    GPtrArray *titles = arena_list(arena);
    JSON_EACH (resource, object, "status.resources")
        if (json_is_true(resource, "requiresPruning") && !json_is_true(resource, "hook"))
            g_ptr_array_add(titles, (char *)decode_resource_title(arena, resource));
    return titles;
}

const char *sync_basis(Arena *arena, const cJSON *object)
{
    const GPtrArray *prunable = sync_prunable(arena, object);
    return arena_printf(arena, "%s\n%s\n%s\n%s\n%s", json_print(arena, json_at(object, "metadata.uid")),
                        json_print(arena, json_at(object, "spec")),
                        json_print(arena, json_at(object, "status.sync.revision")),
                        json_print(arena, json_at(object, "status.sync.revisions")),
                        text_join(arena, prunable, prunable->len));
}

const char *terminate_basis(Arena *arena, const cJSON *object)
{
    return arena_printf(arena, "%s\n%s", json_print(arena, json_at(object, "metadata.uid")),
                        json_print(arena, json_at(object, "status.operationState.startedAt")));
}

static void copy_member(cJSON *to, const char *name, const cJSON *value)
{
    if (value)
        cJSON_AddItemToObject(to, name, cJSON_Duplicate(value, true));
}

static cJSON *conditional_patch(const cJSON *object)
{
    cJSON *patch = cJSON_CreateObject();
    copy_member(json_ensure(patch, "metadata"), "resourceVersion",
                json_at(object, "metadata.resourceVersion"));
    return patch;
}

const char *refresh_patch(Arena *arena, const cJSON *object, bool hard)
{
    g_autoptr(cJSON) patch = cJSON_CreateObject();
    cJSON *annotations = json_ensure(patch, "metadata.annotations");
    // Somebody else's hard refresh stays one.
    hard |= text_is(json_member_text(json_at(object, "metadata.annotations"), REFRESH_ANNOTATION), "hard");
    cJSON_AddStringToObject(annotations, REFRESH_ANNOTATION, hard ? "hard" : "normal");
    if (json_has(object, "spec.sourceHydrator"))
        cJSON_AddStringToObject(annotations, "argocd.argoproj.io/hydrate", "normal");
    return json_print(arena, patch);
}

// The controller takes the options and the retry policy from the operation alone, never from the spec.
const char *sync_patch(Arena *arena, const cJSON *object, const SyncRequest *request)
{
    g_autoptr(cJSON) patch = conditional_patch(object);
    cJSON *operation = json_ensure(patch, "operation"), *sync = json_ensure(operation, "sync");
    const bool several = json_first(object, "spec.sources");
    const char *revision = several ? "revisions" : "revision", *source = several ? "sources" : "source";
    copy_member(sync, revision, json_member(json_at(object, "status.sync"), revision));
    copy_member(sync, source, json_member(json_at(object, "spec"), source));
    copy_member(sync, "syncOptions", json_at(object, "spec.syncPolicy.syncOptions"));
    cJSON_AddBoolToObject(sync, "prune", request->prune);
    cJSON_AddBoolToObject(sync, "dryRun", request->dry_run);
    copy_member(operation, "retry", json_at(object, "spec.syncPolicy.retry"));
    // With it, a retry would go to whatever revision Git has by then.
    cJSON_DeleteItemFromObjectCaseSensitive(json_at(operation, "retry"), "refresh");
    cJSON_AddStringToObject(json_ensure(operation, "initiatedBy"), "username", request->user);

    cJSON *info = cJSON_CreateObject();
    cJSON_AddStringToObject(info, "name", ID_LABEL);
    cJSON_AddStringToObject(info, "value", request->id);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(operation, "info"), info);
    cJSON_AddNullToObject(json_ensure(patch, "status"), "operationState");
    return json_print(arena, patch);
}

const char *terminate_patch(Arena *arena, const cJSON *object)
{
    g_autoptr(cJSON) patch = conditional_patch(object);
    cJSON_AddStringToObject(json_ensure(patch, "status.operationState"), "phase", "Terminating");
    return json_print(arena, patch);
}

bool operation_has_id(const cJSON *operation, const char *id)
{
    return text_is(json_text(json_find(operation, "info", "name", ID_LABEL), "value"), id);
}
