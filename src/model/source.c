// The names of kinds and states, as users see them.
#include "model/source.h"

static const struct {
    const char *name;
    bool optional;
} KINDS[KIND_COUNT] = {
    [KIND_APP] = {.name = "applications"},
    [KIND_FOREIGN_APP] = {.name = "applications in other namespaces", .optional = true},
    [KIND_CLUSTER] = {.name = "cluster secrets"},
    [KIND_PROJECT] = {.name = "projects"},
    [KIND_POD] = {.name = "pods"},
    [KIND_STATEFULSET] = {.name = "statefulsets"},
    [KIND_DEPLOYMENT] = {.name = "deployments"},
    [KIND_SERVICE] = {.name = "services"},
    [KIND_CONFIGMAP] = {.name = "configmaps"},
    [KIND_SECRET] = {.name = "redis credentials"},
    [KIND_METRICS] = {.name = "metrics"},
    [KIND_REPO_METRICS] = {.name = "repo-server metrics"},
    [KIND_REDIS] = {.name = "redis"},
    [KIND_CACHE_ENTRY] = {.name = "cache keys"},
    [KIND_CACHED_ERROR] = {.name = "cached errors"},
    [KIND_CLUSTER_INFO] = {.name = "cluster info"},
    [KIND_CLUSTER_HASH] = {.name = "cluster apis"},
    [KIND_REPLICA_AUDIT] = {.name = "autoscaled manifests"},
    [KIND_CULPRIT] = {.name = "unhealthy resources"},
    [KIND_FINALIZER] = {.name = "finalizers"},
    [KIND_GIT_REFS] = {.name = "branches"},
    [KIND_LOG_TAIL] = {.name = "controller logs"},
    [KIND_APPSET] = {.name = "applicationsets", .optional = true},
    [KIND_STRAY_APP] = {.name = "unwatched applications", .optional = true},
    [KIND_HPA] = {.name = "hpas"},
    [KIND_VPA] = {.name = "vpas", .optional = true},
    [KIND_VPA_PODS] = {.name = "vpa pods"},
    [KIND_NODE_SCALER] = {.name = "cluster autoscaler", .optional = true},
    [KIND_NODE_POOL] = {.name = "karpenter", .optional = true},
    [KIND_PENDING_POD] = {.name = "pending pods"},
    [KIND_SCALE_UP_EVENT] = {.name = "scale-up events"},
    [KIND_WORK_LOG] = {.name = "reconcile logs"},
    [KIND_PAST_EVENT] = {.name = "events"},
    [KIND_DETAIL] = {.name = "details"},
    [KIND_CACHE_USAGE] = {.name = "cache usage"},
    [KIND_CORRUPT_ENTRY] = {.name = "corrupt entries"},
    [KIND_FAILED_SCRAPE] = {.name = "failed scrapes"},
    [KIND_TREND] = {.name = "trends"},
    [KIND_BATCH] = {.name = "requests"},
    [KIND_HAPPENING] = {.name = "timeline"},
    [KIND_SIGHTING] = {.name = "sightings"},
};

const char *kind_name(Kind kind)
{
    return KINDS[kind].name;
}

bool kind_is_optional(Kind kind)
{
    return KINDS[kind].optional;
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
