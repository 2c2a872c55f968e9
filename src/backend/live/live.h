// The backend for a real cluster.
#pragma once

#include "backend/backend.h"
#include "backend/live/options.h"

#include <glib.h>

struct ev_loop;

// Reads the configuration and touches no network. The error says what was tried.
// The loop must outlive the backend, which its `close` frees.
Backend *live_open(struct ev_loop *loop, const LiveOptions *options, GError **error);
