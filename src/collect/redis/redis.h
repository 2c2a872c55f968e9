// Keeps the backend aimed at the controller's Redis, polls its INFO, and reads single values.
#pragma once

#include "collect/connection.h"
#include "collect/redis/target.h"
#include "collect/watch/secrets.h"
#include "model/cache.h"

typedef struct Redis Redis;

// The hints' texts must outlive it.
Redis *redis_new(Connection *connection, Secrets *secrets, RedisHints hints);
void redis_free(Redis *redis);
void redis_update(Redis *redis);
void redis_reload(Redis *redis);

// Asks for `name` of a family, in both its gzipped and its plain form; or, with no family, for that key.
Handle redis_ask_value(Connection *connection, const Family *family, const char *name, RedisDone *done,
                       void *context);
// The bytes in the answer to redis_ask_value; else NULL, with the detail's error set.
const struct redisReply *redis_value(Detail *detail, const struct redisReply *reply, const Outcome *outcome);
