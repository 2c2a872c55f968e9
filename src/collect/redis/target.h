// Where the controller's Redis is, how to get there from here, and with which credentials.
#pragma once

#include "analysis/fleet/settings.h"
#include "backend/backend.h"

typedef struct {
    const char *address;  // --redis
    const char *password; // instead of the controller's
    bool in_pod;
    bool elsewhere; // that pod is in another namespace than the controller
} RedisHints;

// There are no routes when Redis cannot be found. The result points into the lookup's arena and the snapshot.
RedisTarget redis_target(const Lookup *lookup, const RedisHints *hints);
// Differs whenever a connection to one target would not do for the other.
const char *redis_target_summary(Arena *arena, const RedisTarget *target);
// HOST, HOST:PORT or [V6]:PORT. The host is NULL if the address is none of those.
RedisRoute redis_address(Arena *arena, const char *address, int default_port);
