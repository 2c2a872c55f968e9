// A round reads the logs that are wanted, one after the other, and keeps their complaints.
#include "collect/logs/tails.h"

#include "decode/clues.h"
#include "model/kube.h"
#include "model/model.h"
#include "util/text.h"

enum { TAIL_LINES = 1000, TAIL_BYTES = MIB, REREAD_SECONDS = 20 };

struct LogTails {
    Connection *connection;
    Arena *arena;    // of this round
    GPtrArray *pods; // the keys of those that it reads; NULL between rounds
    guint next;
    Handle request;
    GString *text;
    double due_at;
    SourceState state;
    const char *error;
};

LogTails *log_tails_new(Connection *connection)
{
    LogTails *tails = g_new(LogTails, 1);
    *tails = (LogTails){.connection = connection, .arena = arena_new(256)};
    return tails;
}

void log_tails_free(LogTails *tails)
{
    arena_free(tails->arena);
    g_free(tails);
}

static void on_data(void *context, const char *bytes, size_t size)
{
    GString *text = g_string_append_len(((LogTails *)context)->text, bytes, (gssize)size);
    if (text->len > 2 * (size_t)TAIL_BYTES)
        g_string_erase(text, 0, (gssize)text->len - TAIL_BYTES);
}

static void on_done(void *context, const Outcome *outcome)
{
    LogTails *tails = context;
    const Record names = app_names(tails->arena, tails->pods->pdata[tails->next++]);
    tails->request = 0;
    connection_wake(tails->connection);
    if (outcome->error) {
        tails->state = state_of_failure(outcome) == SOURCE_DENIED ? SOURCE_DENIED : SOURCE_FAILED;
        tails->error = arena_strdup(tails->arena, outcome->error);
        return;
    }
    LogTail *tail = RECORD_NEW(LogTail, KIB, names.namespace, names.name);
    decode_complaints(tail, tails->text->str, tails->text->len);
    connection_put(tails->connection, KIND_LOG_TAIL, tail);
}

static void start_round(LogTails *tails)
{
    Model *model = tails->connection->model;
    const double now = connection_now(tails->connection);
    arena_reset(tails->arena);
    *tails = (LogTails){.connection = tails->connection,
                        .arena = tails->arena,
                        .pods = arena_list(tails->arena),
                        .text = arena_string(tails->arena),
                        .state = SOURCE_OK};
    bool any_mute = false;
    EACH (const App, app, model_list(model, KIND_APP))
        any_mute |= app_is_mute(app, now);
    EACH (const Pod, pod, model_list(model, KIND_POD)) {
        const bool is_controller = pod->component == COMPONENT_CONTROLLER;
        if (pod_is_crashing(pod) ? is_controller || pod->component == COMPONENT_REPO_SERVER
                                 : is_controller && any_mute && !isnan(pod->started_at))
            g_ptr_array_add(tails->pods, arena_strdup(tails->arena, pod->record.key));
    }
}

static bool is_unwanted(const Record *record, const void *context)
{
    return !g_ptr_array_find_with_equal_func((GPtrArray *)context, record->key, g_str_equal, NULL);
}

static void finish_round(LogTails *tails)
{
    Connection *connection = tails->connection;
    const double now = connection_now(connection);
    model_sweep(connection->model, KIND_LOG_TAIL, is_unwanted, tails->pods);
    if (!tails->error)
        model_confirm(connection->model, KIND_LOG_TAIL, now);
    model_report(connection->model, KIND_LOG_TAIL, tails->state, tails->error);
    tails->due_at = now + fmax(2 * connection->interval, tails->pods->len ? REREAD_SECONDS : 0);
    tails->pods = NULL;
    arena_reset(tails->arena);
    connection_due(connection, tails->due_at);
}

static void read_tail(LogTails *tails, const Pod *pod)
{
    Arena *arena = tails->arena;
    // Between two starts, the last words are those of the container that has ended.
    const char *path =
        arena_printf(arena, "%s/log?container=%s&tailLines=%d%s",
                     api_path(arena, CORE_API, pod->record.namespace, "pods", pod->record.name),
                     text_url_escape(arena, pod->container.name), TAIL_LINES,
                     pod_is_crashing(pod) ? "&previous=true" : "");
    g_string_truncate(tails->text, 0);
    tails->request = connection_stream(tails->connection, path, false,
                                       (Sink){.data = on_data, .done = on_done, .context = tails});
}

void log_tails_update(LogTails *tails)
{
    Connection *connection = tails->connection;
    if (!connection_needs(connection, KIND_LOG_TAIL) || tails->request ||
        !model_settled(connection->model, KINDS_APPS | KIND(POD)))
        return;
    if (!tails->pods && connection_due(connection, tails->due_at))
        start_round(tails);
    for (; tails->pods && tails->next < tails->pods->len && tails->state != SOURCE_DENIED; tails->next++) {
        const Pod *pod = model_get(connection->model, KIND_POD, tails->pods->pdata[tails->next]);
        if (pod) {
            read_tail(tails, pod);
            return;
        }
    }
    if (tails->pods)
        finish_round(tails);
}

void log_tails_stop(LogTails *tails, KindSet kinds)
{
    if (!kinds_have(kinds, KIND_LOG_TAIL))
        return;
    connection_cancel(tails->connection, &tails->request);
    tails->pods = NULL;
    tails->due_at = 0;
}
