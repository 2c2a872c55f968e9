// The simulated Redis. Its keys are worked out from the apps, and a value is made when it is asked for.
#pragma once

#include "backend/demo/inventory.h"

constexpr int MANIFESTS_SECONDS = DAY;

bool keyspace_holds(const World *world, const SimCacheEntry *entry, double lifetime);
// The reply lives in the arena. NULL while Redis is down.
const struct redisReply *keyspace_answer(World *world, Arena *arena, char *const *words);
