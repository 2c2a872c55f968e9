#include "collect/documents.h"

#include "collect/redis.h"
#include "decode/cache.h"
#include "util/fnv.h"
#include "util/headroom.h"
#include "util/text.h"

#include <hiredis.h>

enum { MOST_TREE_PARTS = 1000 };

typedef struct {
    Connection *connection;
    char *key;
    DocumentType type;
    const char *subject; // an app's key or a Redis key
    Handle request;
    Document *document; // while it is being read
    int part, failures;
    uint64_t digest, shown_digest;
    double asked_at, due_at;
} Opened;

struct Documents {
    Connection *connection;
    GPtrArray *opened;
};

static void close_document(void *data)
{
    Opened *opened = data;
    connection_cancel(opened->connection, &opened->request);
    model_remove(opened->connection->model, KIND_DOCUMENT, opened->key);
    record_free(opened->document);
    g_free(opened->key);
    g_free(opened);
}

Documents *documents_new(Connection *connection)
{
    Documents *documents = g_new(Documents, 1);
    *documents = (Documents){connection, g_ptr_array_new_with_free_func(close_document)};
    return documents;
}

void documents_free(Documents *documents)
{
    g_ptr_array_unref(documents->opened);
    g_free(documents);
}

static gboolean has_key(const void *opened, const void *key)
{
    return text_is(((const Opened *)opened)->key, key);
}

void documents_show(Documents *documents, const GPtrArray *keys)
{
    for (guint i = documents->opened->len; i-- > 0;)
        if (!g_ptr_array_find_with_equal_func((GPtrArray *)keys, ((Opened *)documents->opened->pdata[i])->key,
                                              g_str_equal, NULL))
            g_ptr_array_remove_index(documents->opened, i);
    EACH (const char, key, keys) {
        if (g_ptr_array_find_with_equal_func(documents->opened, key, has_key, NULL))
            continue;
        Opened *opened = g_new(Opened, 1);
        *opened = (Opened){documents->connection, g_strdup(key), (DocumentType)g_ascii_digit_value(*key)};
        opened->subject = strchr(opened->key, ':') + 1;
        g_ptr_array_add(documents->opened, opened);
        connection_wake(documents->connection);
    }
}

const char *app_path(Arena *arena, const char *key)
{
    const Record app = app_names(arena, key);
    return api_path(arena, ARGO_API, app.namespace, "applications", app.name);
}

// A document that has not changed is not replaced, so that the screen need not lay it out again.
static void finish(Opened *opened)
{
    Connection *connection = opened->connection;
    Document *document = g_steal_pointer(&opened->document);
    const double now = connection_now(connection);
    opened->failures = document->error && !document->missing ? opened->failures + 1 : 0;
    if (document->error) {
        document->json = NULL;
        opened->digest = fnv64(FNV64_START, document->error, strlen(document->error));
    }
    CacheEntry *entry = store_get(connection->model->stores[KIND_CACHE_ENTRY], opened->subject);
    if (entry && document->json)
        entry->corrupt = document->corrupt;
    if (opened->digest == opened->shown_digest)
        record_free(document);
    else
        model_put(connection->model, KIND_DOCUMENT, document);
    opened->shown_digest = opened->digest;
    opened->request = 0;
    opened->due_at = now + fmax(connection->interval, rest_seconds(now - opened->asked_at, opened->failures));
    connection_wake(connection);
}

static void on_app(void *context, const cJSON *app, const Outcome *outcome)
{
    Opened *opened = context;
    Document *document = opened->document;
    g_autofree char *text = app ? cJSON_PrintUnformatted(app) : NULL;
    document->error = text_keep(document->record.arena, outcome->error);
    document->missing = state_of_failure(outcome) == SOURCE_ABSENT;
    if (text) {
        document->json = json_parse(document->record.arena, text, strlen(text));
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

static void on_value(void *context, const redisReply *reply, const char *error)
{
    Opened *opened = context;
    Document *document = opened->document;
    cJSON *earlier_parts = (cJSON *)document->json;
    const redisReply *value = redis_value(document, reply, error);
    if (value) {
        opened->digest = fnv64(opened->digest, value->str, value->len);
        const bool unchanged = opened->digest == opened->shown_digest && opened->type != DOCUMENT_TREE;
        if (!unchanged)
            decode_cache_value(document, value->str, value->len, headroom_now().spare);
    }
    if (earlier_parts && !document->error) {
        add_tree_part(earlier_parts, document->json);
        document->json = earlier_parts;
    }
    const int parts =
        opened->type == DOCUMENT_TREE && !document->error ? json_int(document->json, "shardsCount", 1) : 1;
    if (parts > MOST_TREE_PARTS)
        document->error = "the tree is stored in more than 1,000 parts";
    if (!document->error && ++opened->part < parts)
        ask_redis(opened);
    else
        finish(opened);
}

static void ask_redis(Opened *opened)
{
    g_autoptr(Arena) scratch = arena_new(256);
    const char *name = opened->subject;
    const Family *family = NULL;
    if (opened->type != DOCUMENT_ENTRY) {
        const Record app = app_names(scratch, name);
        family = opened->type == DOCUMENT_TREE ? FAMILY_TREE : FAMILY_RESOURCES;
        name = app_cache_name(scratch, &app, opened->connection->model->namespace);
        name = opened->part ? arena_printf(scratch, "%s|%d", name, opened->part) : name;
    }
    opened->request = redis_ask_value(opened->connection, family, name, on_value, opened);
}

static const char *reason_not_to_read(const Opened *opened)
{
    const Source *redis = &opened->connection->model->sources[KIND_REDIS];
    if (opened->type == DOCUMENT_ENTRY) {
        CacheEntry *entry = decode_cache_key(opened->subject);
        const bool is_private = entry->family->is_private;
        record_free(entry);
        if (strlen(opened->subject) >= CACHE_KEY_LIMIT)
            return "its key is longer than 4 KiB";
        if (is_private)
            return "values of this kind may hold logins or other secrets, so argotop does not read them";
    }
    return opened->type == DOCUMENT_APP ? NULL : redis->error;
}

static void start(Opened *opened)
{
    g_autoptr(Arena) scratch = arena_new(256);
    opened->document = RECORD_NEW(Document, 256, NULL, opened->key);
    opened->asked_at = connection_now(opened->connection);
    opened->digest = FNV64_START;
    opened->part = 0;
    if ((opened->document->error = arena_strdup(opened->document->record.arena, reason_not_to_read(opened))))
        finish(opened);
    else if (opened->type == DOCUMENT_APP)
        opened->request = connection_json(
            opened->connection, &(ApiRequest){HTTP_GET, app_path(scratch, opened->subject)}, on_app, opened);
    else
        ask_redis(opened);
}

void documents_update(Documents *documents)
{
    Connection *connection = documents->connection;
    EACH (Opened, opened, documents->opened) {
        if (opened->request ||
            (opened->type != DOCUMENT_APP && !model_settled(connection->model, KIND(REDIS))))
            continue;
        // A change to the app is a reason to look again, though at most once a second.
        const App *app =
            opened->type == DOCUMENT_ENTRY ? NULL : model_get(connection->model, KIND_APP, opened->subject);
        const bool changed = app && app->decoded_at > opened->asked_at;
        if (connection_due(connection, changed ? fmin(opened->due_at, opened->asked_at + 1) : opened->due_at))
            start(opened);
        else
            connection_due(connection, connection_now(connection) + 0.5);
    }
}

void documents_reload(Documents *documents)
{
    EACH (Opened, opened, documents->opened)
        opened->due_at = 0;
}
