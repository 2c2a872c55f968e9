// The Overview, and the order of the panes.
#include "view/pages/costs.h"
#include "view/pages/pages.h"
#include "view/pages/timeline.h"

static Cell get_headline(const View *view, const void *)
{
    Doc *doc = doc_new(view->arena);
    write_headline(view, doc, doc_new(view->arena));
    return text_cell(g_strchomp((char *)doc_text(view->arena, doc)), ROLE_PLAIN);
}

static Cell get_states(const View *view, const void *)
{
    return snapshot_has(view->snapshot, KIND_APP) ? states_cell(view, view->fleet->app_states)
                                                  : text_cell(NULL, ROLE_PLAIN);
}

static const Column OVERVIEW_FACTS[] = {
    {.key = "headline", .get = get_headline},
    {.key = "states", .format = AS_SHARES, .get = get_states},
    {.key = "blindSpot", FIELD(Diagnosis, blind_spot)},
    {},
};

static void prepare_overview(View *view)
{
    view->facts = view->diagnosis;
}

const Page OVERVIEW_PAGE = {
    .name = "overview",
    .title = "Overview",
    .panels =
        {
            {.write = write_app_bar, .optional = true, .screen_only = true},
            {.table = &SHARD_MAP, .is_map = true, .screen_only = true},
            {.charts = list_depth_chart, .beside = true, .extra = true, .screen_only = true},
            {.table = &SHARDS_TABLE, .command_only = true},
            {.table = &MAIN_QUEUES_TABLE, .command_only = true},
            {.charts = list_controller_charts, .extra = true, .screen_only = true},
            {.table = &ATTENTION_TABLE, .grows = true, .focused = true},
            {.table = &FAMILIES_TABLE},
            {.table = &SCALER_SUMMARY_TABLE, .beside = true},
            {.table = &PODS_TABLE, .command_only = true},
            {.table = &CLUSTERS_TABLE, .command_only = true, .screen_only = true},
            {.table = &FINDINGS_TABLE, .command_only = true, .screen_only = true},
        },
    .facts = OVERVIEW_FACTS,
    .prepare = prepare_overview,
    .needs = KINDS_DOCTOR,
    .main = KIND(APP),
    .needs_rates = true,
};

const Page *const PANES[PANE_COUNT] = {
    &OVERVIEW_PAGE, &SHARDS_PAGE, &QUEUES_PAGE, &APPS_PAGE,     &CACHE_PAGE,
    &SCALERS_PAGE,  &DOCTOR_PAGE, &COSTS_PAGE,  &TIMELINE_PAGE,
};
