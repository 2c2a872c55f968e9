// What the simulator says of memory. The rows of the getters are ShardLoads, or the Simulation.
#pragma once

#include "analysis/simulation/sizing.h"
#include "view/core/view.h"

void write_sizing(const View *view, Doc *doc);
CellGetter shard_memory_estimate, shard_over_limit;
CellGetter sizing_verdict, sizing_algorithm;
