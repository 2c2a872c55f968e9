// Which contexts a kubeconfig has. The names are sorted, and copied to the arena.
#pragma once

#include "backend/live/auth/kubeconfig.h"

GPtrArray *contexts_all(Arena *arena, const Kubeconfig *kubeconfig);
// Of several that reach the server in the same way as the same user, only the first.
GPtrArray *contexts_of_server(Arena *arena, const Kubeconfig *kubeconfig, const char *server);
