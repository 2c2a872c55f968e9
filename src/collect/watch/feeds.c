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
    {{KIND_APP, KIND_APP, ARGO_API, "applications", NULL, decode_app, APP_OMISSIONS,
      .absent = "this cluster has no Application resource, so no Argo CD"}},
    {{KIND_POD, KIND_POD, CORE_API, "pods", NULL, decode_pod, FIELD_OMISSIONS}},
    {{KIND_CLUSTER, KIND_CLUSTER, CORE_API, "secrets",
      "labelSelector=argocd.argoproj.io%2Fsecret-type%3Dcluster", decode_cluster, FIELD_OMISSIONS}},
    {{KIND_STATEFULSET, KIND_STATEFULSET, APPS_API, "statefulsets", NULL, decode_statefulset,
      FIELD_OMISSIONS}},
    {{KIND_DEPLOYMENT, KIND_DEPLOYMENT, APPS_API, "deployments", NULL, decode_deployment, FIELD_OMISSIONS}},
    {{KIND_CONFIGMAP, KIND_CONFIGMAP, CORE_API, "configmaps", NULL, decode_configmap}},
    {{KIND_SERVICE, KIND_SERVICE, CORE_API, "services", NULL, decode_service, FIELD_OMISSIONS}},
    {{KIND_PROJECT, KIND_PROJECT, ARGO_API, "appprojects", NULL, decode_project, FIELD_OMISSIONS}},
    {{KIND_SCALE_UP_EVENT, KIND_SCALE_UP_EVENT, CORE_API, "events",
      "fieldSelector=reason%3DNotTriggerScaleUp", decode_pod_event}},
    {{KIND_HPA, KIND_HPA, "/apis/autoscaling/v2", "horizontalpodautoscalers", NULL, decode_hpa,
      FIELD_OMISSIONS},
     EVERYWHERE},
    {{KIND_VPA, KIND_VPA, "/apis/autoscaling.k8s.io/v1", "verticalpodautoscalers", NULL, decode_vpa,
      FIELD_OMISSIONS, .absent = "not installed"},
     EVERYWHERE},
    {{KIND_PENDING_POD, KIND_PENDING_POD, CORE_API, "pods", "fieldSelector=status.phase%3DPending",
      decode_pending_pod, FIELD_OMISSIONS},
     EVERYWHERE},
    {{KIND_NODE_SCALER, KIND_NODE_SCALER, CORE_API, "configmaps",
      "fieldSelector=metadata.name%3Dcluster-autoscaler-status", decode_node_scaler,
      .absent = "not installed, or it writes no status", .absent_when_empty = true},
     IN_SOME_SYSTEM},
    {{KIND_NODE_POOL, KIND_NODE_POOL, "/apis/karpenter.sh/v1", "nodepools", NULL, decode_node_pool,
      .absent = "not installed", .cluster_scoped = true},
     NOT_NAMESPACED},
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
    *feeds =
        (Feeds){connection, arena, arena_list(arena), arena_list(arena), .foreign_arena = arena_new(256)};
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

static void follow_app_namespaces(Feeds *feeds)
{
    Model *model = feeds->connection->model;
    if (!connection_needs(feeds->connection, KIND_FOREIGN_APP) || !model_settled(model, KINDS_SETTINGS))
        return;
    const Container *spec = find_controller_spec(model_peek(model));
    g_autoptr(Arena) scratch = arena_new(256);
    const GPtrArray *patterns = setting_app_namespaces(&(Lookup){scratch, model_peek(model), spec});
    if (!text_is(text_join(scratch, patterns, patterns->len), feeds->patterns_text)) {
        feed_withdraw(feeds->running[KIND_FOREIGN_APP]);
        arena_reset(feeds->foreign_arena);
        feeds->patterns = setting_app_namespaces(&(Lookup){feeds->foreign_arena, model_peek(model), spec});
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
