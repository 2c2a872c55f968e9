// One app's page, from the whole Application.
#include "analysis/fleet/owners.h"
#include "view/pages/pages.h"

static void write_status(const View *view, Doc *doc, const FleetApp *row)
{
    const App *app = row->app;
    Arena *arena = view->arena;
    const Verdict *verdict = &row->verdict;
    const char *owners = cell_format(view, &(Column){.format = AS_LIST},
                                     owners_cell(view, row->owners, row->state != OWNERSHIP_UNKNOWN), 0);
    doc_field(doc, "app", ROLE_TITLE, view->width ? NULL : app->record.key);
    doc_field(doc, "state", app_state(view, row).role,
              arena_printf(
                  arena, "%s%s%s%s%s", app_state_name(verdict->state), isnan(verdict->since) ? "" : " for ",
                  isnan(verdict->since) ? "" : format_duration(arena, floor(view->now - verdict->since)),
                  verdict->reason ? ": " : "", text_or(verdict->reason, "")));
    doc_field(doc, "sync", app->notes->paused ? ROLE_WARNING : unless_frozen(row, sync_role(app->sync)),
              arena_printf(arena, "%s · %s%s%s", text_or(app->sync, "-"),
                           text_or(app_policy(view, row).shown, "-"),
                           app->self_heal       ? ", self-healing"
                           : app->notes->paused ? " "
                                                : "",
                           text_or(app->notes->paused, "")));
    doc_field(doc, "deployed", text_is(app->deployed, app->revision) ? ROLE_PLAIN : ROLE_WARNING,
              arena_printf(arena, "%s · target %s", text_or(short_revisions(arena, app->deployed), "nothing"),
                           text_or(short_revisions(arena, app->revision), "-")));
    doc_field(doc, "health", unless_frozen(row, health_role(app_health(app))),
              text_is(app->sync, "Unknown") ? "Unknown: it means nothing while the app cannot be compared"
                                            : text_or(app->health, "-"));
    doc_field(doc, "destination", ROLE_PLAIN,
              arena_printf(arena, "%s · namespace %s · project %s",
                           row->cluster ? row->cluster->name
                                        : text_or(app->cluster_name, text_or(app->server, "-")),
                           text_or(app->target_namespace, "-"), text_or(app->project, "-")));
    doc_field(doc, "owner", ownership_role(row->state) == ROLE_BAD ? ROLE_BAD : ROLE_PLAIN,
              arena_printf(arena, "%s · reconciled %s", owners, format_age(view, app->reconciled_at)));
    const char *cause = app->error ? error_essence(app->error) : NULL;
    const GPtrArray *labels = app_labels(view, row).list, *images = app_images(view, row).list;
    doc_field(doc, "error", ROLE_BAD, cause && !text_has(verdict->reason, cause) ? cause : NULL);
    doc_field(doc, "images", ROLE_PLAIN, text_or(text_join(arena, images, images->len), NULL));
    doc_field(doc, "labels", ROLE_PLAIN, text_or(text_join(arena, labels, labels->len), NULL));
}

static void write_source(Doc *doc, const AppSource *source)
{
    constexpr int MOST_OVERRIDES_NAMED = 12;
    doc_line(doc, ROLE_PLAIN, "%s · %s", source->repo, source->content);
    // Where Argo CD has not resolved the target, it reports the target itself.
    doc_put(doc, ROLE_DIM,
            text_is(source->target, source->revision) ? "  "
                                                      : arena_printf(doc->arena, "  %s → ", source->target));
    doc_line(doc, source->revision ? ROLE_PLAIN : ROLE_WARNING, "%s",
             text_or(source->revision, "not compared yet"));
    if (source->overrides->len)
        doc_line(doc, ROLE_PLAIN, "  the Application overrides: %s",
                 text_join(doc->arena, source->overrides, MOST_OVERRIDES_NAMED));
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

const AppDetail *view_app_detail(const View *view)
{
    return need_app_detail(doc_new(view->arena), view);
}

const char *app_address(const View *view, const char *key)
{
    Arena *arena = view->arena;
    char *base = (char *)text_keep(
        arena, key_value(snapshot_get_named(view->snapshot, KIND_CONFIGMAP, "argocd-cm"), "url"));
    if (text_is_empty(base))
        return NULL;
    if (g_str_has_suffix(g_strstrip(base), "/"))
        base[strlen(base) - 1] = '\0';
    const Record app = app_names(arena, key);
    return arena_printf(arena, "%s/applications/%s/%s", base, text_url_escape(arena, app.namespace),
                        text_url_escape(arena, app.name));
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

static const char *why_no_scalers(const View *view)
{
    const char *subject = app_scalers_subject(view);
    const Detail *detail = subject ? view_detail(view, DETAIL_SCALERS, subject) : NULL;
    if (!detail || detail->error)
        return detail ? detail->error : NULL;
    return snapshot_has(detail->scalers, KIND_HPA) ? NULL : detail->scalers->sources[KIND_HPA].error;
}

static void write_app(const View *view, Doc *doc)
{
    const FleetApp *row = fleet_app(view->fleet, view->place.subject);
    if (row)
        write_status(view, doc, row);
    const AppDetail *app = need_app_detail(doc, view);
    if (!app)
        return;
    doc_field(doc, "autoscalers", ROLE_WARNING, why_no_scalers(view));
    write_conditions(view, doc, app->conditions);
    if (app->operation)
        write_operation(view, doc, app->operation);
    write_sources(doc, app);
}

static void app_details(const View *view, GPtrArray *keys)
{
    const FleetApp *row = fleet_app(view->fleet, view->place.subject);
    const char *parent =
        row && view->snapshot->only_app
            ? app_claimed_parent(view->arena, view->snapshot, row->app, view->fleet->tracking_label)
            : NULL;
    want_detail(view, keys, DETAIL_APP, view->place.subject);
    want_detail(view, keys, DETAIL_TREE, view->place.subject);
    if (parent)
        want_detail(view, keys, DETAIL_APP, parent);
    if (app_scalers_subject(view))
        want_detail(view, keys, DETAIL_SCALERS, app_scalers_subject(view));
}

// Something that the app is related to, and that has a page.
typedef struct {
    const char *relation, *name;
    Place place;
} Link;

static void add_link(const View *view, GPtrArray *rows, const char *relation, const Page *page,
                     const char *key)
{
    if (!key)
        return;
    Link *link = ARENA_NEW(view->arena, Link, 1);
    *link =
        (Link){.relation = relation, .name = key_title(view, key), .place = {.page = page, .subject = key}};
    g_ptr_array_add(rows, link);
}

static void list_links(const View *view, GPtrArray *rows)
{
    const FleetApp *row = view->facts;
    if (!row)
        return;
    add_link(view, rows, "ApplicationSet", &APPSET_PAGE, app_set_key(view->arena, row->app));
    add_link(view, rows, "parent app", &APP_PAGE, parent_key(view, row->app));
}

static const char *link_id(const View *, const void *row)
{
    return ((const Link *)row)->place.subject;
}

static Place open_link(const View *, const void *row)
{
    return ((const Link *)row)->place;
}

static const Column LINK_COLUMNS[] = {
    {.title = "kind", FIELD(Link, relation), .least = 6},
    {.title = "name", FIELD(Link, name), .least = 12, .searched = true},
    {},
};

static const Table LINKS_TABLE = {
    .title = "Belongs to", .columns = LINK_COLUMNS, .list = list_links, .id = link_id, .open = open_link};

static Cell get_overrides(const View *, const void *row)
{
    return list_cell(((const AppSource *)row)->overrides, ROLE_PLAIN);
}

static const Column SOURCE_COLUMNS[] = {
    {.key = "repo", FIELD(AppSource, repo)},
    {.key = "content", FIELD(AppSource, content)},
    {.key = "targetRevision", FIELD(AppSource, target)},
    {.key = "revision", FIELD(AppSource, revision)},
    {.key = "overrides", .format = AS_LIST, .get = get_overrides},
    {},
};

static void list_sources(const View *view, GPtrArray *rows)
{
    const AppDetail *app = view_app_detail(view);
    rows_add(rows, app ? app->sources : NULL);
}

// Every command's JSON has `sources` already, for what was read.
static const Table APP_SOURCES_TABLE = {.key = "appSources", .columns = SOURCE_COLUMNS, .list = list_sources};

static const Column CONDITION_COLUMNS[] = {
    {.key = "type", FIELD(Condition, type)},
    {.key = "message", FIELD(Condition, message)},
    {.key = "since", .format = AS_AGE, FIELD(Condition, since)},
    {},
};

static void list_conditions(const View *view, GPtrArray *rows)
{
    const AppDetail *app = view_app_detail(view);
    rows_add(rows, app ? app->conditions : NULL);
}

static const Table CONDITIONS_TABLE = {
    .key = "conditions", .columns = CONDITION_COLUMNS, .list = list_conditions};

static const Column OPERATION_COLUMNS[] = {
    {.key = "phase", FIELD(Operation, phase)},
    {.key = "revision", FIELD(Operation, revision)},
    {.key = "initiatedBy", FIELD(Operation, initiator)},
    {.key = "startedAt", .format = AS_AGE, FIELD(Operation, started_at)},
    {.key = "dryRun", .format = AS_BOOL, FIELD(Operation, dry_run)},
    {.key = "message", FIELD(Operation, message)},
    {},
};

static void list_operation(const View *view, GPtrArray *rows)
{
    const AppDetail *app = view_app_detail(view);
    if (app && app->operation)
        g_ptr_array_add(rows, (Operation *)app->operation);
}

static const Table OPERATION_TABLE = {
    .key = "operations", .columns = OPERATION_COLUMNS, .list = list_operation};

static void prepare_app(View *view)
{
    view->facts = fleet_app(view->fleet, view->place.subject);
}

const Page APP_PAGE = {
    .name = "app",
    .title = "App",
    .panels =
        {
            {.write = write_app, .title = "App", .focused = true},
            {.table = &RESOURCES_TABLE, .grows = true},
            {.table = &APP_SCALERS_TABLE, .optional = true},
            {.table = &HISTORY_TABLE, .optional = true},
            {.table = &LINKS_TABLE, .optional = true, .beside = true},
            {.table = &APP_SOURCES_TABLE, .command_only = true},
            {.table = &CONDITIONS_TABLE, .command_only = true},
            {.table = &OPERATION_TABLE, .command_only = true},
        },
    .needs = KINDS_VERDICT | KIND(REDIS) | KIND(HPA) | KIND(VPA),
    .main = KIND(APP),
    .facts = APP_COLUMNS,
    .text_key = "app",
    .prepare = prepare_app,
    .details = app_details,
    .about_app = true,
};
