// A scan puts the keys that are new or changed, and at its end drops those that it did not meet.
#include "collect/redis/scan.h"

#include "collect/redis/redis.h"
#include "decode/cache.h"
#include "model/model.h"
#include "model/usage.h"
#include "util/headroom.h"
#include "util/text.h"

#include <hiredis.h>

// Steps follow one another, so over a slow link each takes more keys.
constexpr int KEYS_PER_STEP = 400;
constexpr int KEYS_PER_SLOW_STEP = 2000;
constexpr double SLOW_STEP_SECONDS = 0.1;
// A scan costs us about as much for each key as it costs Redis, so a large one is repeated less often.
constexpr int KEYS_PER_SECOND = 250;
constexpr int LONGEST_REST = 15 * MINUTE;
constexpr int MOST_KEYS = 2'000'000;
constexpr int MOST_EMPTY_STEPS = 1000;
constexpr int MOST_PROMPT_RETRIES = 5;

struct Scan {
    Connection *connection;
    GQueue keys;  // whose size and time to live have been asked for, oldest first
    double bytes; // of the oldest
    bool walking;
    CacheUsage *usage;     // of this round
    uint64_t began;        // the model's serial then
    GHashTable *unchanged; // the entries that this round has found as they were
    bool abandoned;        // its answers are still coming, and nobody wants them
    int seen, empty_steps, failures;
    char *error;
    bool forbidden; // that is the kind of the error
    bool broke_off; // it came from the link or from Redis, and not from a limit of ours
    double started_at, stepped_at, due_at;
    double uptime; // of Redis, when the round started
};

Scan *scan_new(Connection *connection)
{
    Scan *scan = g_new0(Scan, 1);
    scan->connection = connection;
    scan->unchanged = g_hash_table_new(NULL, NULL);
    return scan;
}

void scan_free(Scan *scan)
{
    g_queue_clear_full(&scan->keys, g_free);
    g_free(scan->error);
    record_free(scan->usage);
    g_hash_table_unref(scan->unchanged);
    g_free(scan);
}

static void note_error(Scan *scan, const char *error)
{
    if (!scan->error)
        scan->error = g_strdup(error);
}

static void note_outcome(Scan *scan, const Outcome *outcome)
{
    if (!scan->error) {
        scan->forbidden = outcome->kind == ERROR_FORBIDDEN;
        scan->broke_off = outcome->error != NULL;
    }
    note_error(scan, outcome->error);
}

static bool is_unseen(const Record *entry, const void *context)
{
    const Scan *scan = context;
    return entry->serial <= scan->began && !g_hash_table_contains(scan->unchanged, entry);
}

static void finish_if_done(Scan *scan)
{
    if (scan->walking || scan->keys.length)
        return;
    Model *model = scan->connection->model;
    const double now = connection_now(scan->connection);
    if (scan->abandoned) {
        scan->due_at = 0;
    } else if (scan->error) {
        model_report(model, KIND_CACHE_ENTRY, scan->forbidden ? SOURCE_DENIED : SOURCE_FAILED, scan->error);
        // A limit would be hit again, and so may whatever has cut several scans in a row.
        const bool prompt = scan->broke_off && scan->failures < MOST_PROMPT_RETRIES;
        const double rest = prompt ? 0 : fmin((double)scan->seen / KEYS_PER_SECOND, LONGEST_REST);
        scan->due_at = now + fmax(backoff_seconds(++scan->failures, 0), rest);
    } else {
        model_sweep(model, KIND_CACHE_ENTRY, is_unseen, scan);
        cache_usage_finish(scan->usage);
        connection_put(scan->connection, KIND_CACHE_USAGE, g_steal_pointer(&scan->usage));
        model_confirm(model, KIND_CACHE_ENTRY, scan->started_at);
        model_report(model, KIND_CACHE_ENTRY, SOURCE_OK, NULL);
        const double rest =
            fmax(REST_FACTOR * (now - scan->started_at), (double)scan->seen / KEYS_PER_SECOND);
        scan->due_at = now + fmax(scan->connection->interval, fmin(rest, LONGEST_REST));
        scan->failures = 0;
    }
    g_hash_table_remove_all(scan->unchanged);
    connection_wake(scan->connection);
}

// A key that is not a string has no length, and is still listed.
static void on_length(void *context, const redisReply *reply, const Outcome *outcome)
{
    Scan *scan = context;
    scan->bytes = !outcome->error && reply->type == REDIS_REPLY_INTEGER ? (double)reply->integer : NAN;
}

static bool is_as_before(const CacheEntry *entry, double bytes, double expires_at)
{
    const bool same_size = entry->bytes == bytes || (isnan(entry->bytes) && isnan(bytes));
    return same_size &&
           (entry->expires_at == expires_at || fabs(entry->expires_at - expires_at) <= EXPIRY_WOBBLE);
}

static void take_entry(Scan *scan, const char *key, double expires_at)
{
    const CacheEntry *known = model_get(scan->connection->model, KIND_CACHE_ENTRY, key);
    // SCAN may give a key twice.
    if (known && !is_unseen(&known->record, scan))
        return;
    if (known && is_as_before(known, scan->bytes, expires_at)) {
        g_hash_table_add(scan->unchanged, (CacheEntry *)known);
        cache_usage_add(scan->usage, known);
        return;
    }
    CacheEntry *entry = decode_cache_key(key);
    entry->bytes = scan->bytes;
    entry->expires_at = expires_at;
    cache_usage_add(scan->usage, entry);
    connection_put(scan->connection, KIND_CACHE_ENTRY, entry);
}

static void on_time_to_live(void *context, const redisReply *reply, const Outcome *outcome)
{
    constexpr int FOREVER = -1;
    constexpr int GONE = -2;
    Scan *scan = context;
    g_autofree char *key = g_queue_pop_head(&scan->keys);
    const double milliseconds =
        !outcome->error && reply->type == REDIS_REPLY_INTEGER ? (double)reply->integer : NAN;
    if (!reply)
        note_outcome(scan, outcome);
    if (reply && milliseconds != GONE && !scan->abandoned)
        take_entry(scan, key,
                   milliseconds == FOREVER ? INFINITY
                                           : connection_now(scan->connection) + milliseconds / 1000);
    finish_if_done(scan);
}

static void ask_about(Scan *scan, const redisReply *key)
{
    Backend *backend = scan->connection->backend;
    g_queue_push_tail(&scan->keys, g_strndup(key->str, MIN(key->len, CACHE_KEY_LIMIT)));
    backend->ops->redis(backend,
                        &(RedisCommand){.words = (const char *[]){"STRLEN", key->str},
                                        .sizes = (size_t[]){6, key->len},
                                        .count = 2},
                        on_length, scan);
    backend->ops->redis(backend,
                        &(RedisCommand){.words = (const char *[]){"PTTL", key->str},
                                        .sizes = (size_t[]){4, key->len},
                                        .count = 2},
                        on_time_to_live, scan);
}

static RedisDone on_keys;

static void ask_for_keys(Scan *scan, const char *cursor)
{
    const double now = connection_now(scan->connection);
    g_autofree char *count = g_strdup_printf(
        "%d", now - scan->stepped_at > SLOW_STEP_SECONDS ? KEYS_PER_SLOW_STEP : KEYS_PER_STEP);
    scan->stepped_at = now;
    scan->walking = true;
    connection_redis(scan->connection, (const char *[]){"SCAN", cursor, "COUNT", count, NULL}, on_keys, scan);
}

static void on_keys(void *context, const redisReply *reply, const Outcome *outcome)
{
    Scan *scan = context;
    scan->walking = false;
    note_outcome(scan, outcome);
    if (!scan->error && (reply->type != REDIS_REPLY_ARRAY || reply->elements != 2 ||
                         reply->element[0]->type != REDIS_REPLY_STRING))
        note_error(scan, "the answer to SCAN is not Redis'");
    if (!scan->error && (scan->seen += (int)MIN(reply->element[1]->elements, MOST_KEYS + 1)) > MOST_KEYS)
        note_error(scan, "Redis holds more than two million keys");
    if (!scan->error)
        scan->empty_steps = reply->element[1]->elements ? 0 : scan->empty_steps + 1;
    if (scan->empty_steps > MOST_EMPTY_STEPS)
        note_error(scan, "SCAN gives no keys, and does not end");
    if (!scan->error && headroom_now().pressure)
        note_error(scan, "not all were read, to spare the memory of the container that argotop runs in");
    if (!scan->error && !scan->abandoned) {
        const redisReply *keys = reply->element[1];
        // First, so that the next step does not wait behind the questions about this one.
        if (!text_is(reply->element[0]->str, "0"))
            ask_for_keys(scan, reply->element[0]->str);
        for (size_t i = 0; i < keys->elements; i++)
            if (keys->element[i]->type == REDIS_REPLY_STRING)
                ask_about(scan, keys->element[i]);
    }
    finish_if_done(scan);
}

void scan_update(Scan *scan)
{
    Connection *connection = scan->connection;
    Model *model = connection->model;
    const Source *redis = model_source(model, KIND_REDIS);
    if (!connection_needs(connection, KIND_CACHE_ENTRY) || scan->walking || scan->keys.length)
        return;
    if (redis->state != SOURCE_OK) {
        model_report(model, KIND_CACHE_ENTRY, redis->state == SOURCE_STALE ? SOURCE_FAILED : redis->state,
                     redis->error);
        scan->due_at = 0;
        return;
    }
    const RedisInfo *info = model_only(model, KIND_REDIS);
    if (!(info->uptime < scan->uptime) && !connection_due(connection, scan->due_at))
        return;
    g_clear_pointer(&scan->error, g_free);
    record_free(scan->usage);
    scan->usage = cache_usage_new();
    scan->began = model_serial(model);
    scan->abandoned = false;
    scan->seen = scan->empty_steps = 0;
    scan->uptime = info->uptime;
    scan->started_at = scan->stepped_at = connection_now(connection);
    ask_for_keys(scan, "0");
}

void scan_stop(Scan *scan, KindSet kinds)
{
    if (!kinds_have(kinds, KIND_CACHE_ENTRY))
        return;
    scan->abandoned = true;
    scan->due_at = 0;
    model_sweep(scan->connection->model, KIND_CACHE_USAGE, NULL, NULL);
}

void scan_reload(Scan *scan)
{
    scan->due_at = 0;
}
