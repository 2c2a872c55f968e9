// The Apps pane.
#include "view/pages/pages.h"

typedef enum {
    URGENCY_OWNERLESS,
    URGENCY_ERROR,
    URGENCY_DEGRADED,
    URGENCY_OUT_OF_SYNC,
    URGENCY_UNSETTLED,
    URGENCY_STALE,
    URGENCY_NONE,
} Urgency;

int app_urgency(const View *view, const void *row)
{
    const FleetApp *fleet_app = row;
    const App *app = fleet_app->app;
    if (fleet_app->state == OWNERSHIP_UNOWNED || fleet_app->state == OWNERSHIP_SHARED)
        return URGENCY_OWNERLESS;
    if (app->error)
        return URGENCY_ERROR;
    if (text_is(app->health, "Degraded"))
        return URGENCY_DEGRADED;
    if (text_is(app->sync, "OutOfSync"))
        return URGENCY_OUT_OF_SYNC;
    if (!text_is(app->sync, "Synced") ||
        (!text_is(app->health, "Healthy") && !text_is(app->health, "Suspended")))
        return URGENCY_UNSETTLED;
    return app_is_stale(view->fleet, fleet_app) ? URGENCY_STALE : URGENCY_NONE;
}

Role app_state_role(AppState state)
{
    static const Role ROLES[APP_STATE_COUNT] = {
        [APP_FROZEN] = ROLE_BAD,       [APP_DELETING] = ROLE_WARNING, [APP_BROKEN] = ROLE_BAD,
        [APP_FAILING] = ROLE_BAD,      [APP_WAITING] = ROLE_WARNING,  [APP_HELD] = ROLE_WARNING,
        [APP_DEGRADED] = ROLE_WARNING, [APP_DEPLOYING] = ROLE_ACCENT, [APP_MANUAL] = ROLE_PLAIN,
        [APP_OK] = ROLE_GOOD,          [APP_UNKNOWN] = ROLE_DIM,
    };
    return ROLES[state];
}

Role sync_role(const char *status)
{
    return text_is(status, "Synced")      ? ROLE_GOOD
           : text_is(status, "OutOfSync") ? ROLE_WARNING
           : status                       ? ROLE_BAD
                                          : ROLE_DIM;
}

Role health_role(const char *status)
{
    if (!status || text_is(status, "Suspended"))
        return ROLE_DIM;
    if (text_is(status, "Healthy"))
        return ROLE_GOOD;
    return text_is(status, "Degraded")      ? ROLE_BAD
           : text_is(status, "Progressing") ? ROLE_ACCENT
                                            : ROLE_WARNING;
}

// A status that nobody keeps current must not look reassuring.
static Role unless_frozen(const View *view, const FleetApp *app, Role role)
{
    return role == ROLE_GOOD && (app->state == OWNERSHIP_UNOWNED || app_is_stale(view->fleet, app)) ? ROLE_DIM
                                                                                                    : role;
}

static Cell app_name(const View *view, const void *row)
{
    return text_cell(app_title(&((const FleetApp *)row)->app->record, view->snapshot->namespace), ROLE_PLAIN);
}

static Cell app_cluster(const View *view UNUSED, const void *row)
{
    const FleetApp *app = row;
    if (app->cluster)
        return text_cell(app->cluster->name, ROLE_PLAIN);
    return text_cell(text_or(app->app->cluster_name, app->app->server),
                     app->bad_destination ? ROLE_BAD : ROLE_PLAIN);
}

static Cell app_server(const View *view UNUSED, const void *row)
{
    const FleetApp *app = row;
    return text_cell(app->cluster ? app->cluster->server : text_or(app->app->server, NULL), ROLE_PLAIN);
}

static Cell several_shards(const View *view, const FleetApp *app)
{
    GPtrArray *shards = arena_list(view->arena);
    for (const Owner *owner = app->owners; owner; owner = owner->next)
        g_ptr_array_add(shards, (char *)format_number(view->arena, known_int(owner->controller->shard)));
    Cell cell = int_cell(app->owners->controller->shard, ROLE_BAD);
    cell.list = shards;
    cell.shown =
        app->bad_destination ? "all" : arena_printf(view->arena, "✖ %s", text_join(view->arena, shards, 3));
    return cell;
}

// The shard that really has it; else the one that should, marked as missing or as a prediction.
static Cell app_shard(const View *view, const void *row)
{
    const FleetApp *app = row;
    if (app->owners)
        return app->owners->next ? several_shards(view, app)
                                 : int_cell(app->owners->controller->shard, ROLE_PLAIN);
    const bool unowned = app->state == OWNERSHIP_UNOWNED;
    const int predicted =
        app->cluster && app->state != OWNERSHIP_SKIPPED ? app->cluster->placement.shard : NONE;
    Cell cell = int_cell(predicted, unowned ? ROLE_BAD : ROLE_PREDICTED);
    cell.prefix = unowned ? "✖ " : predicted != NONE ? "~" : NULL;
    return cell;
}

static Cell app_owners(const View *view, const void *row)
{
    const FleetApp *app = row;
    return list_cell(app->owners || app->state != OWNERSHIP_UNKNOWN ? owner_names(view->arena, app->owners)
                                                                    : NULL,
                     ROLE_PLAIN);
}

static Cell app_ownership(const View *view UNUSED, const void *row)
{
    return text_cell(ownership_name(((const FleetApp *)row)->state), ROLE_PLAIN);
}

static Cell app_sync(const View *view, const void *row)
{
    const char *sync = ((const FleetApp *)row)->app->sync;
    return text_cell(sync, unless_frozen(view, row, sync_role(sync)));
}

static Cell app_health_cell(const View *view, const void *row)
{
    const char *health = app_health(((const FleetApp *)row)->app);
    return text_cell(health, unless_frozen(view, row, health_role(health)));
}

static Cell app_reconciled(const View *view, const void *row)
{
    return number_cell(((const FleetApp *)row)->app->reconciled_at,
                       app_is_stale(view->fleet, row) ? ROLE_WARNING : ROLE_DIM);
}

Cell app_labels(const View *view, const void *row)
{
    GPtrArray *pairs = arena_list(view->arena);
    for (char *rest = arena_strdup(view->arena, ((const FleetApp *)row)->app->labels); rest;)
        g_ptr_array_add(pairs, (char *)text_keep(view->arena, strsep(&rest, ",")));
    return list_cell(pairs, ROLE_PLAIN);
}

static Cell app_revision(const View *view, const void *row)
{
    const char *revision = ((const FleetApp *)row)->app->revision;
    return (Cell){
        .text = revision, .number = NAN, .role = ROLE_DIM, .shown = short_revisions(view->arena, revision)};
}

Cell app_note(const View *view, const void *row)
{
    const FleetApp *fleet_app = row;
    const App *app = fleet_app->app;
    if (fleet_app->state == OWNERSHIP_UNOWNED || fleet_app->state == OWNERSHIP_SHARED)
        return text_cell(fleet_app->owners ? "several controllers" : "frozen: no controller", ROLE_BAD);
    if (app->deleting)
        return text_cell("being deleted", ROLE_WARNING);
    if (phase_is_running(app->phase) || app->operation_requested)
        return text_cell(text_is(app->phase, "Terminating") ? "terminating"
                         : phase_is_running(app->phase)     ? "syncing"
                                                            : "sync requested",
                         ROLE_ACCENT);
    if (app->refresh_requested)
        return text_cell("refreshing", ROLE_ACCENT);
    if (app->error)
        return text_cell(error_essence(app->error), ROLE_BAD);
    if (fleet_app->state == OWNERSHIP_SKIPPED)
        return text_cell("skip-reconcile", ROLE_DIM);
    if (app->differing)
        return text_cell(
            arena_printf(view->arena, "%s out of sync", text_count(view->arena, app->differing, "resource")),
            ROLE_PLAIN);
    return text_cell(app_is_stale(view->fleet, fleet_app) ? "not reconciled lately" : "", ROLE_WARNING);
}

const Column APP_COLUMNS[] = {
    {.key = "namespace", VIA(FleetApp, app, App, record.namespace)},
    {.key = "name", VIA(FleetApp, app, App, record.name)},
    {.title = "app", .get = app_name, .least = 16, .searched = true},
    {.key = "project",
     .title = "project",

     VIA(FleetApp, app, App, project),
     .least = 8,
     .spare = 3,
     .searched = true},
    {.key = "cluster",
     .title = "cluster",

     .get = app_cluster,
     .least = 10,
     .spare = 1,
     .searched = true},
    {.key = "server", .get = app_server},
    {.title = "shard", .format = AS_NUMBER, .get = app_shard},
    {.key = "sync", .title = "sync", .get = app_sync, .searched = true},
    {.key = "health", .title = "health", .get = app_health_cell, .searched = true},
    {.key = "reconciledAt", .title = "reconciled", .format = AS_AGE, .get = app_reconciled},
    {.key = "revision", .title = "revision", .get = app_revision, .least = 8, .spare = 4},
    {.title = "note", .get = app_note, .least = 8, .spare = 2, .searched = true},
    {.key = "error", VIA(FleetApp, app, App, error), .searched = true},
    {.key = "owners", .format = AS_LIST, .get = app_owners},
    {.key = "ownership", .get = app_ownership},
    {.key = "repo", VIA(FleetApp, app, App, repo)},
    {.key = "labels", .format = AS_LIST, .get = app_labels},
    {0},
};

const char *app_id(const View *view UNUSED, const void *row)
{
    return ((const FleetApp *)row)->app->record.key;
}

void app_itself(const View *view UNUSED, const void *row, GPtrArray *apps)
{
    g_ptr_array_add(apps, (void *)row);
}

static void list_apps(const View *view, GPtrArray *rows)
{
    rows_add(rows, view->fleet->apps);
    rows_rank(view, rows, app_urgency);
}

static void list_urgent_apps(const View *view, GPtrArray *rows)
{
    EACH (FleetApp, app, view->fleet->apps)
        if (app_urgency(view, app) != URGENCY_NONE)
            g_ptr_array_add(rows, app);
    rows_rank(view, rows, app_urgency);
}

static const char *apps_caption(const View *view, const GPtrArray *rows)
{
    int out_of_sync = 0, unhealthy = 0;
    EACH (const FleetApp, row, rows) {
        out_of_sync += text_is(row->app->sync, "OutOfSync");
        unhealthy += !text_is(app_health(row->app), "Healthy");
    }
    return arena_printf(view->arena, "%s · %d out of sync · %d not healthy",
                        text_count(view->arena, (int)rows->len, "app"), out_of_sync, unhealthy);
}

static const char *attention_caption(const View *view, const GPtrArray *rows)
{
    return arena_printf(view->arena, "%u of %s", rows->len,
                        text_count(view->arena, (int)view->fleet->apps->len, "app"));
}

static const Table APPS_TABLE = {.key = "apps",
                                 .title = "Apps",
                                 .list = list_apps,
                                 APP_ROWS,
                                 .caption = apps_caption,
                                 .empty = "There are no apps."};

const Table ATTENTION_TABLE = {.key = "apps",
                               .title = "Needs attention",
                               .list = list_urgent_apps,
                               APP_ROWS,
                               .caption = attention_caption,
                               .empty = "No app needs attention."};

const Page APPS_PAGE = {.name = "apps",
                        .title = "Apps",
                        .panels = {{.table = &APPS_TABLE, .grows = true}},
                        .needs = KINDS_FLEET,
                        .main = KIND(APP)};
