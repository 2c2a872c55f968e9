// The backend for a real cluster.
#pragma once

#include "backend/backend.h"
#include "backend/live/options.h"
#include "util/arena.h"

struct ev_loop;

// Reads the configuration and touches no network. The error says what was tried.
// The loop must outlive the backend, which its `close` frees.
Backend *live_open(struct ev_loop *loop, const LiveOptions *options, GError **error);

// A backend in the background never takes the terminal: if only a person can log it in, its requests end
// with ERROR_LOGIN. Back in the foreground, its next request logs in at once. `backend` is from live_open.
void live_set_background(Backend *backend, bool background);

// These two read the kubeconfig that `options` names, and touch no network. The names are sorted. The list
// is empty if there is no kubeconfig, and NULL with an error if it is broken.
const GPtrArray *live_contexts(Arena *arena, const LiveOptions *options, GError **error);
// The contexts whose cluster has that URL. Of several that reach it in the same way as the same user, only
// the first is named.
const GPtrArray *live_contexts_of_server(Arena *arena, const LiveOptions *options, const char *server,
                                         GError **error);
