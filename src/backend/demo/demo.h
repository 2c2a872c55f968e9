// The backend that simulates a small control plane in this process.
#pragma once

#include "backend/backend.h"

#include <glib.h>

struct ev_loop;

typedef enum {
    DEMO_CLOCK_REAL,   // follows the wall clock
    DEMO_CLOCK_PINNED, // starts at a fixed date and moves only with a step or an action, for screen tests
    DEMO_CLOCK_RUSHED, // jumps from timer to timer, for one-shot commands
} DemoClock;

typedef struct {
    const char *scenario; // a built-in name or a path; NULL for the default
    uint32_t seed;
    int apps;  // 0 keeps the scenario's number
    int steps; // how many of the scenario's steps have already played when the backend opens
    DemoClock clock;
    bool watched;        // on a rushed clock too, the steps go on playing
    const char *context; // one of Backend.contexts; NULL for the first, the only one that plays `scenario`
} DemoOptions;

// The loop must outlive the backend, which its `close` frees.
Backend *demo_open(struct ev_loop *loop, const DemoOptions *options, GError **error);
// The API server of a cluster that this demo manages; NULL if it has none at that address. It has no metrics
// and no Redis, runs on the demo's clock, and must be closed before the demo.
Backend *demo_open_managed(Backend *demo, const char *server);
