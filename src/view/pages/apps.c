// The Apps pane.
#include "model/clues.h"
#include "view/core/choice.h"
#include "view/pages/pages.h"

// Trouble first, then by state. Among the rest, the apps that are ok come last.
int app_urgency(const View *view, const void *row)
{
    // Until the list is there, rows keep the places that their outlines give them.
    if (!snapshot_has(view->snapshot, KIND_APP))
        return app_outline_rank(((const FleetApp *)row)->app);
    const Verdict *verdict = &((const FleetApp *)row)->verdict;
    return verdict->state == APP_OK ? 2 * APP_STATE_COUNT
                                    : (int)verdict->state + (verdict->trouble ? 0 : APP_STATE_COUNT);
}

Role app_state_role(const Fleet *fleet, AppState state)
{
    static const Role ROLES[APP_STATE_COUNT] = {
        [APP_FROZEN] = ROLE_BAD,       [APP_DELETING] = ROLE_WARNING, [APP_BROKEN] = ROLE_BAD,
        [APP_FAILING] = ROLE_BAD,      [APP_WAITING] = ROLE_WARNING,  [APP_HELD] = ROLE_WARNING,
        [APP_DEGRADED] = ROLE_WARNING, [APP_DEPLOYING] = ROLE_ACCENT, [APP_MANUAL] = ROLE_PLAIN,
        [APP_OK] = ROLE_GOOD,          [APP_UNKNOWN] = ROLE_DIM,
    };
    // Apps that move in a rollout, or are skipped on purpose, are no outage.
    if (state == APP_FROZEN && !fleet->abandoned_apps)
        return fleet->rolling ? ROLE_ACCENT : ROLE_DIM;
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
static Role unless_frozen(const FleetApp *app, Role role)
{
    return role == ROLE_GOOD && (app->verdict.state == APP_FROZEN || app->verdict.state == APP_BROKEN)
               ? ROLE_DIM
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

static Cell app_sync(const View *view UNUSED, const void *row)
{
    const char *sync = ((const FleetApp *)row)->app->sync;
    return text_cell(sync, unless_frozen(row, sync_role(sync)));
}

static Cell app_health_cell(const View *view UNUSED, const void *row)
{
    const char *health = app_health(((const FleetApp *)row)->app);
    return text_cell(health, unless_frozen(row, health_role(health)));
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

Cell app_state(const View *view, const void *row)
{
    const FleetApp *app = row;
    return text_cell(app_state_name(app->verdict.state),
                     app->state == OWNERSHIP_SKIPPED ? ROLE_DIM
                                                     : app_state_role(view->fleet, app->verdict.state));
}

static Cell app_reason(const View *view, const void *row)
{
    const FleetApp *app = row;
    Cell cell =
        text_cell(app->verdict.reason,
                  app->verdict.trouble ? app_state_role(view->fleet, app->verdict.state) : ROLE_PLAIN);
    cell.shown = !app->app->refresh_requested ? text_or(cell.text, "")
                 : cell.text                  ? arena_printf(view->arena, "refreshing · %s", cell.text)
                                              : "refreshing";
    return cell;
}

static Cell app_since(const View *view UNUSED, const void *row)
{
    return number_cell(((const FleetApp *)row)->verdict.since, ROLE_DIM);
}

static bool always(const void *row UNUSED)
{
    return true;
}

// An older CRD's Table has no project, and no Table has the revisions of several sources.
static bool has_project(const void *row)
{
    return ((const FleetApp *)row)->app->project;
}

static bool has_revision(const void *row)
{
    return ((const FleetApp *)row)->app->revision;
}

static bool is_plainly_owned(const void *row)
{
    return app_is_plainly_owned(row);
}

#define IN_APP .needs = KINDS_APPS
#define IN_TABLE .needs = KINDS_APPS, .outlined = always
#define IN_METRICS .needs = KINDS_FLEET, .outlined = is_plainly_owned

const Column APP_COLUMNS[] = {
    {.key = "namespace", VIA(FleetApp, app, App, record.namespace), IN_TABLE},
    {.key = "name", VIA(FleetApp, app, App, record.name), IN_TABLE},
    {.title = "app", .get = app_name, .least = 16, .searched = true, IN_TABLE},
    {.key = "project",
     .title = "project",
     VIA(FleetApp, app, App, project),
     .least = 8,
     .spare = 5,
     .searched = true,
     IN_APP,
     .outlined = has_project},
    {.key = "cluster",
     .title = "cluster",
     .get = app_cluster,
     .least = 10,
     .spare = 3,
     .searched = true,
     IN_METRICS},
    {.key = "server", .get = app_server, IN_METRICS},
    {.title = "shard", .format = AS_NUMBER, .get = app_shard, IN_METRICS},
    {.key = "state", .title = "state", .get = app_state, .searched = true},
    {.key = "since", .title = "since", .format = AS_AGE, .get = app_since, .spare = 4},
    {.key = "sync", .title = "sync", .get = app_sync, IN_TABLE, .searched = true},
    {.key = "health", .title = "health", .get = app_health_cell, IN_TABLE, .searched = true},
    {.key = "reconciledAt",
     .title = "reconciled",
     .format = AS_AGE,
     .get = app_reconciled,
     IN_APP,
     .spare = 5},
    {.key = "revision",
     .title = "revision",
     .get = app_revision,
     IN_APP,
     .outlined = has_revision,
     .least = 8,
     .spare = 6},
    {.key = "reason", .title = "note", .get = app_reason, .least = 12, .wordy = true, .searched = true},
    {.key = "error", VIA(FleetApp, app, App, error), IN_APP, .searched = true},
    {.key = "owners", .format = AS_LIST, .get = app_owners, IN_METRICS},
    {.key = "ownership", .get = app_ownership, IN_METRICS},
    {.key = "repo", VIA(FleetApp, app, App, repo), IN_APP},
    {.key = "labels", .format = AS_LIST, .get = app_labels, IN_APP},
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

static void list_apps_by_name(const View *view, GPtrArray *rows)
{
    rows_add(rows, view->fleet->apps);
}

static bool apps_lack(const View *view, const Choice *choice, GPtrArray *keys)
{
    g_autoptr(Arena) scratch = arena_new(KIB);
    View row_view = *view;
    row_view.arena = scratch;
    EACH (const FleetApp, row, view->fleet->apps) {
        arena_reset(scratch);
        if (!filter_may_match(&row_view, choice->filter, row))
            continue;
        if (row->app->outline && !choice_is_outlined(choice, row))
            g_ptr_array_add(keys, (char *)row->app->record.key);
        // What is said of these rests on other apps too: on a rival's warning, or on the predicted map.
        if (!row->app->outline && choice->needs & KIND(METRICS) &&
            (app_may_fight(row->app, view->now) ||
             (!app_is_plainly_owned(row) && fleet_needs_weights(view->fleet))))
            return false;
    }
    return true;
}

static void list_apps(const View *view, GPtrArray *rows)
{
    rows_add(rows, view->fleet->apps);
    rows_rank(view, rows, app_urgency);
}

// It waits for a person or for a window, or is on its way.
static bool is_quiet(const FleetApp *app)
{
    const AppState state = app->verdict.state;
    if (app->app->outline)
        return app_outline_rank(app->app) >= OUTLINE_RANK_QUIET;
    return !app->verdict.trouble && state != APP_FAILING && state != APP_DELETING;
}

static void list_urgent_apps(const View *view, GPtrArray *rows)
{
    enum { MOST_QUIET = 5 };
    int quiet = 0;
    EACH (const FleetApp, app, view->fleet->apps)
        quiet += app->verdict.state != APP_OK && is_quiet(app);
    EACH (FleetApp, app, view->fleet->apps)
        if (app->verdict.state != APP_OK && (quiet <= MOST_QUIET || !is_quiet(app)))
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
    if (!snapshot_has(view->snapshot, KIND_APP))
        return arena_printf(view->arena, "%u so far", rows->len);
    const int others = (int)view->fleet->apps->len - view->fleet->app_states[APP_OK] - (int)rows->len;
    return arena_printf(view->arena, "%u of %s%s", rows->len,
                        text_count(view->arena, (int)view->fleet->apps->len, "app"),
                        others > 0 ? arena_printf(view->arena, " · %d more are not ok (4)", others) : "");
}

static const Table APPS_TABLE = {.key = "apps",
                                 .title = "Apps",
                                 .list = list_apps,
                                 .list_by_id = list_apps_by_name,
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
                        .needs = KINDS_VERDICT,
                        .lacks = apps_lack,
                        .main = KIND(APP)};
