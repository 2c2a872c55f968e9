#include "modelling.h"

#include "decode/prometheus.h"
#include "util/units.h"

Arena *scratch;
Model *model;
double now;

static GHashTable *objects; // the JSON behind each record, by kind and key

static Decoder *const DECODERS[KIND_COUNT] = {
    [KIND_APP] = decode_app,
    [KIND_PROJECT] = decode_project,
    [KIND_APPSET] = decode_appset,
    [KIND_STRAY_APP] = decode_stray_app,
    [KIND_CLUSTER] = decode_cluster,
    [KIND_POD] = decode_pod,
    [KIND_STATEFULSET] = decode_statefulset,
    [KIND_DEPLOYMENT] = decode_deployment,
    [KIND_SERVICE] = decode_service,
    [KIND_CONFIGMAP] = decode_configmap,
    [KIND_HPA] = decode_hpa,
    [KIND_VPA] = decode_vpa,
    [KIND_NODE_SCALER] = decode_node_scaler,
    [KIND_NODE_POOL] = decode_node_pool,
    [KIND_PENDING_POD] = decode_pending_pod,
    [KIND_SCALE_UP_EVENT] = decode_pod_event,
};

int model_setup(void **)
{
    now = parse_time("2026-03-10T09:16:00Z"); // just after the samples were written
    scratch = arena_new(0);
    objects = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)cJSON_Delete);
    model = model_new(&(Snapshot){.context = "test",
                                  .context_options = " --context prod",
                                  .namespace = "argocd",
                                  .watching_since = now});
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        model_report(model, kind, SOURCE_OK, NULL);
        model_confirm(model, kind, now);
    }
    return 0;
}

int model_teardown(void **)
{
    g_hash_table_unref(objects);
    model_free(model);
    arena_free(scratch);
    return 0;
}

const Snapshot *snapshot(void)
{
    return arena_own(scratch, (Snapshot *)model_publish(model, now), (GDestroyNotify)snapshot_unref);
}

static cJSON *parse_quoted(char *text)
{
    cJSON *parsed = json_parse(scratch, g_strdelimit(text, "'", '"'), strlen(text));
    if (!parsed)
        fail_msg("not JSON: %s", text);
    return parsed;
}

cJSON *json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(scratch, format, arguments);
    va_end(arguments);
    return parse_quoted(text);
}

static const char *key_of(const char *name)
{
    return strchr(name, '/') ? name : arena_printf(scratch, "argocd/%s", name);
}

static char *object_id(Kind kind, const char *name)
{
    return arena_printf(scratch, "%u %s", kind, key_of(name));
}

static const void *merge(Kind kind, const char *name, const cJSON *change)
{
    const char *key = key_of(name), *slash = strchr(key, '/');
    cJSON *object = g_hash_table_lookup(objects, object_id(kind, name));
    if (!object) {
        g_hash_table_insert(objects, object_id(kind, name), object = cJSON_CreateObject());
        json_merge_patch(object,
                         json("{'metadata':{'namespace':'%.*s','name':'%s','creationTimestamp':'%s'}}",
                              (int)(slash - key), key, slash + 1, ago(DAY)));
    }
    json_merge_patch(object, change);
    void *record = DECODERS[kind](
        &(Decoding){object, model_get(model, kind, key), now, now == model_peek(model)->watching_since});
    assert_non_null(record);
    model_put(model, kind, record, now);
    snapshot();
    return record;
}

const void *patch(Kind kind, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(scratch, format, arguments);
    va_end(arguments);
    return merge(kind, name, parse_quoted(text));
}

void drop(Kind kind, const char *name)
{
    g_hash_table_remove(objects, object_id(kind, name));
    model_remove(model, kind, key_of(name));
}

const Scrape *scrape(Kind kind, const char *pod, const char *uid, const char *text)
{
    MetricsReader *reader = metrics_reader_new(&(Record){.namespace = "argocd", .name = pod});
    const char *error;
    metrics_reader_feed(reader, text, strlen(text));
    Scrape *result = metrics_reader_finish(reader, &error);
    metrics_reader_free(reader);
    assert_non_null(result);
    result->pod_uid = uid;
    result->asked_at = now;
    scrape_inherit(result, model_get(model, kind, result->record.key));
    model_put(model, kind, result, now);
    snapshot();
    return result;
}

void deny(Kind kind)
{
    model_sweep(model, kind, NULL, NULL);
    model_confirm(model, kind, NAN);
    model_report(model, kind, SOURCE_DENIED, "forbidden");
}

const char *ago(double seconds)
{
    return format_time(scratch, now - seconds);
}

const char *sample(const char *file)
{
    g_autofree char *path = g_build_filename(text_or(g_getenv("SAMPLES"), "tests/samples"), file, NULL);
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return arena_own(scratch, text, g_free);
}

const NodeScaler *put_node_scaler(const char *file)
{
    g_autoptr(cJSON) change = cJSON_CreateObject();
    cJSON_AddStringToObject(json_ensure(change, "data"), "status", sample(file));
    return merge(KIND_NODE_SCALER, "kube-system/cluster-autoscaler-status", change);
}
