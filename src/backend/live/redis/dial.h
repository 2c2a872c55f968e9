// Trying the routes to Redis until one gives a link that is logged in, on a master if there is one.
#pragma once

#include "backend/live/redis/link.h"

// Exactly one of `link` and `failure` is set. The receiver must listen to the link or close it.
typedef void RedisDialled(void *context, RedisLink *link, const Outcome *failure);

// `favourite` is the route to try first, and is set to the one that led to a master. It and `target` must
// outlive the call.
Call *redis_dial(Api *api, const RedisTarget *target, size_t *favourite, RedisDialled *done, void *context);
