#include "model/model.h"

#include "util/text.h"

static const struct {
    const char *name;
    bool optional;
} KINDS[KIND_COUNT] = {
    [KIND_APP] = {"applications"},
    [KIND_FOREIGN_APP] = {"applications in other namespaces", .optional = true},
    [KIND_CLUSTER] = {"cluster secrets"},
    [KIND_PROJECT] = {"projects"},
    [KIND_POD] = {"pods"},
    [KIND_STATEFULSET] = {"statefulsets"},
    [KIND_DEPLOYMENT] = {"deployments"},
    [KIND_SERVICE] = {"services"},
    [KIND_CONFIGMAP] = {"configmaps"},
    [KIND_SECRET] = {"redis credentials"},
    [KIND_METRICS] = {"metrics"},
    [KIND_REPO_METRICS] = {"repo-server metrics"},
    [KIND_REDIS] = {"redis"},
    [KIND_CACHE_ENTRY] = {"cache keys"},
    [KIND_CACHED_ERROR] = {"cached errors"},
    [KIND_CLUSTER_INFO] = {"cluster info"},
    [KIND_CLUSTER_HASH] = {"cluster apis"},
    [KIND_REPLICA_AUDIT] = {"autoscaled manifests"},
    [KIND_HPA] = {"hpas"},
    [KIND_VPA] = {"vpas", .optional = true},
    [KIND_VPA_PODS] = {"vpa pods"},
    [KIND_NODE_SCALER] = {"cluster autoscaler", .optional = true},
    [KIND_NODE_POOL] = {"karpenter", .optional = true},
    [KIND_PENDING_POD] = {"pending pods"},
    [KIND_SCALE_UP_EVENT] = {"scale-up events"},
    [KIND_DETAIL] = {"details"},
    [KIND_CACHE_USAGE] = {"cache usage"},
    [KIND_BATCH] = {"requests"},
};

const char *kind_name(Kind kind)
{
    return KINDS[kind].name;
}

const char *source_state_name(SourceState state)
{
    static const char *const NAMES[] = {
        [SOURCE_UNASKED] = "unasked", [SOURCE_LOADING] = "loading", [SOURCE_OK] = "ok",
        [SOURCE_STALE] = "stale",     [SOURCE_DENIED] = "denied",   [SOURCE_ABSENT] = "absent",
        [SOURCE_FAILED] = "failed",
    };
    return NAMES[state];
}

Model *model_new(const char *context, double now)
{
    Model *model = g_new0(Model, 1);
    model->retired = g_ptr_array_new_with_free_func(record_free);
    model->installations = g_ptr_array_new_with_free_func(g_free);
    model->context = g_strdup(context);
    model->context_options = g_strdup("");
    model->watching_since = now;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        model->stores[kind] = store_new(model->retired);
        model->sources[kind].read_at = NAN;
    }
    return model;
}

void model_free(Model *model)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        store_free(model->stores[kind]);
        g_free(model->sources[kind].error);
    }
    g_ptr_array_unref(model->retired);
    g_ptr_array_unref(model->installations);
    g_free(model->context);
    g_free(model->context_options);
    g_free(model->namespace);
    g_free(model->read_only);
    g_free(model->only_app);
    g_free(model);
}

void model_put(Model *model, Kind kind, void *record)
{
    store_put(model->stores[kind], record);
    model->changed |= 1U << kind;
}

void model_remove(Model *model, Kind kind, const char *key)
{
    store_remove(model->stores[kind], key);
    model->changed |= 1U << kind;
}

void model_sweep(Model *model, Kind kind, uint32_t lowest_mark, uint32_t highest_mark)
{
    const guint retired = model->retired->len;
    store_sweep(model->stores[kind], lowest_mark, highest_mark);
    if (model->retired->len != retired)
        model->changed |= 1U << kind;
}

void model_release(Model *model, guint count)
{
    g_ptr_array_remove_range(model->retired, 0, count);
}

const void *model_get(const Model *model, Kind kind, const char *key)
{
    return store_get(model->stores[kind], key);
}

const void *model_get_named(const Model *model, Kind kind, const char *name)
{
    if (!name || !model->namespace)
        return NULL;
    char key[2 * TEXT_LIMIT + sizeof "/"];
    if (strlen(model->namespace) + strlen(name) + sizeof "/" > sizeof key)
        return NULL;
    stpcpy(stpcpy(stpcpy(key, model->namespace), "/"), name);
    return model_get(model, kind, key);
}

const GPtrArray *model_list(const Model *model, Kind kind)
{
    return store_list(model->stores[kind]);
}

guint model_place(const Model *model, Kind kind, const char *key)
{
    return store_place(model->stores[kind], key);
}

const void *model_only(const Model *model, Kind kind)
{
    const GPtrArray *records = model_list(model, kind);
    return records->len ? records->pdata[0] : NULL;
}

void model_report(Model *model, Kind kind, SourceState state, const char *error)
{
    Source *source = &model->sources[kind];
    if (state == SOURCE_FAILED && model_has(model, kind))
        state = SOURCE_STALE;
    g_autoptr(Arena) scratch = arena_new(0);
    error = text_keep(scratch, error);
    if (source->state == state && text_is(source->error, error))
        return;
    source->state = state;
    g_free(source->error);
    source->error = g_strdup(error);
    model->changed |= 1U << kind;
}

void model_confirm(Model *model, Kind kind, double time)
{
    model->sources[kind].read_at = time;
}

bool model_has(const Model *model, Kind kind)
{
    return !isnan(model->sources[kind].read_at);
}

bool model_knows(const Model *model, Kind kind)
{
    const SourceState state = model->sources[kind].state;
    return state == SOURCE_OK || (state == SOURCE_ABSENT && KINDS[kind].optional);
}

bool model_settled(const Model *model, KindSet kinds)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds_have(kinds, kind) && model->sources[kind].state <= SOURCE_LOADING)
            return false;
    return true;
}
