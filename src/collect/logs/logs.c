// Keeps a follower for each controller that runs, and sums up how they fare.
#include "collect/logs/logs.h"

#include "collect/logs/follower.h"
#include "model/model.h"
#include "util/text.h"

struct Logs {
    Connection *connection;
    GHashTable *followers; // by the pod's key
};

Logs *logs_new(Connection *connection)
{
    Logs *logs = g_new(Logs, 1);
    *logs = (Logs){.connection = connection,
                   .followers =
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)follower_free)};
    return logs;
}

void logs_free(Logs *logs)
{
    g_hash_table_unref(logs->followers);
    g_free(logs);
}

static bool has_log(const Pod *pod)
{
    return pod && pod->component == COMPONENT_CONTROLLER && pod->record.namespace && pod->ip;
}

static gboolean is_gone(void *key, void *follower, void *context)
{
    const Pod *pod = model_get(context, KIND_POD, key);
    return !has_log(pod) || !follower_is_of(follower, pod);
}

static bool has_no_follower(const Record *log, const void *followers)
{
    return !g_hash_table_contains((GHashTable *)followers, log->key);
}

static Follower *follower_of(Logs *logs, const Pod *pod)
{
    Follower *follower = g_hash_table_lookup(logs->followers, pod->record.key);
    if (!follower) {
        follower = follower_new(logs->connection, pod);
        g_hash_table_insert(logs->followers, g_strdup(pod->record.key), follower);
    }
    return follower;
}

static void report(Logs *logs, const GPtrArray *pods)
{
    Model *model = logs->connection->model;
    g_autoptr(Arena) scratch = arena_new(256);
    Source source = {.state = SOURCE_OK};
    if (!model_has(model, KIND_POD))
        source = *model_source(model, KIND_POD);
    else if (!pods->len)
        source = (Source){.state = SOURCE_ABSENT, .error = "no controller pod is running"};
    EACH (const Pod, pod, pods) {
        const Source own = follower_source(follower_of(logs, pod));
        if (own.state == SOURCE_LOADING && model_source(model, KIND_WORK_LOG)->state == SOURCE_LOADING)
            return;
        if (own.error && !source.error)
            source = (Source){.state = own.state,
                              .error = arena_printf(scratch, "%s: %s", pod->record.name, own.error)};
    }
    model_report(model, KIND_WORK_LOG, source.state, source.error);
}

void logs_update(Logs *logs)
{
    Model *model = logs->connection->model;
    if (!connection_needs(logs->connection, KIND_WORK_LOG) || !model_settled(model, KIND(POD)))
        return;
    g_hash_table_foreach_remove(logs->followers, is_gone, model);
    model_sweep(model, KIND_WORK_LOG, has_no_follower, logs->followers);
    g_autoptr(GPtrArray) pods = g_ptr_array_new();
    EACH (Pod, pod, model_list(model, KIND_POD))
        if (has_log(pod))
            g_ptr_array_add(pods, pod);
    EACH (const Pod, pod, pods)
        follower_update(follower_of(logs, pod), pod, (int)pods->len);
    report(logs, pods);
}

void logs_pause(Logs *logs)
{
    g_hash_table_remove_all(logs->followers);
}

void logs_stop(Logs *logs, KindSet kinds)
{
    if (kinds_have(kinds, KIND_WORK_LOG))
        logs_pause(logs);
}
