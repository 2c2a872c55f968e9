// The last hour of one controller pod's main figures. It outlives the pod, so that charts span a rollout.
#pragma once

#include "model/metrics.h"

// A figure that was not read again within this time is unknown from then on.
constexpr int TREND_HOLD_SECONDS = 90;

typedef enum {
    FIGURE_REFRESH_DEPTH,
    FIGURE_REFRESH_WAIT,
    FIGURE_OPERATION_DEPTH,
    FIGURE_OPERATION_WAIT,
    FIGURE_RECONCILE_RATE,
    FIGURE_MEMORY,
    FIGURE_COUNT,
} Figure;

typedef struct {
    Record record; // with the pod's key
    double scraped_at, process_started_at;
    History figures[FIGURE_COUNT];
    History starts; // a sample for each start of its process; the values only count them
} Trend;

// A new record: `old`, which may be NULL, and what the scrape says.
Trend *trend_extended(const Trend *old, const Scrape *scrape);
