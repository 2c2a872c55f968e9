// One app's page, from the whole Application.
#include "decode/objects.h"
#include "view/pages.h"

static const char *field(const View *view, const cJSON *node, const char *path)
{
    return text_or(json_keep(view->arena, node, path), "-");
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
    doc_field(doc, "note", note.role,
              app->error && note.text == error_essence(app->error) ? NULL : text_or(note.text, NULL));
    doc_field(doc, "labels", ROLE_PLAIN, app->labels);
}

// Helm values and parameters are left out: they often hold secrets.
static void write_source(const View *view, Doc *doc, const cJSON *source, const char *revision)
{
    const char *what = json_text(source, "chart") ? "chart" : json_text(source, "path") ? "path" : "ref";
    doc_line(doc, ROLE_PLAIN, "%s · %s %s", field(view, source, "repoURL"), what, field(view, source, what));
    const char *target = text_or(json_keep(view->arena, source, "targetRevision"), "HEAD");
    // Where Argo CD has not resolved the target, it reports the target itself.
    doc_put(doc, ROLE_DIM, text_is(target, revision) ? "  " : arena_printf(view->arena, "  %s → ", target));
    doc_line(doc, ROLE_PLAIN, "%s", revision);
}

static void write_sources(const View *view, Doc *doc, const cJSON *object)
{
    doc_heading(doc, "Sources");
    const cJSON *revision = json_first(object, "status.sync.revisions");
    JSON_EACH (source, object, "spec.sources") {
        write_source(view, doc, source, field(view, revision, ""));
        revision = revision ? revision->next : NULL;
    }
    if (!json_first(object, "spec.sources"))
        write_source(view, doc,
                     json_at(object, json_has(object, "spec.source") ? "spec.source"
                                                                     : "spec.sourceHydrator.drySource"),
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
                 field(view, condition, "message"));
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
        field(view, state, "message"));
    // A plain resource's hookPhase stays Running even after it has synced.
    JSON_EACH (resource, fine ? NULL : state, "syncResult.resources") {
        const bool waited_for =
            running && json_has(resource, "hookType") && text_is(json_text(resource, "hookPhase"), "Running");
        const bool failed = text_is(json_text(resource, "status"), "SyncFailed") ||
                            text_is(json_text(resource, "hookPhase"), "Failed");
        if (waited_for || failed)
            doc_line(doc, failed ? ROLE_BAD : ROLE_ACCENT, "  %s %s: %s", failed ? "failed" : "waits for",
                     decode_resource_title(view->arena, resource), field(view, resource, "message"));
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
            doc_line(doc, ROLE_WARNING, "%s",
                     json_is_true(resource, "requiresPruning") ? "  no longer in Git" : "");
        }
    }
}

static void write_app(const View *view, Doc *doc)
{
    const FleetApp *row = fleet_app(view->fleet, view->place.subject);
    if (row)
        write_status(view, doc, row);
    const Document *document = doc_need(doc, view, DOCUMENT_APP, view->place.subject);
    if (!document)
        return;
    write_conditions(view, doc, document->json);
    write_sources(view, doc, document->json);
    write_operation(view, doc, json_at(document->json, "status.operationState"));
    write_resources(view, doc, document->json);
    write_history(view, doc, document->json);
}

static void app_documents(const View *view, GPtrArray *keys)
{
    want_document(view, keys, DOCUMENT_APP, view->place.subject);
}

const Page APP_PAGE = {
    "app",
    "App",
    {{.write = write_app, .title = "App", .key = "app", .grows = true}},
    .needs = KINDS_FLEET,
    .main = KIND(APP),
    .documents = app_documents,
    .about_app = true,
};
