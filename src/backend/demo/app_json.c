// Writes a simulated Application as JSON, and reads the patches to it.
#include "backend/demo/app_json.h"

#include "backend/demo/app_resources.h"
#include "backend/demo/reconcile.h"
#include "util/text.h"

#define REFRESH_KEY "argocd.argoproj.io/refresh"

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

static const char *source_member(Arena *arena, const SimApp *app)
{
    const bool several = app->service->has_two_sources;
    Emitter out = emitter_new(arena);
    emit(&out, "%s{'repoURL':'%s','path':'overlays/%s','targetRevision':'main'}",
         several ? "\"sources\":[" : "\"source\":", app->service->repo, app->cluster->name);
    if (several)
        emit(&out, ",{'repoURL':'" SHARED_REPO "','path':'baseline','targetRevision':'main'}]");
    return out.text->str;
}

static const char *destination_member(Arena *arena, const SimApp *app)
{
    Emitter out = emitter_new(arena);
    emit(&out, "'destination':{'%s':'%s','namespace':'%s'}", app->by_name ? "name" : "server",
         app->by_name ? app->cluster->name : app->cluster->server, app->service->name);
    return out.text->str;
}

static void write_revision(const AppWriter *writer, int commit)
{
    Emitter *out = writer->out;
    const char *revision = inventory_revision(out->arena, writer->app->service, commit);
    if (writer->app->service->has_two_sources)
        emit_next(out, "'revisions':['%s','%s']", revision, inventory_shared_revision(out->arena));
    else
        emit_next(out, "'revision':'%s'", revision);
}

static const char *initiator(bool automated)
{
    return automated ? "\"initiatedBy\":{\"automated\":true}" : "\"initiatedBy\":{\"username\":\"admin\"}";
}

static void write_operation(const AppWriter *writer)
{
    const SimOperation *operation = &writer->app->operation;
    if (operation->request) {
        emit_next(writer->out, "'operation':%s", operation->request);
        return;
    }
    emit_next(writer->out, "'operation':{%s,'sync':{%s", initiator(operation->automated),
              operation->prune ? "\"prune\":true" : "");
    write_revision(writer, operation->commit);
    emit(writer->out, "}}");
}

static void write_sync_result(const AppWriter *writer)
{
    Emitter *out = writer->out;
    const SimApp *app = writer->app;
    const bool done = app->operation.phase == PHASE_SUCCEEDED;
    emit(out, ",'syncResult':{%s", writer->source);
    write_revision(writer, app->operation.commit);
    emit(out, ",'resources':[");
    for (const SimResource *resource = NULL; (resource = app_resources_next(app, resource));) {
        if (resource->role == RESOURCE_HOOK && app->operation.hook_ends_at) {
            app_resources_emit_reference(out, app, resource);
            emit(out, ",'hookType':'PreSync','hookPhase':'%s','syncPhase':'PreSync'}",
                 inventory_is_operating(app) ? "Running" : PHASES[app->operation.phase]);
        } else if (done && resource->differs && resource->role == RESOURCE_PLAIN) {
            app_resources_emit_reference(out, app, resource);
            emit(out, ",'status':'Synced','message':'configured%s','hookPhase':'Running','syncPhase':'Sync'}",
                 app->operation.dry_run ? " (dry run)" : "");
        }
    }
    emit(out, "]}");
}

static void write_operation_state(const AppWriter *writer)
{
    Emitter *out = writer->out;
    const SimOperation *operation = &writer->app->operation;
    emit(out, ",'operationState':{'phase':'%s','startedAt':'%s'", PHASES[operation->phase],
         emitter_time(out, operation->started_at));
    if (operation->message)
        emit(out, ",'message':'%s'", operation->message);
    else
        emit(out, ",'message':'waiting for completion of hook batch/Job/%s-migrate'",
             writer->app->service->name);
    if (!inventory_is_operating(writer->app))
        emit(out, ",'finishedAt':'%s'", emitter_time(out, operation->finished_at));
    write_operation(writer);
    if (operation->commit != NONE)
        write_sync_result(writer);
    emit(out, "}");
}

static void write_history(const AppWriter *writer)
{
    emit(writer->out, ",'history':[");
    for (int i = REVISIONS_KEPT; i-- > 0;) {
        const SimRelease *release = &writer->app->releases[i];
        emit_next(writer->out, "{'id':%d,'deployedAt':'%s',%s", release->id,
                  emitter_time(writer->out, release->at), initiator(release->automated));
        write_revision(writer, release->commit);
        emit(writer->out, "}");
    }
    emit(writer->out, "]");
}

static void write_resources(Emitter *out, const SimApp *app)
{
    emit(out, ",'resources':[");
    for (const SimResource *resource = NULL; (resource = app_resources_next(app, resource));) {
        if (resource->role == RESOURCE_HOOK)
            continue;
        app_resources_emit_reference(out, app, resource);
        emit(out, ",'status':'%s'%s}",
             app->fault                             ? "Unknown"
             : app_resources_differs(app, resource) ? "OutOfSync"
                                                    : "Synced",
             resource->role == RESOURCE_LEFTOVER ? ",\"requiresPruning\":true" : "");
    }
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
         "'lastTransitionTime':'%s'},'resourceHealthSource':'appTree','summary':{'images':['%s']},%s,"
         "'sync':{'status':'%s','comparedTo':{%s,%s}",
         emitter_time(out, app->reconciled_at), inventory_health_status(app),
         emitter_time(out, app->health_changed_at),
         app_resources_image(out->arena, app->service, app->releases[0].commit),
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

void app_json_write(Emitter *out, const Object *object)
{
    const SimApp *app = (const SimApp *)object;
    const AppWriter writer = {.out = out,
                              .app = app,
                              .source = source_member(out->arena, app),
                              .destination = destination_member(out->arena, app)};
    if (app->refresh)
        emit(out, ",'annotations':{'" REFRESH_KEY "':'%s'}",
             app->refresh == REFRESH_HARD ? "hard" : "normal");
    emit(out, "},'spec':{'project':'%s',%s,%s,'syncPolicy':{'syncOptions':['CreateNamespace=true']",
         app->service->team, writer.source, writer.destination);
    if (app->automated)
        emit(out, ",'automated':{'prune':true,'selfHeal':%s}", app->self_heal ? "true" : "false");
    emit(out, "}}");
    if (inventory_is_operating(app))
        write_operation(&writer);
    write_status(&writer);
}

static int commit_named(Arena *arena, const SimService *service, const cJSON *sync)
{
    const char *revision = text_or(json_text(json_first(sync, "revisions"), ""), json_text(sync, "revision"));
    for (int commit = service->head; commit > 0; commit--)
        if (!revision || text_is(revision, inventory_revision(arena, service, commit)))
            return commit;
    return NONE;
}

void app_json_patch(SimApp *app, const cJSON *patch)
{
    g_autoptr(Arena) scratch = arena_new(0);
    const char *refresh = json_member_text(json_at(patch, "metadata.annotations"), REFRESH_KEY);
    const cJSON *sync = json_at(patch, "operation.sync");
    if (refresh)
        reconcile_request_refresh(app, text_is(refresh, "hard") ? REFRESH_HARD : REFRESH_NORMAL);
    if (sync)
        reconcile_request_sync(app, (SimOperation){
                                        .commit = commit_named(scratch, app->service, sync),
                                        .prune = json_is_true(sync, "prune"),
                                        .dry_run = json_is_true(sync, "dryRun"),
                                        .request = g_strdup(json_print(scratch, json_at(patch, "operation"))),
                                    });
    if (text_is(json_text(patch, "status.operationState.phase"), "Terminating") &&
        app->operation.phase == PHASE_RUNNING)
        reconcile_request_termination(app);
}
