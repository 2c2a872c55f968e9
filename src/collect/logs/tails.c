// A round reads the logs that are wanted, a few at a time, and keeps their complaints.
#include "collect/logs/tails.h"

#include "analysis/fleet/settings.h"
#include "decode/clues.h"
#include "model/kube.h"
#include "model/model.h"
#include "util/text.h"

constexpr int TAIL_LINES = 1000;
constexpr int TAIL_BYTES = MIB;
constexpr int REREAD_SECONDS = 20;
constexpr int READS_AT_ONCE = 10;

typedef struct {
    LogTails *tails;
    const char *pod; // its key
    Handle request;
    GString *text; // NULL while this reads nothing
} Reading;

struct LogTails {
    Connection *connection;
    Arena *arena;    // of this round
    GPtrArray *pods; // the keys of those that it reads; NULL between rounds
    guint next;
    Reading readings[READS_AT_ONCE];
    double pause, due_at;
    SourceState state;
    const char *error;
};

LogTails *log_tails_new(Connection *connection)
{
    LogTails *tails = g_new(LogTails, 1);
    *tails = (LogTails){.connection = connection, .arena = arena_new(256)};
    return tails;
}

static void drop_text(Reading *reading)
{
    if (reading->text)
        g_string_free(g_steal_pointer(&reading->text), TRUE);
}

void log_tails_free(LogTails *tails)
{
    for (int i = 0; i < READS_AT_ONCE; i++)
        drop_text(&tails->readings[i]);
    arena_free(tails->arena);
    g_free(tails);
}

static void on_data(void *context, const char *bytes, size_t size)
{
    GString *text = g_string_append_len(((Reading *)context)->text, bytes, (gssize)size);
    if (text->len > 2 * (size_t)TAIL_BYTES)
        g_string_erase(text, 0, (gssize)text->len - TAIL_BYTES);
}

// A busy controller's tail covers seconds, and it tries each app only every few minutes.
static void inherit_misses(Model *model, LogTail *tail)
{
    const LogTail *earlier = model_get(model, KIND_LOG_TAIL, tail->record.key);
    if (!earlier)
        return;
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const MissedStatus, miss, tail->misses)
        g_hash_table_add(known, (char *)miss->app);
    EACH (const MissedStatus, miss, earlier->misses) {
        const App *app = model_get(model, KIND_APP, miss->app);
        if (app && miss_stands(miss, app) && g_hash_table_add(known, (char *)miss->app))
            log_tail_add_miss(tail, *miss);
    }
}

static void on_done(void *context, const Outcome *outcome)
{
    Reading *reading = context;
    LogTails *tails = reading->tails;
    reading->request = 0;
    connection_wake(tails->connection);
    // A pod may have gone meanwhile.
    if (outcome->error && state_of_failure(outcome) != SOURCE_ABSENT) {
        tails->pause = REREAD_SECONDS;
        tails->state = state_of_failure(outcome) == SOURCE_DENIED ? SOURCE_DENIED : SOURCE_FAILED;
        tails->error = arena_strdup(tails->arena, outcome->error);
    } else if (!outcome->error) {
        const Record names = app_names(tails->arena, reading->pod);
        LogTail *tail = RECORD_NEW(LogTail, KIB, names.namespace, names.name);
        decode_complaints(tail, reading->text->str, reading->text->len);
        inherit_misses(tails->connection->model, tail);
        connection_put(tails->connection, KIND_LOG_TAIL, tail);
    }
    drop_text(reading);
}

static double resync_period(const LogTails *tails)
{
    const Snapshot *snapshot = connection_peek(tails->connection);
    return controller_settings(&(Lookup){.arena = tails->arena,
                                         .snapshot = snapshot,
                                         .container = find_controller_spec(snapshot)})
        .resync;
}

static void start_round(LogTails *tails)
{
    Model *model = tails->connection->model;
    const double now = connection_now(tails->connection);
    arena_reset(tails->arena);
    *tails = (LogTails){.connection = tails->connection,
                        .arena = tails->arena,
                        .pods = arena_list(tails->arena),
                        .pause = NAN,
                        .state = SOURCE_OK};
    const double resync = resync_period(tails);
    bool any_mute = false, any_doubt = false;
    EACH (const App, app, model_list(model, KIND_APP)) {
        any_mute |= app_is_mute(app, now);
        any_doubt |= app_is_overdue(app, resync, now) || app_lacks_its_source(app);
    }
    EACH (const Pod, pod, model_list(model, KIND_POD)) {
        const bool is_controller = pod->component == COMPONENT_CONTROLLER, crashing = pod_is_crashing(pod);
        if (crashing ? !is_controller && pod->component != COMPONENT_REPO_SERVER
                     : !is_controller || !(any_mute || any_doubt) || isnan(pod->started_at))
            continue;
        g_ptr_array_add(tails->pods, arena_strdup(tails->arena, pod->record.key));
        // A large installation has such doubts for days.
        tails->pause = fmin(tails->pause, crashing || any_mute ? REREAD_SECONDS : MINUTE);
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
    tails->due_at = now + fmax(2 * connection->interval, tails->pause);
    tails->pods = NULL;
    arena_reset(tails->arena);
    connection_due(connection, tails->due_at);
}

static void read_tail(LogTails *tails, Reading *reading, const Pod *pod)
{
    Arena *arena = tails->arena;
    // Between two starts, the last words are those of the container that has ended.
    const char *path =
        arena_printf(arena, "%s/log?container=%s&tailLines=%d%s",
                     api_path(arena, CORE_API, pod->record.namespace, "pods", pod->record.name),
                     text_url_escape(arena, pod->container.name), TAIL_LINES,
                     pod_is_crashing(pod) ? "&previous=true" : "");
    *reading =
        (Reading){.tails = tails, .pod = arena_strdup(arena, pod->record.key), .text = g_string_new(NULL)};
    reading->request = connection_stream(tails->connection, path, false,
                                         (Sink){.data = on_data, .done = on_done, .context = reading});
}

void log_tails_update(LogTails *tails)
{
    Connection *connection = tails->connection;
    if (!connection_needs(connection, KIND_LOG_TAIL) ||
        !model_settled(connection->model, KINDS_APPS | KINDS_SETTINGS))
        return;
    if (!tails->pods && connection_due(connection, tails->due_at))
        start_round(tails);
    if (!tails->pods)
        return;
    bool busy = false;
    for (Reading *reading = tails->readings; reading < tails->readings + READS_AT_ONCE; reading++) {
        while (!reading->text && tails->next < tails->pods->len && tails->state != SOURCE_DENIED) {
            const Pod *pod = model_get(connection->model, KIND_POD, tails->pods->pdata[tails->next++]);
            if (pod)
                read_tail(tails, reading, pod);
        }
        busy |= reading->text != NULL;
    }
    if (!busy)
        finish_round(tails);
}

void log_tails_stop(LogTails *tails, KindSet kinds)
{
    if (!kinds_have(kinds, KIND_LOG_TAIL))
        return;
    for (int i = 0; i < READS_AT_ONCE; i++) {
        connection_cancel(tails->connection, &tails->readings[i].request);
        drop_text(&tails->readings[i]);
    }
    tails->pods = NULL;
    tails->due_at = 0;
}
