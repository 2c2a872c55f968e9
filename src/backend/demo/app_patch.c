// Patches an Application's JSON, and takes over what has changed in it.
#include "backend/demo/app_patch.h"

#include "backend/demo/app_json.h"
#include "backend/demo/app_resources.h"
#include "backend/demo/json_patch.h"
#include "backend/demo/reconcile.h"
#include "backend/demo/shards.h"
#include "backend/outcome.h"
#include "model/argo.h"
#include "util/text.h"

#define AUTOMATED "spec.syncPolicy.automated"

constexpr int SHORTEST_SHA = 7;
constexpr int UNDO_SECONDS = 2;

static int commit_named(Arena *arena, const SimService *service, const char *revision)
{
    if (text_is_empty(revision) || text_is(revision, "main") || text_is(revision, "HEAD"))
        return service->head;
    for (int commit = service->head; commit > 0 && strlen(revision) >= SHORTEST_SHA; commit--)
        if (g_str_has_prefix(inventory_revision(arena, service, commit), revision))
            return commit;
    return NONE;
}

static uint16_t chosen_resources(Arena *arena, const SimApp *app, const cJSON *sync)
{
    uint16_t chosen = 0;
    for (const SimResource *resource = NULL; (resource = app_resources_next(app, resource));) {
        const char *name = arena_printf(arena, "%s%s", app->service->name, resource->suffix);
        JSON_EACH (choice, sync, "resources")
            if (text_is(json_text(choice, "name"), name) &&
                text_is(json_text(choice, "kind"), resource->kind) &&
                text_is(text_or(json_text(choice, "group"), ""), resource->group))
                chosen |= app_resources_bit(resource);
    }
    return chosen;
}

static void take_operation(Arena *arena, SimApp *app, const cJSON *operation)
{
    const cJSON *sync = json_at(operation, "sync");
    const char *revision = text_or(json_text(json_first(sync, "revisions"), ""), json_text(sync, "revision"));
    const char *user = json_text(operation, "initiatedBy.username");
    const int commit = commit_named(arena, app->service, revision);
    const bool partial = json_first(sync, "resources");
    reconcile_request_sync(
        app,
        (SimOperation){
            .commit = commit,
            .revision = commit == NONE ? text_clean(app->object.world->arena, revision, TEXT_LIMIT) : NULL,
            .prune = json_is_true(sync, "prune"),
            .dry_run = json_is_true(sync, "dryRun"),
            .skips_hooks = partial || json_has(sync, "syncStrategy.apply"),
            .partial = partial,
            .chosen = chosen_resources(arena, app, sync),
            .user = user ? g_quark_from_string(text_clean(arena, user, TEXT_LIMIT)) : 0,
            .request = g_strdup(json_print(arena, operation)),
        });
}

static void take_annotations(Arena *arena, SimApp *app, cJSON *annotations)
{
    const char *refresh = json_member_text(annotations, REFRESH_KEY);
    const double approved_at = json_time(json_member(annotations, APPROVAL_KEY), "");
    app->refresh = !refresh ? REFRESH_NONE : text_is(refresh, "hard") ? REFRESH_HARD : REFRESH_NORMAL;
    app->approved_at = isnan(approved_at) ? 0 : approved_at;
    // These two are written from the app's state.
    cJSON_DeleteItemFromObjectCaseSensitive(annotations, REFRESH_KEY);
    if (app->is_child)
        cJSON_DeleteItemFromObjectCaseSensitive(annotations, TRACKING_KEY);
    g_free(app->annotations);
    app->annotations =
        cJSON_IsObject(annotations) && annotations->child ? g_strdup(json_print(arena, annotations)) : NULL;
}

static void restore_automation(void *context)
{
    SimApp *app = context;
    g_free(g_steal_pointer(&app->automation));
    app->automated = app->declared_automated;
    app->self_heal = app->declared_self_heal;
    world_touch(&app->object);
    shards_wake(app);
}

static void take_automation(Arena *arena, SimApp *app, const cJSON *automation)
{
    g_free(app->automation);
    app->automation = g_strdup(json_print(arena, automation));
    app->automated = cJSON_IsObject(automation) && !cJSON_IsFalse(json_at(automation, "enabled"));
    app->self_heal = app->automated && json_is_true(automation, "selfHeal");
    if (app->is_child || (app->generated && app->service->set_kind != SET_LENIENT))
        world_after(app->object.world, UNDO_SECONDS, restore_automation, app);
}

static bool has_changed(const cJSON *before, const cJSON *after, const char *path)
{
    const cJSON *old = json_at(before, path), *new = json_at(after, path);
    return old != new && !cJSON_Compare(old, new, true);
}

static void take_changes(Arena *arena, SimApp *app, const cJSON *before, const cJSON *after)
{
    const bool annotated = has_changed(before, after, "metadata.annotations");
    const bool respecified = has_changed(before, after, AUTOMATED);
    if (annotated)
        take_annotations(arena, app, json_at(after, "metadata.annotations"));
    if (respecified)
        take_automation(arena, app, json_at(after, AUTOMATED));
    if (annotated || respecified) {
        world_touch(&app->object);
        shards_wake(app);
    }
    if (json_has(after, "operation.sync") && has_changed(before, after, "operation"))
        take_operation(arena, app, json_at(after, "operation"));
    if (text_is(json_text(after, "status.operationState.phase"), "Terminating") &&
        app->operation.phase == PHASE_RUNNING)
        reconcile_request_termination(app);
}

Outcome app_patch_apply(SimApp *app, PatchType type, const char *body)
{
    g_autoptr(Arena) scratch = arena_new(0);
    const cJSON *patch = body ? json_parse_exact(scratch, body, strlen(body)) : NULL;
    if (type == PATCH_JSON ? !cJSON_IsArray(patch) : !cJSON_IsObject(patch))
        return outcome_of_status(400, "the patch is malformed");
    Emitter out = emitter_new(scratch);
    world_write(&out, &app->object);
    const cJSON *before = json_parse(scratch, out.text->str, out.text->len);
    g_autoptr(cJSON) after = cJSON_Duplicate(before, true);
    if (type == PATCH_MERGE)
        json_merge_patch(after, patch);
    else if (!json_patch_apply(after, patch))
        return outcome_of_status(422, "the server rejected our request due to an error in our request");
    if (json_has(after, "metadata.resourceVersion") && has_changed(before, after, "metadata.resourceVersion"))
        return outcome_of_status(HTTP_CONFLICT,
                                 "the object has been modified; please apply your changes to the "
                                 "latest version and try again");
    take_changes(scratch, app, before, after);
    return (Outcome){.status = HTTP_OK};
}

void app_patch_pause(SimApp *app)
{
    g_autoptr(Arena) scratch = arena_new(0);
    Emitter out = emitter_new(scratch);
    emit(&out,
         "{'metadata':{'annotations':{'" PAUSE_ANNOTATION "':'by " ADMIN " at %s" PAUSE_SETTINGS_LEAD "{}'}},"
         "'spec':{'syncPolicy':{'automated':{'enabled':false}}}}",
         emitter_time(&out, app->object.world->now));
    if (app->automated)
        app_patch_apply(app, PATCH_MERGE, out.text->str);
}

// To the newest entry of its history that is not of the head.
void app_patch_roll_back(SimApp *app)
{
    const int head = app->service->head;
    const SimRelease *release = app->releases;
    while (release < app->releases + HISTORY_KEPT - 1 && release->commit == head)
        release++;
    if (app->automated || inventory_is_operating(app) || app->operation.commit != head || !release->commit)
        return;
    g_autoptr(Arena) scratch = arena_new(0);
    Emitter out = emitter_new(scratch);
    emit(&out, "{'operation':{'initiatedBy':{'username':'" ADMIN "'},'sync':{'syncStrategy':{'apply':{}},");
    app_json_emit_source(&out, app->service, app->cluster->name);
    app_json_emit_revision(&out, app->service, release->commit);
    emit(&out, "}}}");
    app_patch_apply(app, PATCH_MERGE, out.text->str);
}

void app_patch_approve(SimApp *app)
{
    g_autoptr(Arena) scratch = arena_new(0);
    Emitter out = emitter_new(scratch);
    emit(&out, "{'metadata':{'annotations':{'" APPROVAL_KEY "':'%s'}}}",
         emitter_time(&out, app->object.world->now));
    if (inventory_guards_leftover(app) && inventory_is_operating(app))
        app_patch_apply(app, PATCH_MERGE, out.text->str);
}
