// Where the controller looks for Redis, and which of the namespace's Redis pods that leads to.
#pragma once

#include "analysis/fleet/settings.h"

// Each as HOST:PORT. If there is any, the controller ignores its server's address.
const GPtrArray *redis_sentinels(const Lookup *controller);
const char *redis_server(const Lookup *controller);
// The Service that the host names, as "name", "name.namespace" or longer, or by its address.
const Service *find_service(const Snapshot *snapshot, const char *host);

// Is it a Redis, and the one that the controller uses? An application's own may share the namespace.
bool is_argo_redis(const Snapshot *snapshot, const Pod *pod);
// NULL if Argo CD's Redis is not run in its namespace.
const Workload *find_argo_redis(const Snapshot *snapshot);
