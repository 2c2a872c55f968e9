// One app's page, from the whole Application.
#include "decode/objects.h"
#include "view/pages/pages.h"

static const char *field(const View *view, const cJSON *node, const char *path)
{
    return text_or(json_keep(view->arena, node, path), "-");
}

static const char *whole_message(const View *view, const cJSON *holder)
{
    return text_or(text_keep_up_to(view->arena, json_text(holder, "message"), MESSAGE_LIMIT), "-");
}

static void write_status(const View *view, Doc *doc, const FleetApp *row)
{
    const App *app = row->app;
    Arena *arena = view->arena;
    const Cell note = app_note(view, row);
    const char *owners = cell_format(view, &(Column){.format = AS_LIST},
                                     owners_cell(view, row->owners, row->state != OWNERSHIP_UNKNOWN), 0);
    doc_field(doc, "app", ROLE_TITLE,
              arena_printf(arena, "%s · project %s", app->record.key, text_or(app->project, "-")));
    doc_field(doc, "destination", ROLE_PLAIN,
              arena_printf(arena, "%s · namespace %s",
                           row->cluster ? row->cluster->name
                                        : text_or(app->cluster_name, text_or(app->server, "-")),
                           text_or(app->target_namespace, "-")));
    doc_field(doc, "sync", sync_role(app->sync),
              arena_printf(arena, "%s · %s", text_or(app->sync, "-"),
                           app->self_heal   ? "automatic, self-healing"
                           : app->automated ? "automatic"
                                            : "manual"));
    doc_field(doc, "health", health_role(app_health(app)),
              app->comparison_error ? "Unknown: it means nothing while the app cannot be compared"
                                    : text_or(app->health, "-"));
    doc_field(doc, "owner", ownership_role(row->state) == ROLE_BAD ? ROLE_BAD : ROLE_PLAIN,
              arena_printf(arena, "%s · reconciled %s", owners, format_age(view, app->reconciled_at)));
    const char *cause = app->error ? error_essence(app->error) : NULL;
    const GPtrArray *labels = app_labels(view, row).list;
    doc_field(doc, "note", note.role, note.text == cause ? NULL : text_or(note.text, NULL));
    doc_field(doc, "error", ROLE_BAD, cause);
    doc_field(doc, "labels", ROLE_PLAIN, text_or(text_join(arena, labels, labels->len), NULL));
}

static void write_source(Doc *doc, const char *repo, const char *content, const char *target,
                         const char *revision)
{
    doc_line(doc, ROLE_PLAIN, "%s · %s", repo, content);
    // Where Argo CD has not resolved the target, it reports the target itself.
    doc_put(doc, ROLE_DIM, text_is(target, revision) ? "  " : arena_printf(doc->arena, "  %s → ", target));
    doc_line(doc, ROLE_PLAIN, "%s", revision);
}

// Helm values and parameters are left out: they often hold secrets.
static void write_plain_source(const View *view, Doc *doc, const cJSON *source, const char *revision)
{
    const char *what = json_text(source, "chart") ? "chart" : json_text(source, "path") ? "path" : "ref";
    write_source(doc, field(view, source, "repoURL"),
                 arena_printf(view->arena, "%s %s", what, field(view, source, what)),
                 text_or(json_keep(view->arena, source, "targetRevision"), "HEAD"), revision);
}

// What is synced is the hydrated branch, and the app's revision is a commit of that.
static void write_hydrated_sources(const View *view, Doc *doc, const cJSON *object)
{
    const cJSON *dry = json_at(object, "spec.sourceHydrator.drySource"),
                *synced = json_at(object, "spec.sourceHydrator.syncSource"),
                *status = json_at(object, "status.sourceHydrator");
    write_source(doc, field(view, text_is_empty(json_text(synced, "repoURL")) ? dry : synced, "repoURL"),
                 arena_printf(view->arena, "path %s", field(view, synced, "path")),
                 field(view, synced, "targetBranch"), field(view, object, "status.sync.revision"));
    doc_heading(doc, "Hydrated from");
    write_plain_source(
        view, doc, dry,
        text_or(json_keep(view->arena, status, "lastSuccessfulOperation.drySHA"), "not hydrated yet"));
    const cJSON *current = json_at(status, "currentOperation");
    const bool failed = text_is(json_text(current, "phase"), "Failed");
    if (current && !text_is(json_text(current, "phase"), "Hydrated"))
        doc_line(doc, failed ? ROLE_BAD : ROLE_ACCENT, "  %s: %s", field(view, current, "phase"),
                 whole_message(view, current));
}

static void write_sources(const View *view, Doc *doc, const cJSON *object)
{
    doc_heading(doc, "Sources");
    if (json_has(object, "spec.sourceHydrator")) {
        write_hydrated_sources(view, doc, object);
        return;
    }
    const cJSON *revision = json_first(object, "status.sync.revisions");
    JSON_EACH (source, object, "spec.sources") {
        write_plain_source(view, doc, source, field(view, revision, ""));
        revision = revision ? revision->next : NULL;
    }
    if (!json_first(object, "spec.sources"))
        write_plain_source(view, doc, json_at(object, "spec.source"),
                           field(view, object, "status.sync.revision"));
}

static void write_conditions(const View *view, Doc *doc, const cJSON *object)
{
    if (json_first(object, "status.conditions"))
        doc_heading(doc, "Conditions");
    JSON_EACH (condition, object, "status.conditions") {
        const char *type = field(view, condition, "type");
        doc_add(doc, g_str_has_suffix(type, "Error") ? ROLE_BAD : ROLE_WARNING, "%s", type);
        doc_line(doc, ROLE_PLAIN, " (%s): %s", format_age(view, json_time(condition, "lastTransitionTime")),
                 whole_message(view, condition));
    }
}

static const char *initiator(const View *view, const cJSON *holder)
{
    return json_is_true(holder, "initiatedBy.automated") ? "auto-sync"
                                                         : field(view, holder, "initiatedBy.username");
}

static void write_operation(const View *view, Doc *doc, const cJSON *state)
{
    const char *phase = json_keep(view->arena, state, "phase");
    if (!phase)
        return;
    const bool running = phase_is_running(phase), fine = text_is(phase, "Succeeded");
    doc_heading(doc, running ? "Running operation" : "Last operation");
    doc_add(doc, running ? ROLE_ACCENT : fine ? ROLE_GOOD : ROLE_BAD, "%s", phase);
    doc_line(
        doc, ROLE_PLAIN, "%s · %s by %s, %s: %s",
        json_is_true(state, "operation.sync.dryRun") ? " (dry run)" : "",
        text_or(short_revisions(view->arena, decode_revisions(view->arena, json_at(state, "syncResult"))),
                "-"),
        initiator(view, json_at(state, "operation")), format_age(view, json_time(state, "startedAt")),
        whole_message(view, state));
    // A plain resource's hookPhase stays Running even after it has synced.
    JSON_EACH (resource, fine ? NULL : state, "syncResult.resources") {
        const bool waited_for =
            running && json_has(resource, "hookType") && text_is(json_text(resource, "hookPhase"), "Running");
        const bool failed = text_is(json_text(resource, "status"), "SyncFailed") ||
                            text_is(json_text(resource, "hookPhase"), "Failed");
        if (waited_for || failed)
            doc_line(doc, failed ? ROLE_BAD : ROLE_ACCENT, "  %s %s: %s", failed ? "failed" : "waits for",
                     decode_resource_title(view->arena, resource), whole_message(view, resource));
    }
}

static void write_history(const View *view, Doc *doc, const cJSON *object)
{
    const cJSON *first = json_first(object, "status.history");
    if (first)
        doc_heading(doc, "History");
    for (const cJSON *entry = first ? first->prev : NULL; entry; entry = entry == first ? NULL : entry->prev)
        doc_line(doc, ROLE_PLAIN, "%3s  %-9s  %9s  %s", format_number(view->arena, json_number(entry, "id")),
                 text_or(short_revisions(view->arena, decode_revisions(view->arena, entry)), "-"),
                 format_age(view, json_time(entry, "deployedAt")), initiator(view, entry));
}

static void write_resources(const View *view, Doc *doc, const cJSON *object)
{
    doc_heading(doc, arena_printf(view->arena, "Resources · %d", json_count(object, "status.resources")));
    // Without manifests, Argo CD finds none of the resources among them.
    const bool compared = !decode_comparison_failure(view->arena, object);
    for (int synced = 0; synced <= 1; synced++) {
        JSON_EACH (resource, object, "status.resources") {
            const char *status = json_keep(view->arena, resource, "status"),
                       *health = json_keep(view->arena, resource, "health.status");
            if (text_is(status, "OutOfSync") == synced)
                continue;
            doc_add(doc, sync_role(status), "%-10s ",
                    json_is_true(resource, "hook") ? "hook" : text_or(status, "-"));
            doc_put(doc, ROLE_PLAIN, decode_resource_title(view->arena, resource));
            doc_add(doc, health_role(health), "  %s", text_or(health, ""));
            const bool left =
                compared && json_is_true(resource, "requiresPruning") && !json_is_true(resource, "hook");
            doc_line(doc, ROLE_WARNING, "%s", left ? "  no longer in Git" : "");
        }
    }
}

const Detail *need_app_detail(Doc *doc, const View *view)
{
    const Model *model = view->model;
    const Detail *detail = need_detail(doc, view, DETAIL_APP, view->place.subject);
    if (!detail || fleet_app(view->fleet, view->place.subject))
        return detail;
    const char *namespace = field(view, detail->json, "metadata.namespace");
    const char *controller = json_keep(view->arena, detail->json, "status.controllerNamespace");
    const bool known = !text_is(namespace, model->namespace) && model_has(model, KIND_CONFIGMAP);
    const Lookup lookup = {.arena = view->arena, .model = model, .container = find_controller_spec(model)};
    if (!text_is(namespace, model->namespace) &&
        !text_is(text_or(controller, model->namespace), model->namespace))
        doc_line(doc, ROLE_BAD, "%s belongs to the Argo CD in namespace %s; give -n %s.", view->place.subject,
                 controller, controller);
    else if (known && lookup.container && !app_namespace_matches(setting_app_namespaces(&lookup), namespace))
        doc_line(doc, ROLE_BAD,
                 "%s is no app of the Argo CD in namespace %s: %s is not among its application.namespaces.",
                 view->place.subject, model->namespace, namespace);
    else
        return detail;
    doc->status = STATUS_UNAVAILABLE;
    return NULL;
}

// The cache is as old as the last comparison, and an app without a controller keeps it for an hour.
const char *comparison_doubt(const View *view, const cJSON *app)
{
    const double compared_at = json_time(app, "status.reconciledAt");
    const FleetApp *row = fleet_app(view->fleet, view->place.subject);
    const bool unowned = row && (row->state == OWNERSHIP_UNOWNED || row->state == OWNERSHIP_SKIPPED);
    if (!unowned && !comparison_is_stale(view->fleet, compared_at, view->now))
        return NULL;
    return arena_printf(view->arena, "as compared at %s%s", format_time(view->arena, compared_at),
                        unowned ? "; no controller keeps that current" : ", too long ago to trust");
}

static void write_app(const View *view, Doc *doc)
{
    const FleetApp *row = fleet_app(view->fleet, view->place.subject);
    if (row)
        write_status(view, doc, row);
    const Detail *detail = need_app_detail(doc, view);
    if (!detail)
        return;
    write_conditions(view, doc, detail->json);
    write_sources(view, doc, detail->json);
    write_operation(view, doc, json_at(detail->json, "status.operationState"));
    write_resources(view, doc, detail->json);
    write_history(view, doc, detail->json);
}

static void app_details(const View *view, GPtrArray *keys)
{
    want_detail(view, keys, DETAIL_APP, view->place.subject);
}

const Page APP_PAGE = {
    "app",
    "App",
    {{.write = write_app, .title = "App", .key = "app", .grows = true}},
    .needs = KINDS_FLEET,
    .main = KIND(APP),
    .details = app_details,
    .about_app = true,
};
