// One connection to Redis or a Sentinel: commands in, replies out, in order.
#pragma once

#include "backend/live/http/api.h"

#include <hiredis/hiredis.h>

constexpr int REDIS_REPLY_LIMIT = 64 * MIB;
constexpr int REDIS_ELEMENT_LIMIT = 1'000'000;

typedef struct RedisLink RedisLink;

// Either callback may close the link, but after `broke` it is closed already.
typedef struct {
    void (*reply)(void *context, const redisReply *reply);
    // `cut` says that the other side or the network ended it, not one of our limits.
    void (*broke)(void *context, const Outcome *failure, bool cut);
    void *context;
} RedisListener;

// `connect_timeout` is for a direct route. The link is freed after redis_link_close or `broke`.
RedisLink *redis_link_open(Api *api, const RedisTarget *target, const RedisRoute *route,
                           double connect_timeout, RedisListener listener);
void redis_link_close(RedisLink *link);
void redis_link_listen(RedisLink *link, RedisListener listener);
// Sends `count` encoded commands.
void redis_link_send(RedisLink *link, const char *bytes, size_t size, size_t count);
// For messages. It lasts as long as the link.
const char *redis_link_name(const RedisLink *link);

// Appends the command as it goes on the wire. Without sizes, the words are C strings.
void redis_link_encode(GString *out, const RedisCommand *command);
