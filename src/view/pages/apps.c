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

const char *app_id(const View *, const void *row)
{
    return ((const FleetApp *)row)->app->record.key;
}

void app_itself(const View *, const void *row, GPtrArray *apps)
{
    g_ptr_array_add(apps, (void *)row);
}

static void list_apps(const View *view, GPtrArray *rows)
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
    constexpr int MOST_QUIET = 5;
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

const Table APPS_TABLE = {.key = "apps",
                          .title = "Apps",
                          .list = list_apps,
                          .rank = app_urgency,
                          .unranked_with_columns = true,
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

static void list_awaited(const View *view, GPtrArray *rows)
{
    const GPtrArray *keys = view->place.choices;
    EACH (const char, key, keys)
        if (fleet_app(view->fleet, key))
            g_ptr_array_add(rows, (FleetApp *)fleet_app(view->fleet, key));
}

static const Table AWAITED_TABLE = {
    .key = "apps", .title = "Apps", .list = list_awaited, .rank = app_urgency, APP_ROWS};

const Page AWAITED_PAGE = {.name = "wait", .title = "Apps", .panels = {{.table = &AWAITED_TABLE}}};
