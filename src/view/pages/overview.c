// The Overview, and the order of the panes.
#include "view/pages/pages.h"

const Page OVERVIEW_PAGE = {
    "overview",
    "Overview",
    {
        {&SHARDS_TABLE},
        {&MAIN_QUEUES_TABLE, .beside = true},
        {&ATTENTION_TABLE, .grows = true, .focused = true},
        {&FAMILIES_TABLE},
        {&SCALER_SUMMARY_TABLE, .beside = true},
    },
    .needs = KINDS_DOCTOR,
    .main = KIND(APP),
    .needs_rates = true,
};

const Page *const PANES[PANE_COUNT] = {
    &OVERVIEW_PAGE, &SHARDS_PAGE, &QUEUES_PAGE, &APPS_PAGE, &CACHE_PAGE, &SCALERS_PAGE, &DOCTOR_PAGE,
};
