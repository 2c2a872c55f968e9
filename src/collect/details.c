// Reads each open detail from the API server or from Redis, again and again.
#include "collect/details.h"

#include "collect/redis/redis.h"
#include "decode/details.h"
#include "model/model.h"
#include "util/fnv.h"
#include "util/text.h"

#include <hiredis.h>

constexpr int MOST_TREE_PARTS = 1000;

typedef struct {
    Connection *connection;
    char *key;
    DetailType type;
    const char *subject; // an app's key or a Redis key
    Handle request;
    Detail *detail;   // while it is being read
    GPtrArray *parts; // the JSON of a tree so far
    int failures;
    uint64_t digest, shown_digest;
    double asked_at, due_at;
} Opened;

struct Details {
    Connection *connection;
    GPtrArray *opened;
};

static void close_detail(void *data)
{
    Opened *opened = data;
    connection_cancel(opened->connection, &opened->request);
    model_remove(opened->connection->model, KIND_DETAIL, opened->key);
    record_free(opened->detail);
    g_free(opened->key);
    g_free(opened);
}

Details *details_new(Connection *connection)
{
    Details *details = g_new(Details, 1);
    *details = (Details){.connection = connection, .opened = g_ptr_array_new_with_free_func(close_detail)};
    return details;
}

void details_free(Details *details)
{
    g_ptr_array_unref(details->opened);
    g_free(details);
}

static gboolean has_key(const void *opened, const void *key)
{
    return text_is(((const Opened *)opened)->key, key);
}

void details_show(Details *details, const GPtrArray *keys)
{
    for (guint i = details->opened->len; i-- > 0;)
        if (!g_ptr_array_find_with_equal_func((GPtrArray *)keys, ((Opened *)details->opened->pdata[i])->key,
                                              g_str_equal, NULL))
            g_ptr_array_remove_index(details->opened, i);
    EACH (const char, key, keys) {
        if (detail_type(key) >= DETAIL_OBJECT ||
            g_ptr_array_find_with_equal_func(details->opened, key, has_key, NULL))
            continue;
        Opened *opened = g_new(Opened, 1);
        *opened = (Opened){.connection = details->connection, .key = g_strdup(key), .type = detail_type(key)};
        opened->subject = strchr(opened->key, ':') + 1;
        g_ptr_array_add(details->opened, opened);
        connection_wake(details->connection);
    }
}

const char *app_path(Arena *arena, const char *key)
{
    const Record app = app_names(arena, key);
    return api_path(arena, ARGO_API, app.namespace, "applications", app.name);
}

// A detail that has not changed is not replaced, so that the screen need not lay it out again.
static void finish(Opened *opened)
{
    Connection *connection = opened->connection;
    Detail *detail = g_steal_pointer(&opened->detail);
    const double now = connection_now(connection);
    opened->failures = detail->error && !detail->missing ? opened->failures + 1 : 0;
    if (detail->error)
        opened->digest = fnv64(FNV64_START, detail->error, strlen(detail->error));
    if (opened->digest == opened->shown_digest)
        record_free(detail);
    else
        connection_put(connection, KIND_DETAIL, detail);
    opened->shown_digest = opened->digest;
    opened->request = 0;
    opened->due_at = now + fmax(connection->interval, rest_seconds(now - opened->asked_at, opened->failures));
    connection_wake(connection);
}

static void on_app(void *context, const cJSON *app, const Outcome *outcome)
{
    Opened *opened = context;
    Detail *detail = opened->detail;
    g_autofree char *text = app ? cJSON_PrintUnformatted(app) : NULL;
    detail->error = text_keep(detail->record.arena, outcome->error);
    detail->missing = state_of_failure(outcome) == SOURCE_ABSENT;
    if (text) {
        detail->app = decode_app_detail(detail->record.arena, app);
        opened->digest = fnv64(opened->digest, text, strlen(text));
    }
    finish(opened);
}

static void ask_redis(Opened *opened);

// The list of entries goes on showing what opening one has found out.
static void note_corruption(const Opened *opened, bool corrupt)
{
    const CacheEntry *entry = model_get(opened->connection->model, KIND_CACHE_ENTRY, opened->subject);
    if (!entry || !corrupt) {
        connection_remove(opened->connection, KIND_CORRUPT_ENTRY, opened->subject);
        return;
    }
    CorruptEntry *note = RECORD_NEW(CorruptEntry, 0, NULL, opened->subject);
    note->expires_at = entry->expires_at;
    connection_put(opened->connection, KIND_CORRUPT_ENTRY, note);
}

// False while a tree has more parts.
static bool take_value(Opened *opened, RedisValue value)
{
    Detail *detail = opened->detail;
    Arena *arena = detail->record.arena;
    if (opened->type == DETAIL_RESOURCES) {
        detail->resources = decode_resource_versions(arena, value.json);
    } else if (opened->type == DETAIL_AUDIT) {
        ReplicaAudit *audit = ARENA_NEW(arena, ReplicaAudit, 1);
        audit->follow_up.record = (Record){.arena = arena, .key = arena_strdup(arena, opened->subject)};
        decode_replica_audit(audit, value.json);
        detail->audit = audit;
    } else if (opened->type == DETAIL_ENTRY) {
        detail->value = decode_entry_value(arena, cache_key_family(opened->subject), value);
        note_corruption(opened, value.corrupt);
    } else {
        g_ptr_array_add(opened->parts, (cJSON *)value.json);
        const int parts = json_int(opened->parts->pdata[0], "shardsCount", 1);
        if (parts > MOST_TREE_PARTS)
            detail->error = "the tree is stored in more than 1,000 parts";
        else if ((int)opened->parts->len < parts)
            return false;
        else
            detail->tree = decode_tree(arena, opened->parts);
    }
    return true;
}

static void on_value(void *context, const redisReply *reply, const Outcome *outcome)
{
    Opened *opened = context;
    const redisReply *found = redis_found(reply, outcome);
    if (found)
        opened->digest = fnv64(opened->digest, found->str, found->len);
    if (found && opened->digest == opened->shown_digest && opened->type != DETAIL_TREE) {
        finish(opened);
        return;
    }
    // An audit keeps nothing of the value, and there may be many.
    g_autoptr(Arena) scratch = arena_new(0);
    Arena *arena = opened->detail->record.arena;
    const RedisValue value = redis_value(opened->type == DETAIL_AUDIT ? scratch : arena, reply, outcome);
    opened->detail->error = arena_strdup(arena, value.error);
    opened->detail->missing = value.missing;
    if (value.error || take_value(opened, value))
        finish(opened);
    else
        ask_redis(opened);
}

static void ask_redis(Opened *opened)
{
    g_autoptr(Arena) scratch = arena_new(256);
    const char *name = opened->subject;
    const Family *family = NULL;
    if (opened->type != DETAIL_ENTRY) {
        const Record app = app_names(scratch, name);
        family = opened->type == DETAIL_TREE ? FAMILY_TREE : FAMILY_RESOURCES;
        name = app_cache_name(scratch, &app, model_namespace(opened->connection->model));
        name = opened->parts->len ? arena_printf(scratch, "%s|%u", name, opened->parts->len) : name;
    }
    opened->request = redis_ask_value(opened->connection, family, name, on_value, opened);
}

static const char *reason_not_to_read(const Opened *opened)
{
    const Source *redis = model_source(opened->connection->model, KIND_REDIS);
    if (opened->type == DETAIL_ENTRY) {
        if (strlen(opened->subject) >= CACHE_KEY_LIMIT)
            return "its key is longer than 4 KiB";
        if (cache_key_family(opened->subject)->is_private)
            return "values of this kind may hold logins or other secrets, so argotop does not read them";
    }
    return opened->type == DETAIL_APP ? NULL : redis->error;
}

static void start(Opened *opened)
{
    g_autoptr(Arena) scratch = arena_new(256);
    opened->detail = RECORD_NEW(Detail, 256, NULL, opened->key);
    opened->asked_at = connection_now(opened->connection);
    opened->digest = FNV64_START;
    opened->parts = arena_list(opened->detail->record.arena);
    if ((opened->detail->error = arena_strdup(opened->detail->record.arena, reason_not_to_read(opened))))
        finish(opened);
    else if (opened->type == DETAIL_APP)
        opened->request = connection_json(
            opened->connection, &(ApiRequest){.method = HTTP_GET, .path = app_path(scratch, opened->subject)},
            on_app, opened);
    else
        ask_redis(opened);
}

void details_update(Details *details)
{
    Connection *connection = details->connection;
    EACH (Opened, opened, details->opened) {
        if (opened->request || (opened->type != DETAIL_APP && !model_settled(connection->model, KIND(REDIS))))
            continue;
        // A change to the app is a reason to look again, though at most once a second.
        const App *app =
            opened->type == DETAIL_ENTRY ? NULL : model_get(connection->model, KIND_APP, opened->subject);
        const bool changed = app && app->record.read_at > opened->asked_at;
        if (connection_due(connection, changed ? fmin(opened->due_at, opened->asked_at + 1) : opened->due_at))
            start(opened);
        else
            connection_due(connection, connection_now(connection) + 0.5);
    }
}

void details_reload(Details *details)
{
    EACH (Opened, opened, details->opened)
        opened->due_at = 0;
}
