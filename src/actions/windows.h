// Sync windows. The controller does not refuse a sync that one blocks: it hangs until the window ends.
#pragma once

#include "model/argo.h"
#include "model/model.h"

// Why the app may not be synced by hand now, or NULL if it may.
const char *windows_refusal(Arena *arena, const Model *model, const App *app, double now);
