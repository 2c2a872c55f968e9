#include "backend/demo/app_json.h"

#include "backend/demo/parts.h"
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
    Page *page;
    const SimApp *app;
    const char *source, *destination;
} Sheet;

static const char *source_member(Arena *arena, const SimApp *app)
{
    const bool several = app->service->has_two_sources;
    Page page = page_new(arena);
    emit(&page, "%s{'repoURL':'%s','path':'overlays/%s','targetRevision':'main'}",
         several ? "\"sources\":[" : "\"source\":", app->service->repo, app->cluster->name);
    if (several)
        emit(&page, ",{'repoURL':'" SHARED_REPO "','path':'baseline','targetRevision':'main'}]");
    return page.text->str;
}

static const char *destination_member(Arena *arena, const SimApp *app)
{
    Page page = page_new(arena);
    emit(&page, "'destination':{'%s':'%s','namespace':'%s'}", app->by_name ? "name" : "server",
         app->by_name ? app->cluster->name : app->cluster->server, app->service->name);
    return page.text->str;
}

static void write_revision(const Sheet *sheet, int commit)
{
    Page *page = sheet->page;
    const char *revision = service_revision(page->arena, sheet->app->service, commit);
    if (sheet->app->service->has_two_sources)
        emit_next(page, "'revisions':['%s','%s']", revision, shared_revision(page->arena));
    else
        emit_next(page, "'revision':'%s'", revision);
}

static const char *initiator(bool automated)
{
    return automated ? "\"initiatedBy\":{\"automated\":true}" : "\"initiatedBy\":{\"username\":\"admin\"}";
}

static void write_operation(const Sheet *sheet)
{
    const Operation *operation = &sheet->app->operation;
    if (operation->request) {
        emit_next(sheet->page, "'operation':%s", operation->request);
        return;
    }
    emit_next(sheet->page, "'operation':{%s,'sync':{%s", initiator(operation->automated),
              operation->prune ? "\"prune\":true" : "");
    write_revision(sheet, operation->commit);
    emit(sheet->page, "}}");
}

static void write_sync_result(const Sheet *sheet)
{
    Page *page = sheet->page;
    const SimApp *app = sheet->app;
    const bool done = app->operation.phase == PHASE_SUCCEEDED;
    emit(page, ",'syncResult':{%s", sheet->source);
    write_revision(sheet, app->operation.commit);
    emit(page, ",'resources':[");
    for (const Part *part = NULL; (part = parts_next(app, part));) {
        if (part->role == PART_HOOK && app->operation.hook_ends_at) {
            part_emit_reference(page, app, part);
            emit(page, ",'hookType':'PreSync','hookPhase':'%s','syncPhase':'PreSync'}",
                 app_is_operating(app) ? "Running" : PHASES[app->operation.phase]);
        } else if (done && part->differs && part->role == PART_PLAIN) {
            part_emit_reference(page, app, part);
            emit(page,
                 ",'status':'Synced','message':'configured%s','hookPhase':'Running','syncPhase':'Sync'}",
                 app->operation.dry_run ? " (dry run)" : "");
        }
    }
    emit(page, "]}");
}

static void write_operation_state(const Sheet *sheet)
{
    Page *page = sheet->page;
    const Operation *operation = &sheet->app->operation;
    emit(page, ",'operationState':{'phase':'%s','startedAt':'%s'", PHASES[operation->phase],
         page_time(page, operation->started_at));
    if (operation->message)
        emit(page, ",'message':'%s'", operation->message);
    else
        emit(page, ",'message':'waiting for completion of hook batch/Job/%s-migrate'",
             sheet->app->service->name);
    if (!app_is_operating(sheet->app))
        emit(page, ",'finishedAt':'%s'", page_time(page, operation->finished_at));
    write_operation(sheet);
    if (operation->commit != NONE)
        write_sync_result(sheet);
    emit(page, "}");
}

static void write_history(const Sheet *sheet)
{
    emit(sheet->page, ",'history':[");
    for (int i = REVISIONS_KEPT; i-- > 0;) {
        const Release *release = &sheet->app->releases[i];
        emit_next(sheet->page, "{'id':%d,'deployedAt':'%s',%s", release->id,
                  page_time(sheet->page, release->at), initiator(release->automated));
        write_revision(sheet, release->commit);
        emit(sheet->page, "}");
    }
    emit(sheet->page, "]");
}

static void write_resources(Page *page, const SimApp *app)
{
    emit(page, ",'resources':[");
    for (const Part *part = NULL; (part = parts_next(app, part));) {
        if (part->role == PART_HOOK)
            continue;
        part_emit_reference(page, app, part);
        emit(page, ",'status':'%s'%s}",
             app->fault                ? "Unknown"
             : part_differs(app, part) ? "OutOfSync"
                                       : "Synced",
             part->role == PART_LEFTOVER ? ",\"requiresPruning\":true" : "");
    }
    emit(page, "]");
}

const char *app_json_render_error(Arena *arena, const SimApp *app)
{
    return arena_printf(arena,
                        "`kustomize build overlays/%s` failed exit status 1: Error: accumulating resources: "
                        "open cronjob.yaml: no such file or directory",
                        app->cluster->name);
}

static void write_condition(Page *page, const SimApp *app)
{
    const char *cause =
        app->fault == FAULT_NO_REPO_SERVER
            ? "Unavailable desc = connection error: dial tcp 10.96.0.81:8081: connect: connection refused"
            : arena_printf(page->arena, "Unknown desc = %s%s",
                           app->fault == FAULT_CACHED ? "Manifest generation error (cached): " : "",
                           app_json_render_error(page->arena, app));
    emit(
        page,
        ",'conditions':[{'type':'ComparisonError','lastTransitionTime':'%s','message':'Failed to load target "
        "state: failed to generate manifest for source 1 of %d: rpc error: code = %s'}]",
        page_time(page, app->fault_since), 1 + app->service->has_two_sources, cause);
}

static void write_status(const Sheet *sheet)
{
    Page *page = sheet->page;
    const SimApp *app = sheet->app;
    emit(page,
         ",'status':{'controllerNamespace':'" HOME_NAMESPACE "','reconciledAt':'%s','health':{'status':'%s',"
         "'lastTransitionTime':'%s'},'resourceHealthSource':'appTree','summary':{'images':['%s']},%s,"
         "'sync':{'status':'%s','comparedTo':{%s,%s}",
         page_time(page, app->reconciled_at), app_health_status(app), page_time(page, app->health_changed_at),
         parts_image(page->arena, app->service, app->releases[0].commit),
         app->service->has_two_sources ? "\"sourceTypes\":[\"Kustomize\",\"Kustomize\"]"
                                       : "\"sourceType\":\"Kustomize\"",
         app_sync_status(app), sheet->source, sheet->destination);
    write_revision(sheet, app->compared);
    emit(page, "}");
    if (app->fault)
        write_condition(page, app);
    if (app->operation.phase != PHASE_REQUESTED)
        write_operation_state(sheet);
    write_history(sheet);
    write_resources(page, app);
    emit(page, "}");
}

void app_json_write(Page *page, const Object *object)
{
    const SimApp *app = (const SimApp *)object;
    const Sheet sheet = {page, app, source_member(page->arena, app), destination_member(page->arena, app)};
    if (app->refresh)
        emit(page, ",'annotations':{'" REFRESH_KEY "':'%s'}",
             app->refresh == REFRESH_HARD ? "hard" : "normal");
    emit(page, "},'spec':{'project':'%s',%s,%s,'syncPolicy':{'syncOptions':['CreateNamespace=true']",
         app->service->team, sheet.source, sheet.destination);
    if (app->automated)
        emit(page, ",'automated':{'prune':true,'selfHeal':%s}", app->self_heal ? "true" : "false");
    emit(page, "}}");
    if (app_is_operating(app))
        write_operation(&sheet);
    write_status(&sheet);
}

static int commit_named(Arena *arena, const SimService *service, const cJSON *sync)
{
    const char *revision = text_or(json_text(json_first(sync, "revisions"), ""), json_text(sync, "revision"));
    for (int commit = service->head; commit > 0; commit--)
        if (!revision || text_is(revision, service_revision(arena, service, commit)))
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
        reconcile_request_sync(app, (Operation){
                                        .commit = commit_named(scratch, app->service, sync),
                                        .prune = json_is_true(sync, "prune"),
                                        .dry_run = json_is_true(sync, "dryRun"),
                                        .request = g_strdup(json_print(scratch, json_at(patch, "operation"))),
                                    });
    if (text_is(json_text(patch, "status.operationState.phase"), "Terminating") &&
        app->operation.phase == PHASE_RUNNING)
        reconcile_request_termination(app);
}
