// Whether enough was seen to say that all is well.
#pragma once

#include "analysis/fleet/fleet.h"

// One line on what was not seen, or NULL.
const char *find_blind_spot(Arena *arena, const Fleet *fleet);
// The same for the list of apps alone.
const char *find_apps_blind_spot(Arena *arena, const Snapshot *snapshot);
// The same for the autoscalers of a managed cluster.
const char *find_scalers_blind_spot(Arena *arena, const Snapshot *snapshot);
