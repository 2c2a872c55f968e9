// The Overview, and the order of the panes.
#include "view/pages/costs.h"
#include "view/pages/pages.h"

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
        },
    .needs = KINDS_DOCTOR,
    .main = KIND(APP),
    .needs_rates = true,
};

const Page *const PANES[PANE_COUNT] = {
    &OVERVIEW_PAGE, &SHARDS_PAGE,  &QUEUES_PAGE, &APPS_PAGE,
    &CACHE_PAGE,    &SCALERS_PAGE, &DOCTOR_PAGE, &COSTS_PAGE,
};
