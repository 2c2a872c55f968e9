// Whether each app gets what Git asks for, and if not, why not.
#pragma once

#include "analysis/fleet/fleet.h"

typedef struct Delivery Delivery;

Delivery *delivery_begin(Arena *arena, Fleet *fleet);
// Gives each app of the fleet, which must be whole, its verdict. True when all have one.
bool delivery_work(Delivery *delivery, Deadline deadline);

const char *app_state_name(AppState state);
// The last complaint about the app in a controller's log, or NULL.
const char *app_logged(const Snapshot *snapshot, const App *app);
// Can most apps of the cluster not be compared?
bool cluster_is_failing(const Cluster *cluster);
