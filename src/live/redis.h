// The queue of Redis commands, and the link that they travel on while there is one.
#pragma once

#include "live/api.h"

typedef struct Redis Redis;

Redis *redis_new(Api *api);
void redis_free(Redis *redis);

void redis_aim(Redis *redis, const RedisTarget *target);
// Returns the command's serial number.
uint64_t redis_queue(Redis *redis, const RedisCommand *command, RedisDone *done, void *context);
void redis_cancel(Redis *redis, uint64_t serial);
