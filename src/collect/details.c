#include "collect/details.h"

#include "collect/redis/redis.h"
#include "decode/cache.h"
#include "util/fnv.h"
#include "util/headroom.h"
#include "util/text.h"

#include <hiredis.h>

enum { MOST_TREE_PARTS = 1000 };

typedef struct {
    Connection *connection;
    char *key;
    DetailType type;
    const char *subject; // an app's key or a Redis key
    Handle request;
    Detail *detail; // while it is being read
    int part, failures;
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
    *details = (Details){connection, g_ptr_array_new_with_free_func(close_detail)};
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
        if (g_ptr_array_find_with_equal_func(details->opened, key, has_key, NULL))
            continue;
        Opened *opened = g_new(Opened, 1);
        *opened = (Opened){details->connection, g_strdup(key), (DetailType)g_ascii_digit_value(*key)};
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
    if (detail->error) {
        detail->json = NULL;
        opened->digest = fnv64(FNV64_START, detail->error, strlen(detail->error));
    }
    CacheEntry *entry = store_get(connection->model->stores[KIND_CACHE_ENTRY], opened->subject);
    if (entry && detail->json)
        entry->corrupt = detail->corrupt;
    if (opened->digest == opened->shown_digest)
        record_free(detail);
    else
        model_put(connection->model, KIND_DETAIL, detail);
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
        detail->json = json_parse(detail->record.arena, text, strlen(text));
        opened->digest = fnv64(opened->digest, text, strlen(text));
    }
    finish(opened);
}

static void ask_redis(Opened *opened);

static void add_tree_part(cJSON *tree, const cJSON *part)
{
    static const char *const LISTS[] = {"nodes", "orphanedNodes"};
    for (size_t i = 0; i < G_N_ELEMENTS(LISTS); i++) {
        cJSON *list = json_member(tree, LISTS[i]), *more = json_member(part, LISTS[i]);
        if (!cJSON_IsArray(more))
            continue;
        if (!list)
            cJSON_AddItemToArray(tree, cJSON_DetachItemViaPointer((cJSON *)part, more));
        while (cJSON_IsArray(list) && more->child)
            cJSON_AddItemToArray(list, cJSON_DetachItemViaPointer(more, more->child));
    }
}

static void on_value(void *context, const redisReply *reply, const Outcome *outcome)
{
    Opened *opened = context;
    Detail *detail = opened->detail;
    cJSON *earlier_parts = (cJSON *)detail->json;
    const redisReply *value = redis_value(detail, reply, outcome);
    if (value) {
        opened->digest = fnv64(opened->digest, value->str, value->len);
        const bool unchanged = opened->digest == opened->shown_digest && opened->type != DETAIL_TREE;
        if (!unchanged)
            decode_cache_value(detail, value->str, value->len, headroom_now().spare);
    }
    if (earlier_parts && !detail->error) {
        add_tree_part(earlier_parts, detail->json);
        detail->json = earlier_parts;
    }
    const int parts =
        opened->type == DETAIL_TREE && !detail->error ? json_int(detail->json, "shardsCount", 1) : 1;
    if (parts > MOST_TREE_PARTS)
        detail->error = "the tree is stored in more than 1,000 parts";
    if (!detail->error && ++opened->part < parts)
        ask_redis(opened);
    else
        finish(opened);
}

static void ask_redis(Opened *opened)
{
    g_autoptr(Arena) scratch = arena_new(256);
    const char *name = opened->subject;
    const Family *family = NULL;
    if (opened->type != DETAIL_ENTRY) {
        const Record app = app_names(scratch, name);
        family = opened->type == DETAIL_TREE ? FAMILY_TREE : FAMILY_RESOURCES;
        name = app_cache_name(scratch, &app, opened->connection->model->namespace);
        name = opened->part ? arena_printf(scratch, "%s|%d", name, opened->part) : name;
    }
    opened->request = redis_ask_value(opened->connection, family, name, on_value, opened);
}

static const char *reason_not_to_read(const Opened *opened)
{
    const Source *redis = &opened->connection->model->sources[KIND_REDIS];
    if (opened->type == DETAIL_ENTRY) {
        CacheEntry *entry = decode_cache_key(opened->subject);
        const bool is_private = entry->family->is_private;
        record_free(entry);
        if (strlen(opened->subject) >= CACHE_KEY_LIMIT)
            return "its key is longer than 4 KiB";
        if (is_private)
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
    opened->part = 0;
    if ((opened->detail->error = arena_strdup(opened->detail->record.arena, reason_not_to_read(opened))))
        finish(opened);
    else if (opened->type == DETAIL_APP)
        opened->request = connection_json(
            opened->connection, &(ApiRequest){HTTP_GET, app_path(scratch, opened->subject)}, on_app, opened);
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
        const bool changed = app && app->decoded_at > opened->asked_at;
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
