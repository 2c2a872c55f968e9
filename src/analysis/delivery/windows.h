// Sync windows. The controller does not refuse a sync that one blocks: it hangs until the window ends.
#pragma once

#include "model/argo.h"
#include "model/snapshot.h"

// The windows of every project at one moment, each worked out when it is first asked for.
typedef struct Windows Windows;

Windows *windows_new(Arena *arena, const Snapshot *snapshot, double now);
// Why the app may not be synced by hand now, or NULL if it may.
const char *windows_refusal(Windows *windows, const App *app);

typedef struct {
    const char *reason; // NULL if auto-sync may go ahead
    double since;       // since when it is held; or since when it has not been, as far as the windows tell
    bool unreadable;    // we cannot tell, and the reason says why
    bool invalid;       // and that is the window's own fault, which stops Argo CD too
} Hold;

Hold windows_hold(Windows *windows, const App *app);
