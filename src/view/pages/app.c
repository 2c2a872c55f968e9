// One app's page, from the whole Application.
#include "view/pages/pages.h"

static void write_status(const View *view, Doc *doc, const FleetApp *row)
{
    const App *app = row->app;
    Arena *arena = view->arena;
    const Verdict *verdict = &row->verdict;
    const char *owners = cell_format(view, &(Column){.format = AS_LIST},
                                     owners_cell(view, row->owners, row->state != OWNERSHIP_UNKNOWN), 0);
    doc_field(doc, "app", ROLE_TITLE,
              arena_printf(arena, "%s · project %s", app->record.key, text_or(app->project, "-")));
    doc_field(doc, "state", app_state(view, row).role,
              arena_printf(
                  arena, "%s%s%s%s%s", app_state_name(verdict->state), isnan(verdict->since) ? "" : " for ",
                  isnan(verdict->since) ? "" : format_duration(arena, floor(view->now - verdict->since)),
                  verdict->reason ? ": " : "", text_or(verdict->reason, "")));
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
              text_is(app->sync, "Unknown") ? "Unknown: it means nothing while the app cannot be compared"
                                            : text_or(app->health, "-"));
    doc_field(doc, "owner", ownership_role(row->state) == ROLE_BAD ? ROLE_BAD : ROLE_PLAIN,
              arena_printf(arena, "%s · reconciled %s", owners, format_age(view, app->reconciled_at)));
    const char *cause = app->error ? error_essence(app->error) : NULL;
    const GPtrArray *labels = app_labels(view, row).list;
    doc_field(doc, "error", ROLE_BAD, cause && !text_has(verdict->reason, cause) ? cause : NULL);
    doc_field(doc, "labels", ROLE_PLAIN, text_or(text_join(arena, labels, labels->len), NULL));
}

static void write_source(Doc *doc, const AppSource *source)
{
    doc_line(doc, ROLE_PLAIN, "%s · %s", source->repo, source->content);
    // Where Argo CD has not resolved the target, it reports the target itself.
    doc_put(doc, ROLE_DIM,
            text_is(source->target, source->revision) ? "  "
                                                      : arena_printf(doc->arena, "  %s → ", source->target));
    doc_line(doc, ROLE_PLAIN, "%s", source->revision);
}

static void write_sources(Doc *doc, const AppDetail *app)
{
    doc_heading(doc, "Sources");
    EACH (const AppSource, source, app->sources)
        write_source(doc, source);
    if (!app->dry_source)
        return;
    doc_heading(doc, "Hydrated from");
    write_source(doc, app->dry_source);
    if (app->hydration_phase)
        doc_line(doc, text_is(app->hydration_phase, "Failed") ? ROLE_BAD : ROLE_ACCENT, "  %s: %s",
                 app->hydration_phase, app->hydration_message);
}

static void write_conditions(const View *view, Doc *doc, const GPtrArray *conditions)
{
    if (conditions->len)
        doc_heading(doc, "Conditions");
    EACH (const Condition, condition, conditions) {
        doc_add(doc, g_str_has_suffix(condition->type, "Error") ? ROLE_BAD : ROLE_WARNING, "%s",
                condition->type);
        doc_line(doc, ROLE_PLAIN, " (%s): %s", format_age(view, condition->since), condition->message);
    }
}

static void write_operation(const View *view, Doc *doc, const Operation *operation)
{
    const bool running = phase_is_running(operation->phase), fine = text_is(operation->phase, "Succeeded");
    doc_heading(doc, running ? "Running operation" : "Last operation");
    doc_add(doc, running ? ROLE_ACCENT : fine ? ROLE_GOOD : ROLE_BAD, "%s", operation->phase);
    doc_line(doc, ROLE_PLAIN, "%s · %s by %s, %s: %s", operation->dry_run ? " (dry run)" : "",
             text_or(short_revisions(view->arena, operation->revision), "-"), operation->initiator,
             format_age(view, operation->started_at), operation->message);
    EACH (const Obstacle, obstacle, operation->obstacles)
        doc_line(doc, obstacle->failed ? ROLE_BAD : ROLE_ACCENT, "  %s %s: %s",
                 obstacle->failed ? "failed" : "waits for", resource_title(view->arena, &obstacle->ref),
                 obstacle->message);
}

static void write_history(const View *view, Doc *doc, const GPtrArray *history)
{
    if (history->len)
        doc_heading(doc, "History");
    for (guint i = history->len; i-- > 0;) {
        const PastSync *sync = history->pdata[i];
        doc_line(doc, ROLE_PLAIN, "%3s  %-9s  %9s  %s", format_number(view->arena, sync->id),
                 text_or(short_revisions(view->arena, sync->revision), "-"),
                 format_age(view, sync->deployed_at), sync->initiator);
    }
}

static void write_resources(const View *view, Doc *doc, const GPtrArray *resources)
{
    doc_heading(doc, arena_printf(view->arena, "Resources · %u", resources->len));
    for (int synced = 0; synced <= 1; synced++) {
        EACH (const AppResource, resource, resources) {
            if (text_is(resource->sync, "OutOfSync") == synced)
                continue;
            doc_add(doc, sync_role(resource->sync), "%-10s ",
                    resource->hook ? "hook" : text_or(resource->sync, "-"));
            doc_put(doc, ROLE_PLAIN, resource_title(view->arena, &resource->ref));
            doc_add(doc, health_role(resource->health), "  %s", text_or(resource->health, ""));
            doc_line(doc, ROLE_WARNING, "%s", resource->left_git ? "  no longer in Git" : "");
        }
    }
}

// Why the Application is none of this installation's; NULL if it is one, or may be.
static const char *why_foreign(const View *view, const AppDetail *app)
{
    const Snapshot *snapshot = view->snapshot;
    if (fleet_app(view->fleet, view->place.subject) || text_is(app->namespace, snapshot->namespace))
        return NULL;
    if (!text_is(text_or(app->controller_namespace, snapshot->namespace), snapshot->namespace))
        return arena_printf(view->arena, "belongs to the Argo CD in namespace %s; give -n %s",
                            app->controller_namespace, app->controller_namespace);
    const Lookup lookup = {
        .arena = view->arena, .snapshot = snapshot, .container = find_controller_spec(snapshot)};
    if (!lookup.container || !snapshot_has(snapshot, KIND_CONFIGMAP) ||
        app_namespace_matches(setting_app_namespaces(&lookup), app->namespace))
        return NULL;
    return arena_printf(
        view->arena, "is no app of the Argo CD in namespace %s: %s is not among its application.namespaces",
        snapshot->namespace, app->namespace);
}

const AppDetail *need_app_detail(Doc *doc, const View *view)
{
    const Detail *detail = need_detail(doc, view, DETAIL_APP, view->place.subject);
    const char *foreign = detail ? why_foreign(view, detail->app) : NULL;
    if (foreign) {
        doc_line(doc, ROLE_BAD, "%s %s.", view->place.subject, foreign);
        doc->status = STATUS_UNAVAILABLE;
    }
    return detail && !foreign ? detail->app : NULL;
}

// The cache is as old as the last comparison, and an app without a controller keeps it for an hour.
const char *comparison_doubt(const View *view, const AppDetail *app)
{
    const FleetApp *row = fleet_app(view->fleet, view->place.subject);
    const bool unowned = row && (row->state == OWNERSHIP_UNOWNED || row->state == OWNERSHIP_SKIPPED);
    if (!unowned && !comparison_is_stale(view->fleet, app->reconciled_at, view->now))
        return NULL;
    return arena_printf(view->arena, "as compared at %s%s", format_time(view->arena, app->reconciled_at),
                        unowned ? "; no controller keeps that current" : ", too long ago to trust");
}

static void write_app(const View *view, Doc *doc)
{
    const FleetApp *row = fleet_app(view->fleet, view->place.subject);
    if (row)
        write_status(view, doc, row);
    const AppDetail *app = need_app_detail(doc, view);
    if (!app)
        return;
    write_conditions(view, doc, app->conditions);
    write_sources(doc, app);
    if (app->operation)
        write_operation(view, doc, app->operation);
    write_resources(view, doc, app->resources);
    write_history(view, doc, app->history);
}

static void app_details(const View *view, GPtrArray *keys)
{
    want_detail(view, keys, DETAIL_APP, view->place.subject);
}

const Page APP_PAGE = {
    .name = "app",
    .title = "App",
    .panels = {{.write = write_app, .title = "App", .key = "app", .grows = true}},
    .needs = KINDS_VERDICT,
    .main = KIND(APP),
    .details = app_details,
    .about_app = true,
};
