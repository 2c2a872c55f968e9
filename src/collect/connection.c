// The one timer, requests whose answer is a whole JSON document, and how long to back off.
#include "collect/connection.h"

#include "model/model.h"
#include "util/text.h"

constexpr int JSON_BODY_LIMIT = 16 * MIB;
constexpr int MOST_WORDS = 8;
constexpr int LONGEST_BACKOFF = 20;
constexpr int LONGEST_REST = 15 * MINUTE;

typedef struct {
    Handle handle;
    Connection *connection;
    GString *body;
    JsonDone *done;
    void *context;
} JsonCall;

static void free_call(void *data)
{
    JsonCall *call = data;
    g_string_free(call->body, TRUE);
    g_free(call);
}

Connection *connection_new(Backend *backend, const Snapshot *identity, void (*update)(void *context),
                           void *context)
{
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){
        .backend = backend,
        .model = model_new(identity),
        .update = update,
        .context = context,
        .wake_at = INFINITY,
        .calls = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_call),
    };
    return connection;
}

void connection_free(Connection *connection)
{
    connection->backend->ops->close(connection->backend);
    g_hash_table_unref(connection->calls);
    model_free(connection->model);
    g_free(connection);
}

const Snapshot *connection_peek(const Connection *connection)
{
    return model_peek(connection->model);
}

void connection_put(const Connection *connection, Kind kind, void *record)
{
    model_put(connection->model, kind, record, connection_now(connection));
}

void connection_remove(const Connection *connection, Kind kind, const char *key)
{
    model_remove(connection->model, kind, key);
}

double connection_now(const Connection *connection)
{
    return connection->backend->ops->now(connection->backend);
}

static void on_wake(void *context)
{
    Connection *connection = context;
    connection->wake_at = INFINITY;
    connection->update(connection->context);
}

static void wake_at(Connection *connection, double time)
{
    if (time >= connection->wake_at)
        return;
    connection_cancel(connection, &connection->timer);
    connection->wake_at = time;
    connection->timer = connection->backend->ops->after(
        connection->backend, fmax(0, time - connection_now(connection)), on_wake, connection);
}

bool connection_due(Connection *connection, double time)
{
    if (time <= connection_now(connection) + 0.001)
        return true;
    wake_at(connection, time);
    return false;
}

void connection_wake(Connection *connection)
{
    wake_at(connection, 0);
}

bool connection_needs(const Connection *connection, Kind kind)
{
    return kinds_have(connection->needs, kind);
}

Handle connection_stream(Connection *connection, const char *path, bool watch, Sink sink)
{
    return connection->backend->ops->request(
        connection->backend, &(ApiRequest){.method = HTTP_GET, .path = path, .watch = watch}, sink);
}

Handle connection_table(Connection *connection, const char *path, Sink sink)
{
    return connection->backend->ops->request(
        connection->backend, &(ApiRequest){.method = HTTP_GET, .path = path, .as_table = true}, sink);
}

static void finish_json(void *context, const Outcome *outcome)
{
    JsonCall *call = context;
    g_hash_table_steal(call->connection->calls, &call->handle);
    g_autoptr(Arena) scratch = arena_new(0);
    const GString *text = call->body;
    const bool too_many = json_has_too_many_values(text->str, text->len);
    const cJSON *body = outcome->error || too_many ? NULL : json_parse_exact(scratch, text->str, text->len);
    const Outcome garbled = {.status = outcome->status,
                             .error = too_many ? "the answer has more than a million JSON values"
                                               : "the answer is not JSON; is this the Kubernetes API?",
                             .kind = ERROR_OTHER};
    connection_wake(call->connection);
    call->done(call->context, body, body || outcome->error ? outcome : &garbled);
    free_call(call);
}

static void gather_json(void *context, const char *bytes, size_t size)
{
    JsonCall *call = context;
    if (call->body->len + size <= JSON_BODY_LIMIT) {
        g_string_append_len(call->body, bytes, (gssize)size);
        return;
    }
    call->connection->backend->ops->cancel(call->connection->backend, call->handle);
    finish_json(call, &(Outcome){.error = "the answer is larger than 16 MiB", .kind = ERROR_OTHER});
}

static void refuse_write(void *context)
{
    const JsonCall *call = context;
    finish_json(context, &(Outcome){.status = HTTP_FORBIDDEN,
                                    .error = connection_peek(call->connection)->read_only,
                                    .kind = ERROR_FORBIDDEN});
}

Handle connection_json(Connection *connection, const ApiRequest *request, JsonDone *done, void *context)
{
    Backend *backend = connection->backend;
    JsonCall *call = g_new(JsonCall, 1);
    *call = (JsonCall){
        .handle = 0, .connection = connection, .body = g_string_new(NULL), .done = done, .context = context};
    if (request->method != HTTP_GET && connection_peek(connection)->read_only)
        call->handle = backend->ops->after(backend, 0, refuse_write, call);
    else
        call->handle = backend->ops->request(
            backend, request, (Sink){.data = gather_json, .done = finish_json, .context = call});
    g_hash_table_insert(connection->calls, &call->handle, call);
    return call->handle;
}

Handle connection_redis(Connection *connection, const char *const *words, RedisDone *done, void *context)
{
    size_t sizes[MOST_WORDS];
    int count = 0;
    for (; count < MOST_WORDS && words[count]; count++)
        sizes[count] = strlen(words[count]);
    return connection->backend->ops->redis(
        connection->backend, &(RedisCommand){.words = words, .sizes = sizes, .count = count}, done, context);
}

void connection_cancel(Connection *connection, Handle *handle)
{
    connection->backend->ops->cancel(connection->backend, *handle);
    g_hash_table_remove(connection->calls, handle);
    *handle = 0;
}

const char *api_path(Arena *arena, const char *api, const char *namespace, const char *plural,
                     const char *name)
{
    return arena_printf(arena, "%s%s%s/%s%s%s", api, namespace ? "/namespaces/" : "",
                        namespace ? text_url_escape(arena, namespace) : "", text_url_escape(arena, plural),
                        name ? "/" : "", name ? text_url_escape(arena, name) : "");
}

SourceState state_of_failure(const Outcome *outcome)
{
    return outcome->kind == ERROR_LOGIN || outcome->kind == ERROR_FORBIDDEN ? SOURCE_DENIED
           : outcome->kind == ERROR_NOT_FOUND                               ? SOURCE_ABSENT
                                                                            : SOURCE_FAILED;
}

bool is_worth_waiting_for(const Outcome *outcome, int failures)
{
    return failures <= 3 && outcome->retry_after > 0 && outcome->retry_after <= 10;
}

double backoff_seconds(int failures, double retry_after)
{
    const double wait = fmin(LONGEST_BACKOFF, ldexp(0.4, MIN(failures, 10)));
    return fmax(fmin(retry_after, 5 * MINUTE), wait * g_random_double_range(1, 1.5));
}

double rest_seconds(double took, int failures)
{
    return failures ? fmax(took, backoff_seconds(failures, 0)) : fmin(REST_FACTOR * took, LONGEST_REST);
}
