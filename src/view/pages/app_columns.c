// The columns of every table of apps.
#include "analysis/fleet/owners.h"
#include "view/pages/pages.h"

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

Role unless_frozen(const FleetApp *app, Role role)
{
    return role == ROLE_GOOD && app && (app->verdict.state == APP_FROZEN || app->verdict.state == APP_BROKEN)
               ? ROLE_DIM
               : role;
}

static Cell app_name(const View *view, const void *row)
{
    return text_cell(app_title(&((const FleetApp *)row)->app->record, view->snapshot->namespace), ROLE_PLAIN);
}

Cell app_cluster(const View *, const void *row)
{
    const FleetApp *app = row;
    if (app->cluster)
        return text_cell(app->cluster->name, ROLE_PLAIN);
    return text_cell(text_or(app->app->cluster_name, app->app->server),
                     app->bad_destination ? ROLE_BAD : ROLE_PLAIN);
}

static Cell app_server(const View *, const void *row)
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

static Cell app_ownership(const View *, const void *row)
{
    return text_cell(ownership_name(((const FleetApp *)row)->state), ROLE_PLAIN);
}

static Cell app_sync(const View *, const void *row)
{
    const char *sync = ((const FleetApp *)row)->app->sync;
    return text_cell(sync, unless_frozen(row, sync_role(sync)));
}

static Cell app_health_cell(const View *, const void *row)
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
    GPtrArray *pairs = comma_items(view->arena, ((const FleetApp *)row)->app->labels);
    for (guint i = 0; i < pairs->len; i++)
        pairs->pdata[i] = (char *)text_keep(view->arena, pairs->pdata[i]);
    return list_cell(pairs, ROLE_PLAIN);
}

Cell revision_cell(const View *view, const char *revision, Role role)
{
    return (Cell){
        .text = revision, .number = NAN, .role = role, .shown = short_revisions(view->arena, revision)};
}

static Cell app_revision(const View *view, const void *row)
{
    return revision_cell(view, ((const FleetApp *)row)->app->revision, ROLE_DIM);
}

static Cell app_deployed(const View *view, const void *row)
{
    const App *app = ((const FleetApp *)row)->app;
    return revision_cell(view, app->deployed,
                         app->outline || text_is(app->deployed, app->revision) ? ROLE_DIM : ROLE_WARNING);
}

Cell app_policy(const View *view, const void *row)
{
    const App *app = ((const FleetApp *)row)->app;
    if (app->outline)
        return text_cell(NULL, ROLE_DIM);
    Cell cell = number_cell(app->automated, app->notes->paused ? ROLE_WARNING : ROLE_DIM);
    cell.shown = app->automated                                                 ? "automatic"
                 : app->notes->paused                                           ? "paused"
                 : set_progress(app_set(view->snapshot, app), app->record.name) ? "in steps"
                                                                                : "manual";
    return cell;
}

static Cell app_paused_by(const View *view, const void *row)
{
    const char *note = ((const FleetApp *)row)->app->notes->paused,
               *end = note ? g_strrstr(note, " at ") : NULL;
    const size_t lead = strlen("by ");
    return text_cell(end && end > note + lead
                         ? arena_strndup(view->arena, note + lead, (size_t)(end - note) - lead)
                         : note,
                     ROLE_PLAIN);
}

Cell app_images(const View *view, const void *row)
{
    const char *images = ((const FleetApp *)row)->app->images;
    Cell cell = list_cell(comma_items(view->arena, images), ROLE_DIM);
    GPtrArray *names = arena_list(view->arena);
    if (view->width)
        EACH (char, image, cell.list)
            g_ptr_array_add(names, strrchr(image, '/') ? strrchr(image, '/') + 1 : image);
    cell.brief = text_join(view->arena, names, 2);
    return cell;
}

static Cell app_releases(const View *view, const void *row)
{
    return list_cell(comma_items(view->arena, ((const FleetApp *)row)->app->releases), ROLE_PLAIN);
}

Cell app_set_name(const View *view, const void *row)
{
    const App *app = ((const FleetApp *)row)->app;
    return text_cell(
        text_is(app->record.namespace, view->snapshot->namespace) ? app->set : app_set_key(view->arena, app),
        ROLE_PLAIN);
}

const char *parent_key(const View *view, const App *app)
{
    const char *key = app_claimed_parent(view->arena, view->snapshot, app, view->fleet->tracking_label);
    if (!key || app->tracked_by || fleet_app(view->fleet, key))
        return key;
    const Detail *read = view_detail(view, DETAIL_APP, key);
    return read && !read->error ? key : NULL;
}

Cell app_parent(const View *view, const void *row)
{
    const char *key = parent_key(view, ((const FleetApp *)row)->app);
    return text_cell(key ? key_title(view, key) : NULL, ROLE_PLAIN);
}

const char *key_title(const View *view, const char *key)
{
    const Record names = app_names(view->arena, key);
    return app_title(&names, view->snapshot->namespace);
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
    const char *paused = app_paused_by(view, row).text;
    const char *lead = app->app->refresh_requested ? "refreshing"
                       : paused                    ? arena_printf(view->arena, "paused by %s", paused)
                                                   : NULL;
    cell.shown = lead && cell.text ? arena_printf(view->arena, "%s · %s", lead, cell.text)
                                   : text_or(lead, text_or(cell.text, ""));
    return cell;
}

static Cell app_since(const View *, const void *row)
{
    return number_cell(((const FleetApp *)row)->verdict.since, ROLE_DIM);
}

static bool always(const void *)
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
    {.key = "state", .title = "state", .get = app_state, .searched = true, .match = MATCH_START},
    {.key = "since", .title = "since", .format = AS_AGE, .get = app_since, .spare = 4},
    {.key = "sync", .title = "sync", .get = app_sync, IN_TABLE, .searched = true},
    {.key = "health", .title = "health", .get = app_health_cell, IN_TABLE, .searched = true},
    {.key = "reconciledAt",
     .title = "reconciled",
     .format = AS_AGE,
     .get = app_reconciled,
     IN_APP,
     .spare = 7},
    {.key = "autoSync",
     .title = "policy",
     .format = AS_BOOL,
     .get = app_policy,
     .needs = KINDS_APPS | KIND(APPSET),
     .spare = 6},
    {.key = "deployedRevision",
     .title = "deployed",
     .get = app_deployed,
     IN_APP,
     .match = MATCH_PART,
     .least = 8,
     .spare = 3},
    {.key = "revision",
     .title = "target",
     .get = app_revision,
     IN_APP,
     .outlined = has_revision,
     .match = MATCH_PART,
     .least = 7,
     .spare = 4},
    {.key = "images",
     .title = "images",
     .format = AS_LIST,
     .get = app_images,
     IN_APP,
     .least = 12,
     .spare = 8,
     .wide = true},
    {.key = "reason",
     .title = "note",
     .get = app_reason,
     .least = 12,
     .wordy = true,
     .searched = true,
     .match = MATCH_PART},
    {.key = "error", VIA(FleetApp, app, App, error), IN_APP, .searched = true, .match = MATCH_PART},
    {.key = "owners", .format = AS_LIST, .get = app_owners, IN_METRICS},
    {.key = "ownership", .get = app_ownership, IN_METRICS},
    {.key = "repo", VIA(FleetApp, app, App, repo), IN_APP},
    {.key = "releases", .format = AS_LIST, .get = app_releases, IN_APP},
    {.key = "appSet", .get = app_set_name, IN_APP},
    {.key = "parent", .get = app_parent, .needs = KINDS_APPS | KINDS_SETTINGS},
    {.key = "pausedBy", .get = app_paused_by, IN_APP},
    {.key = "labels", .format = AS_LIST, .get = app_labels, IN_APP},
    {},
};
