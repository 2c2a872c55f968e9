// Writes a simulated Application as JSON.
#include "backend/demo/app_json.h"

#include "backend/demo/app_resources.h"
#include "backend/demo/parent.h"
#include "util/text.h"

static const char *const PHASES[] = {
    [PHASE_RUNNING] = "Running",     [PHASE_TERMINATING] = "Terminating",
    [PHASE_SUCCEEDED] = "Succeeded", [PHASE_FAILED] = "Failed",
    [PHASE_ERROR] = "Error",
};

// The members that an Application repeats, written once.
typedef struct {
    Emitter *out;
    const SimApp *app;
    const char *source, *destination;
} AppWriter;

void app_json_emit_source(Emitter *out, const SimService *service, const char *cluster)
{
    emit(out, "%s{'repoURL':'%s','path':'overlays/%s','targetRevision':'main'}",
         service->has_two_sources ? "\"sources\":[" : "\"source\":", service->repo, cluster);
    if (service->has_two_sources)
        emit(out, ",{'repoURL':'" SHARED_REPO "','path':'baseline','targetRevision':'main'}]");
}

static const char *source_member(Arena *arena, const SimApp *app)
{
    Emitter out = emitter_new(arena);
    app_json_emit_source(&out, app->service, app->cluster->name);
    return out.text->str;
}

static const char *destination_member(Arena *arena, const SimApp *app)
{
    Emitter out = emitter_new(arena);
    emit(&out, "'destination':{'%s':'%s','namespace':'%s'}", app->by_name ? "name" : "server",
         app->by_name ? app->cluster->name : app->cluster->server, app->service->namespace);
    return out.text->str;
}

void app_json_emit_revision(Emitter *out, const SimService *service, int commit)
{
    const char *revision = inventory_revision(out->arena, service, commit);
    if (service->has_two_sources)
        emit_next(out, "'revisions':['%s','%s']", revision, inventory_shared_revision(out->arena));
    else
        emit_next(out, "'revision':'%s'", revision);
}

static void write_revision(const AppWriter *writer, int commit)
{
    app_json_emit_revision(writer->out, writer->app->service, commit);
}

static void write_initiator(Emitter *out, bool automated, GQuark user)
{
    g_string_append(out->text, automated ? "\"initiatedBy\":{\"automated\":true" : "\"initiatedBy\":{");
    if (user) {
        emit_next(out, "'username':");
        emit_string(out, g_quark_to_string(user));
    }
    g_string_append_c(out->text, '}');
}

static void write_operation(const AppWriter *writer)
{
    const SimOperation *operation = &writer->app->operation;
    if (operation->request) {
        emit_next(writer->out, "'operation':%s", operation->request);
        return;
    }
    emit_next(writer->out, "'operation':{");
    write_initiator(writer->out, operation->automated, operation->user);
    emit(writer->out, ",'sync':{%s", operation->prune ? "\"prune\":true" : "");
    write_revision(writer, operation->commit);
    emit(writer->out, "}}");
}

static void write_sync_result(const AppWriter *writer)
{
    Emitter *out = writer->out;
    const SimApp *app = writer->app;
    const SimOperation *operation = &app->operation;
    const bool rejected = operation->phase == PHASE_FAILED && operation->commit == app->rejected_commit;
    emit(out, ",'syncResult':{%s", writer->source);
    write_revision(writer, operation->commit);
    emit(out, ",'resources':[");
    for (const SimResource *resource = NULL; (resource = app_resources_next(app, resource));) {
        if (resource->role == RESOURCE_HOOK && operation->hook_ends_at) {
            app_resources_emit_reference(out, app, resource);
            emit(out, ",'hookType':'PreSync','hookPhase':'%s','syncPhase':'PreSync'}",
                 operation->hook_ended         ? "Succeeded"
                 : inventory_is_operating(app) ? "Running"
                                               : PHASES[operation->phase]);
        } else if (rejected && operation->hook_ended && text_is(resource->kind, "Deployment")) {
            app_resources_emit_reference(out, app, resource);
            emit(out, ",'status':'SyncFailed','hookPhase':'Failed','syncPhase':'Sync','message':");
            emit_string(out, REJECTION);
            emit(out, "}");
        } else if (operation->phase == PHASE_SUCCEEDED && resource->role == RESOURCE_PLAIN &&
                   (operation->partial ? app_resources_is_chosen(app, resource)
                                       : resource->differs != NULL)) {
            app_resources_emit_reference(out, app, resource);
            emit(out, ",'status':'Synced','message':'configured%s','hookPhase':'Running','syncPhase':'Sync'}",
                 operation->dry_run ? " (dry run)" : "");
        }
    }
    emit(out, "]}");
}

const char *app_json_operation_message(Arena *arena, const SimApp *app)
{
    if (app->operation.message)
        return app->operation.message;
    return arena_printf(arena,
                        app->operation.hook_ended
                            ? "waiting for pruning confirmation of /ConfigMap/%s-old-flags"
                            : "waiting for completion of hook batch/Job/%s-migrate",
                        app->service->name);
}

static void write_operation_state(const AppWriter *writer)
{
    Emitter *out = writer->out;
    const SimOperation *operation = &writer->app->operation;
    emit(out, ",'operationState':{'phase':'%s','startedAt':'%s','message':", PHASES[operation->phase],
         emitter_time(out, operation->started_at));
    emit_string(out, app_json_operation_message(out->arena, writer->app));
    if (!inventory_is_operating(writer->app))
        emit(out, ",'finishedAt':'%s'", emitter_time(out, operation->finished_at));
    write_operation(writer);
    if (operation->commit != NONE)
        write_sync_result(writer);
    emit(out, "}");
}

static void write_history(const AppWriter *writer)
{
    Emitter *out = writer->out;
    emit(out, ",'history':[");
    for (int i = HISTORY_KEPT; i-- > 0;) {
        const SimRelease *release = &writer->app->releases[i];
        if (!release->commit)
            continue;
        emit_next(out, "{'id':%d,'deployStartedAt':'%s','deployedAt':'%s',%s,", release->id,
                  emitter_time(out, release->at - release->seconds), emitter_time(out, release->at),
                  writer->source);
        write_initiator(out, release->automated, release->user);
        write_revision(writer, release->commit);
        emit(out, "}");
    }
    emit(out, "]");
}

static void write_resources(Emitter *out, const SimApp *app)
{
    emit(out, ",'resources':[");
    for (const SimResource *resource = NULL; (resource = app_resources_next(app, resource));) {
        if (resource->role == RESOURCE_HOOK)
            continue;
        app_resources_emit_reference(out, app, resource);
        if (resource->role == RESOURCE_LEFTOVER)
            emit(out, ",'requiresPruning':true%s",
                 inventory_guards_leftover(app) ? ",\"requiresDeletionConfirmation\":true" : "");
        emit(out, ",'status':'%s'}",
             app->fault                             ? "Unknown"
             : app_resources_differs(app, resource) ? "OutOfSync"
                                                    : "Synced");
    }
    parent_emit_children(out, app, CHILD_STATUS);
    emit(out, "]");
}

const char *app_json_render_error(Arena *arena, const SimApp *app)
{
    return arena_printf(arena,
                        "`kustomize build overlays/%s` failed exit status 1: Error: accumulating resources: "
                        "open cronjob.yaml: no such file or directory",
                        app->cluster->name);
}

static void write_condition(Emitter *out, const SimApp *app)
{
    const char *cause =
        app->fault == FAULT_NO_REPO_SERVER
            ? "Unavailable desc = connection error: dial tcp 10.96.0.81:8081: connect: connection refused"
            : arena_printf(out->arena, "Unknown desc = %s%s",
                           app->fault == FAULT_CACHED ? "Manifest generation error (cached): " : "",
                           app_json_render_error(out->arena, app));
    emit(
        out,
        ",'conditions':[{'type':'ComparisonError','lastTransitionTime':'%s','message':'Failed to load target "
        "state: failed to generate manifest for source 1 of %d: rpc error: code = %s'}]",
        emitter_time(out, app->fault_since), 1 + app->service->has_two_sources, cause);
}

static void write_status(const AppWriter *writer)
{
    Emitter *out = writer->out;
    const SimApp *app = writer->app;
    emit(out,
         ",'status':{'controllerNamespace':'" HOME_NAMESPACE "','reconciledAt':'%s','health':{'status':'%s',"
         "'lastTransitionTime':'%s'},'resourceHealthSource':'appTree','summary':{",
         emitter_time(out, app->reconciled_at), inventory_health_status(app),
         emitter_time(out, app->health_changed_at));
    if (!app->service->is_parent) {
        emit(out, "'images':[");
        app_resources_emit_images(out, app->service, app->live);
        emit(out, "]");
    }
    emit(out, "},%s,'sync':{'status':'%s','comparedTo':{%s,%s}",
         app->service->has_two_sources ? "\"sourceTypes\":[\"Kustomize\",\"Kustomize\"]"
                                       : "\"sourceType\":\"Kustomize\"",
         inventory_sync_status(app), writer->source, writer->destination);
    write_revision(writer, app->compared);
    emit(out, "}");
    if (app->fault)
        write_condition(out, app);
    if (app->operation.phase != PHASE_REQUESTED)
        write_operation_state(writer);
    write_history(writer);
    write_resources(out, app);
    emit(out, "}");
}

const char *app_json_automation(bool self_heal)
{
    return self_heal ? "{\"prune\":true,\"selfHeal\":true}" : "{\"prune\":true,\"selfHeal\":false}";
}

void app_json_emit_policy(Emitter *out, const char *automation)
{
    emit(out, "'syncPolicy':{'syncOptions':['CreateNamespace=true']");
    if (automation)
        emit(out, ",'automated':%s", automation);
    emit(out, "}");
}

// A rolling ApplicationSet turns its apps' auto-sync off.
static const char *declared_automation(const SimApp *app)
{
    if (app->service->set_kind == SET_ROLLING)
        return "{\"enabled\":false,\"prune\":true,\"selfHeal\":true}";
    return app->declared_automated ? app_json_automation(app->declared_self_heal) : NULL;
}

static void write_spec(const AppWriter *writer, const char *automation)
{
    emit(writer->out, "'spec':{'project':'%s',%s,%s,'revisionHistoryLimit':%d,", writer->app->service->team,
         writer->source, writer->destination, HISTORY_KEPT);
    app_json_emit_policy(writer->out, text_is(automation, "null") ? NULL : automation);
    emit(writer->out, "}");
}

static AppWriter writer_of(Emitter *out, const SimApp *app)
{
    return (AppWriter){.out = out,
                       .app = app,
                       .source = source_member(out->arena, app),
                       .destination = destination_member(out->arena, app)};
}

void app_json_emit_declared_spec(Emitter *out, const SimApp *app)
{
    const AppWriter writer = writer_of(out, app);
    write_spec(&writer, declared_automation(app));
}

static void write_annotations(Emitter *out, const SimApp *app)
{
    if (!app->refresh && !app->is_child && !app->annotations)
        return;
    emit(out, ",'annotations':{");
    if (app->annotations)
        emit(out, "%.*s", (int)strlen(app->annotations) - 2, app->annotations + 1);
    if (app->refresh)
        emit_next(out, "'" REFRESH_KEY "':'%s'", app->refresh == REFRESH_HARD ? "hard" : "normal");
    if (app->is_child)
        parent_emit_tracking(out, app);
    emit(out, "}");
}

void app_json_write(Emitter *out, const Object *object)
{
    const SimApp *app = (const SimApp *)object;
    const AppWriter writer = writer_of(out, app);
    write_annotations(out, app);
    if (app->generated)
        emit(out,
             ",'ownerReferences':[{'apiVersion':'argoproj.io/v1alpha1','kind':'ApplicationSet','name':'%s',"
             "'uid':'%s','controller':true,'blockOwnerDeletion':true}]",
             app->service->set->name, world_uid(out->arena, app->service->set));
    emit(out, "},");
    write_spec(&writer, app->automation ? app->automation : declared_automation(app));
    if (inventory_is_operating(app))
        write_operation(&writer);
    write_status(&writer);
}
