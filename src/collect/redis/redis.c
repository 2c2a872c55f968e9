// Aims the backend at Redis once its Secrets are read, and asks for INFO and for values.
#include "collect/redis/redis.h"

#include "analysis/fleet/redis_address.h"
#include "decode/cache.h"
#include "model/model.h"
#include "util/headroom.h"
#include "util/text.h"

#include <hiredis.h>

struct Redis {
    Connection *connection;
    Secrets *secrets;
    RedisHints hints;
    char *aimed_at;
    Handle request;
    double asked_at, due_at;
    int failures;
};

Redis *redis_new(Connection *connection, Secrets *secrets, RedisHints hints)
{
    Redis *redis = g_new(Redis, 1);
    *redis = (Redis){.connection = connection, .secrets = secrets, .hints = hints};
    return redis;
}

void redis_free(Redis *redis)
{
    g_free(redis->aimed_at);
    g_free(redis);
}

static void report_failure(Redis *redis, const Outcome *outcome)
{
    Model *model = redis->connection->model;
    const bool credentials = outcome->kind == ERROR_LOGIN;
    const char *unread = credentials ? model_source(model, KIND_SECRET)->error : NULL;
    g_autofree char *message =
        unread ? g_strdup_printf("Redis wants a password, and %s; grant that, or set ARGOTOP_REDIS_PASSWORD",
                                 unread)
               : g_strdup(outcome->error);
    const bool denied = credentials || outcome->kind == ERROR_FORBIDDEN;
    model_report(model, KIND_REDIS, denied ? SOURCE_DENIED : SOURCE_FAILED, message);
    redis->due_at = connection_now(redis->connection) + backoff_seconds(++redis->failures, 0);
    // The password may have been changed, and a Secret that could not be read may be readable now.
    if (credentials || model_source(model, KIND_SECRET)->error)
        secrets_expire(redis->secrets);
}

static void on_info(void *context, const redisReply *reply, const Outcome *outcome)
{
    Redis *redis = context;
    Connection *connection = redis->connection;
    Model *model = connection->model;
    const double now = connection_now(connection);
    redis->request = 0;
    connection_wake(connection);
    // An ACL or a provider may withhold INFO and still let the keys be read.
    const bool withheld = reply && (outcome->kind == ERROR_FORBIDDEN || outcome->kind == ERROR_UNSUPPORTED);
    if (!reply || (outcome->error && !withheld)) {
        report_failure(redis, outcome);
        return;
    }
    RedisInfo *info = decode_redis_info(reply->type == REDIS_REPLY_STRING ? reply->str : "",
                                        model_only(model, KIND_REDIS), now);
    info->chosen_by_user = redis->hints.address != NULL;
    connection_put(connection, KIND_REDIS, info);
    model_confirm(model, KIND_REDIS, now);
    model_report(model, KIND_REDIS, SOURCE_OK, NULL);
    redis->failures = 0;
    redis->due_at = now + fmax(connection->interval, fmin(REST_FACTOR * (now - redis->asked_at), MINUTE));
}

static void report_no_route(Redis *redis, const Lookup *lookup)
{
    Model *model = redis->connection->model;
    const GPtrArray *sentinels = redis_sentinels(lookup);
    const char *address =
        text_keep(lookup->arena, sentinels->len ? sentinels->pdata[0] : redis_server(lookup));
    if (model_has(model, KIND_POD))
        model_report(
            model, KIND_REDIS, model_has(model, KIND_REDIS) ? SOURCE_FAILED : SOURCE_ABSENT,
            arena_printf(
                lookup->arena,
                "no running pod in namespace %s is behind %s; --redis HOST:PORT names another way there",
                model_namespace(model), address));
    else
        model_report(model, KIND_REDIS, model_source(model, KIND_POD)->state,
                     model_source(model, KIND_POD)->error);
    g_clear_pointer(&redis->aimed_at, g_free);
}

void redis_update(Redis *redis)
{
    Connection *connection = redis->connection;
    Model *model = connection->model;
    if (!connection_needs(connection, KIND_REDIS) || redis->request ||
        !model_settled(model, KINDS_SETTINGS | KIND(SERVICE)))
        return;
    g_autoptr(Arena) scratch = arena_new(4 * KIB);
    const Snapshot *present = model_peek(model);
    const Lookup lookup = {.arena = scratch,
                           .snapshot = present,
                           .container = find_controller_spec(present),
                           .secrets = arena_list(scratch)};
    redis->hints.elsewhere =
        redis->hints.in_pod && !text_is(connection->backend->namespace, model_namespace(model));
    const RedisTarget target = redis_target(&lookup, &redis->hints);
    if (!target.route_count) {
        report_no_route(redis, &lookup);
        return;
    }
    const char *summary = redis_target_summary(scratch, &target);
    const bool has_secrets = secrets_are_current(redis->secrets, lookup.secrets);
    const bool moved = has_secrets && !text_is(summary, redis->aimed_at);
    if (!moved && !connection_due(connection, redis->due_at))
        return;
    if (!has_secrets) {
        secrets_read(redis->secrets, lookup.secrets);
        return;
    }
    if (moved) {
        g_free(redis->aimed_at);
        redis->aimed_at = g_strdup(summary);
        connection->backend->ops->redis_aim(connection->backend, &target);
    }
    redis->asked_at = connection_now(connection);
    redis->request = connection_redis(connection, (const char *[]){"INFO", NULL}, on_info, redis);
}

void redis_stop(Redis *redis, KindSet kinds)
{
    if (!kinds_have(kinds, KIND_REDIS))
        return;
    connection_cancel(redis->connection, &redis->request);
    redis->due_at = 0;
}

void redis_reload(Redis *redis)
{
    redis->due_at = 0;
}

Handle redis_ask_value(Connection *connection, const Family *family, const char *name, RedisDone *done,
                       void *context)
{
    if (!family)
        return connection_redis(connection, (const char *[]){"MGET", name, NULL}, done, context);
    g_autoptr(Arena) scratch = arena_new(512);
    const Snapshot *present = connection_peek(connection);
    const Lookup lookup = {.arena = scratch, .snapshot = present, .container = find_controller_spec(present)};
    const char *prefix = setting_find(&lookup, NULL, "ARGOCD_REDIS_KEY_PREFIX").value;
    const bool gzipped = text_is(setting_compression(&lookup), "gzip");
    const char *words[] = {"MGET", cache_key(scratch, prefix, family, name, gzipped),
                           cache_key(scratch, prefix, family, name, !gzipped), NULL};
    return connection_redis(connection, words, done, context);
}

const redisReply *redis_found(const redisReply *reply, const Outcome *outcome)
{
    for (size_t i = 0; !outcome->error && reply->type == REDIS_REPLY_ARRAY && i < reply->elements; i++)
        if (reply->element[i]->type == REDIS_REPLY_STRING)
            return reply->element[i];
    return NULL;
}

RedisValue redis_value(Arena *arena, const redisReply *reply, const Outcome *outcome)
{
    const redisReply *found = redis_found(reply, outcome);
    if (found)
        return decode_cache_value(arena, found->str, found->len, headroom_now().spare);
    return outcome->error ? (RedisValue){.error = text_keep(arena, outcome->error)}
                          : (RedisValue){.error = "it is not in the cache", .missing = true};
}
