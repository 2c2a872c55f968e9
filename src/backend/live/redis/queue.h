// The queue of Redis commands, and the link that they travel on while there is one.
#pragma once

#include "backend/live/http/api.h"

typedef struct RedisQueue RedisQueue;

// `api` must outlive it.
RedisQueue *redis_queue_new(Api *api);
// Drops the unanswered commands, without calling back.
void redis_queue_free(RedisQueue *queue);

// The target is copied.
void redis_queue_aim(RedisQueue *queue, const RedisTarget *target);
// Returns the command's serial number.
uint64_t redis_queue_add(RedisQueue *queue, const RedisCommand *command, RedisDone *done, void *context);
void redis_queue_cancel(RedisQueue *queue, uint64_t serial);
