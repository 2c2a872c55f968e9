// One row for each watched kind.
#include "collect/watch/feeds.h"

#include "analysis/fleet/settings.h"
#include "collect/watch/feed.h"
#include "model/model.h"
#include "util/text.h"

typedef enum {
    IN_INSTALLATION,
    EVERYWHERE,     // else in the installation's namespace
    IN_SOME_SYSTEM, // else in kube-system
    NOT_NAMESPACED,
} Where;

static const struct {
    FeedSpec spec;
    Where where;
} FEEDS[] = {
    {.spec = {.source = KIND_APP,
              .store = KIND_APP,
              .api = ARGO_API,
              .plural = "applications",
              .decode = decode_app,
              .omissions = APP_OMISSIONS,
              .absent = "this cluster has no Application resource, so no Argo CD"}},
    {.spec = {.source = KIND_POD,
              .store = KIND_POD,
              .api = CORE_API,
              .plural = "pods",
              .decode = decode_pod,
              .omissions = FIELD_OMISSIONS}},
    {.spec = {.source = KIND_CLUSTER,
              .store = KIND_CLUSTER,
              .api = CORE_API,
              .plural = "secrets",
              .selector = "labelSelector=argocd.argoproj.io%2Fsecret-type%3Dcluster",
              .decode = decode_cluster,
              .omissions = FIELD_OMISSIONS}},
    {.spec = {.source = KIND_STATEFULSET,
              .store = KIND_STATEFULSET,
              .api = APPS_API,
              .plural = "statefulsets",
              .decode = decode_statefulset,
              .omissions = FIELD_OMISSIONS}},
    {.spec = {.source = KIND_DEPLOYMENT,
              .store = KIND_DEPLOYMENT,
              .api = APPS_API,
              .plural = "deployments",
              .decode = decode_deployment,
              .omissions = FIELD_OMISSIONS}},
    {.spec = {.source = KIND_CONFIGMAP,
              .store = KIND_CONFIGMAP,
              .api = CORE_API,
              .plural = "configmaps",
              .decode = decode_configmap}},
    {.spec = {.source = KIND_SERVICE,
              .store = KIND_SERVICE,
              .api = CORE_API,
              .plural = "services",
              .decode = decode_service,
              .omissions = FIELD_OMISSIONS}},
    {.spec = {.source = KIND_PROJECT,
              .store = KIND_PROJECT,
              .api = ARGO_API,
              .plural = "appprojects",
              .decode = decode_project}},
    {.spec = {.source = KIND_APPSET,
              .store = KIND_APPSET,
              .api = ARGO_API,
              .plural = "applicationsets",
              .decode = decode_appset,
              .omissions = APPSET_OMISSIONS,
              .absent = "not installed"},
     .where = EVERYWHERE},
    {.spec = {.source = KIND_SCALE_UP_EVENT,
              .store = KIND_SCALE_UP_EVENT,
              .api = CORE_API,
              .plural = "events",
              .selector = "fieldSelector=reason%3DNotTriggerScaleUp",
              .decode = decode_pod_event}},
    {.spec = {.source = KIND_PAST_EVENT,
              .store = KIND_PAST_EVENT,
              .api = CORE_API,
              .plural = "events",
              .decode = decode_past_event,
              .omissions = FIELD_OMISSIONS}},
    {.spec = {.source = KIND_HPA,
              .store = KIND_HPA,
              .api = "/apis/autoscaling/v2",
              .plural = "horizontalpodautoscalers",
              .decode = decode_hpa,
              .omissions = FIELD_OMISSIONS},
     .where = EVERYWHERE},
    {.spec = {.source = KIND_VPA,
              .store = KIND_VPA,
              .api = "/apis/autoscaling.k8s.io/v1",
              .plural = "verticalpodautoscalers",
              .decode = decode_vpa,
              .omissions = FIELD_OMISSIONS,
              .absent = "not installed"},
     .where = EVERYWHERE},
    {.spec = {.source = KIND_PENDING_POD,
              .store = KIND_PENDING_POD,
              .api = CORE_API,
              .plural = "pods",
              .selector = "fieldSelector=status.phase%3DPending",
              .decode = decode_pending_pod,
              .omissions = FIELD_OMISSIONS},
     .where = EVERYWHERE},
    {.spec = {.source = KIND_NODE_SCALER,
              .store = KIND_NODE_SCALER,
              .api = CORE_API,
              .plural = "configmaps",
              .selector = "fieldSelector=metadata.name%3Dcluster-autoscaler-status",
              .decode = decode_node_scaler,
              .absent = "not installed, or it writes no status",
              .absent_when_empty = true},
     .where = IN_SOME_SYSTEM},
    {.spec = {.source = KIND_NODE_POOL,
              .store = KIND_NODE_POOL,
              .api = "/apis/karpenter.sh/v1",
              .plural = "nodepools",
              .decode = decode_node_pool,
              .absent = "not installed",
              .cluster_scoped = true},
     .where = NOT_NAMESPACED},
};

struct Feeds {
    Connection *connection;
    Arena *arena;
    GPtrArray *installation, *system; // lists of one namespace
    Feed *running[KIND_COUNT];

    // Apps in other namespaces have a feed of their own, so that the main list waits for no setting.
    Arena *foreign_arena;
    const GPtrArray *patterns;
    const char *patterns_text;
};

Feeds *feeds_new(Connection *connection)
{
    Arena *arena = arena_new(512);
    Feeds *feeds = ARENA_NEW(arena, Feeds, 1);
    *feeds = (Feeds){.connection = connection,
                     .arena = arena,
                     .installation = arena_list(arena),
                     .system = arena_list(arena),
                     .foreign_arena = arena_new(256)};
    g_ptr_array_add(feeds->system, arena_strdup(arena, "kube-system"));
    return feeds;
}

void feeds_free(Feeds *feeds)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        feed_free(feeds->running[kind]);
    arena_free(feeds->foreign_arena);
    arena_free(feeds->arena);
}

static FeedScope scope_for(Feeds *feeds, Where where)
{
    const char *namespace = model_namespace(feeds->connection->model);
    if (!feeds->installation->len)
        g_ptr_array_add(feeds->installation, (char *)namespace);
    return (FeedScope){
        .namespace = where == IN_INSTALLATION ? namespace : NULL,
        .fallbacks = where == EVERYWHERE       ? feeds->installation
                     : where == IN_SOME_SYSTEM ? feeds->system
                                               : NULL,
        .fallbacks_suffice = where == IN_SOME_SYSTEM,
    };
}

// Another installation may watch the same namespace, and says so in the status.
static bool is_ours(void *context, const cJSON *app)
{
    const Feeds *feeds = context;
    const char *installation = model_namespace(feeds->connection->model);
    const char *namespace = text_or(json_text(app, "metadata.namespace"), installation);
    return !text_is(namespace, installation) && app_namespace_matches(feeds->patterns, namespace) &&
           text_is(text_or(json_text(app, "status.controllerNamespace"), installation), installation);
}

static Feed *start_foreign_apps(Feeds *feeds)
{
    Arena *arena = feeds->foreign_arena;
    const char *installation = model_namespace(feeds->connection->model);
    FeedSpec *spec = ARENA_NEW(arena, FeedSpec, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(FEEDS); i++)
        if (FEEDS[i].spec.source == KIND_APP)
            *spec = FEEDS[i].spec;
    spec->source = KIND_FOREIGN_APP;
    spec->selector = arena_printf(arena, "fieldSelector=metadata.namespace%%21%%3D%s",
                                  text_url_escape(arena, installation));
    GPtrArray *named = arena_list(arena);
    bool all_named = true;
    EACH (char, pattern, feeds->patterns) {
        all_named &= !strpbrk(pattern, "*?[{/");
        if (!strpbrk(pattern, "*?[{/") && !text_is(pattern, installation))
            g_ptr_array_add(named, pattern);
    }
    return all_named && !named->len ? NULL
                                    : feed_new(feeds->connection, spec,
                                               (FeedScope){.except = installation,
                                                           .fallbacks = named,
                                                           .fallbacks_suffice = all_named,
                                                           .accept = is_ours,
                                                           .context = feeds});
}

// One that another installation has reconciled is that one's.
static bool is_stray(void *context, const cJSON *app)
{
    const Feeds *feeds = context;
    return !app_namespace_matches(feeds->patterns, json_text(app, "metadata.namespace")) &&
           (!json_has(app, "status.sync") ||
            text_is(json_text(app, "status.controllerNamespace"), model_namespace(feeds->connection->model)));
}

// The API server is asked to leave out the namespaces whose apps we know, so that none is sent twice.
static Feed *start_stray_apps(Feeds *feeds)
{
    constexpr int MOST_LEFT_OUT = 100;
    Arena *arena = feeds->foreign_arena;
    Model *model = feeds->connection->model;
    GString *selector = arena_string(arena);
    const char *last = model_namespace(model);
    g_string_printf(selector, "metadata.namespace!=%s", last);
    int left_out = 0;
    EACH (const Record, app, model_list(model, KIND_APP))
        if (!text_is(app->namespace, last) && left_out++ < MOST_LEFT_OUT)
            g_string_append_printf(selector, ",metadata.namespace!=%s", last = app->namespace);
    FeedSpec *spec = ARENA_NEW(arena, FeedSpec, 1);
    *spec =
        (FeedSpec){.source = KIND_STRAY_APP,
                   .store = KIND_STRAY_APP,
                   .api = ARGO_API,
                   .plural = "applications",
                   .selector = arena_printf(arena, "fieldSelector=%s", text_url_escape(arena, selector->str)),
                   .decode = decode_stray_app,
                   .omissions = APP_OMISSIONS};
    return feed_new(feeds->connection, spec, (FeedScope){.accept = is_stray, .context = feeds});
}

static void follow_stray_apps(Feeds *feeds)
{
    Model *model = feeds->connection->model;
    if (feeds->running[KIND_STRAY_APP] || !connection_needs(feeds->connection, KIND_STRAY_APP) ||
        !feeds->patterns_text || !model_settled(model, KINDS_APPS))
        return;
    // Without the settings we cannot tell which namespaces are watched.
    const Source *settings =
        model_source(model, model_has(model, KIND_CONFIGMAP) ? KIND_POD : KIND_CONFIGMAP);
    if (!find_controller_spec(model_peek(model)) || !model_has(model, KIND_CONFIGMAP))
        model_report(model, KIND_STRAY_APP, settings->error ? settings->state : SOURCE_FAILED,
                     text_or(settings->error, "no controller was found"));
    else if (g_ptr_array_find_with_equal_func((GPtrArray *)feeds->patterns, "*", g_str_equal, NULL))
        model_report(model, KIND_STRAY_APP, SOURCE_ABSENT, "every namespace is watched");
    else
        feeds->running[KIND_STRAY_APP] = start_stray_apps(feeds);
}

static void follow_app_namespaces(Feeds *feeds)
{
    Model *model = feeds->connection->model;
    if (!connection_needs(feeds->connection, KIND_FOREIGN_APP) || !model_settled(model, KINDS_SETTINGS))
        return;
    const Container *spec = find_controller_spec(model_peek(model));
    g_autoptr(Arena) scratch = arena_new(256);
    const GPtrArray *patterns =
        setting_app_namespaces(&(Lookup){.arena = scratch, .snapshot = model_peek(model), .container = spec});
    if (!text_is(text_join(scratch, patterns, patterns->len), feeds->patterns_text)) {
        feed_withdraw(feeds->running[KIND_FOREIGN_APP]);
        feed_withdraw(g_steal_pointer(&feeds->running[KIND_STRAY_APP]));
        arena_reset(feeds->foreign_arena);
        feeds->patterns = setting_app_namespaces(
            &(Lookup){.arena = feeds->foreign_arena, .snapshot = model_peek(model), .container = spec});
        feeds->patterns_text = text_join(feeds->foreign_arena, feeds->patterns, patterns->len);
        feeds->running[KIND_FOREIGN_APP] = start_foreign_apps(feeds);
    }
    if (!feeds->running[KIND_FOREIGN_APP])
        model_report(model, KIND_FOREIGN_APP, SOURCE_ABSENT, "none are configured");
}

void feeds_update(Feeds *feeds, KindSet kinds)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FEEDS); i++) {
        const Kind kind = FEEDS[i].spec.source;
        if (!feeds->running[kind] && connection_needs(feeds->connection, kind))
            feeds->running[kind] =
                feed_new(feeds->connection, &FEEDS[i].spec, scope_for(feeds, FEEDS[i].where));
        if (feeds->running[kind] && kinds_have(kinds, kind))
            feed_update(feeds->running[kind]);
    }
    follow_app_namespaces(feeds);
    if (feeds->running[KIND_FOREIGN_APP] && kinds_have(kinds, KIND_FOREIGN_APP))
        feed_update(feeds->running[KIND_FOREIGN_APP]);
    follow_stray_apps(feeds);
    if (feeds->running[KIND_STRAY_APP] && kinds_have(kinds, KIND_STRAY_APP))
        feed_update(feeds->running[KIND_STRAY_APP]);
}

static void each_feed(Feeds *feeds, KindSet kinds, void (*act)(Feed *feed))
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (feeds->running[kind] && kinds_have(kinds, kind))
            act(feeds->running[kind]);
}

void feeds_stop(Feeds *feeds, KindSet kinds)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds_have(kinds, kind))
            feed_withdraw(g_steal_pointer(&feeds->running[kind]));
    if (kinds_have(kinds, KIND_FOREIGN_APP))
        feeds->patterns_text = NULL;
}

void feeds_pause(Feeds *feeds, KindSet kinds)
{
    each_feed(feeds, kinds, feed_pause);
}

void feeds_reload(Feeds *feeds)
{
    each_feed(feeds, KINDS_ALL, feed_reload);
}
