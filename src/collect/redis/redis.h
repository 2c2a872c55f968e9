// Keeps the backend aimed at the controller's Redis, polls its INFO, and reads single values.
#pragma once

#include "collect/connection.h"
#include "collect/redis/target.h"
#include "collect/watch/secrets.h"
#include "decode/cache.h"

typedef struct Redis Redis;

// The hints' texts must outlive it.
Redis *redis_new(Connection *connection, Secrets *secrets, RedisHints hints);
void redis_free(Redis *redis);
void redis_update(Redis *redis);
// If its kind is among those.
void redis_stop(Redis *redis, KindSet kinds);
void redis_reload(Redis *redis);

// Asks for `name` of a family, in both its gzipped and its plain form; or, with no family, for that key.
Handle redis_ask_value(Connection *connection, const Family *family, const char *name, RedisDone *done,
                       void *context);
// The answer to that: its bytes, or NULL; and those decoded into the arena.
const struct redisReply *redis_found(const struct redisReply *reply, const Outcome *outcome);
RedisValue redis_value(Arena *arena, const struct redisReply *reply, const Outcome *outcome);
