// Sync windows. The controller does not refuse a sync that one blocks: it hangs until the window ends.
#pragma once

#include "model/argo.h"
#include "model/snapshot.h"

// Why the app may not be synced by hand now, or NULL if it may.
const char *windows_refusal(Arena *arena, const Snapshot *snapshot, const App *app, double now);
