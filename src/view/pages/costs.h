// The Costs pane, and what its command and the doctor show of it.
#pragma once

#include "analysis/costs/costs.h"
#include "view/core/view.h"

// Without them, a page shows the recent window.
typedef struct {
    Period period;
} CostsChoices;

constexpr KindSet KINDS_COSTS = KINDS_FLEET | KIND(REPO_METRICS) | KIND(WORK_LOG);

extern const Page COSTS_PAGE, COSTS_BY_PAGES[COSTS_BY_COUNT];
// A page that shows the first needs KINDS_COSTS and prepare_costs.
extern const Table APP_COSTS_TABLE, POD_USAGE_TABLE;
void prepare_costs(View *view);
