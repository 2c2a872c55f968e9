// The names of kinds and states, as users see them.
#include "model/source.h"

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
    [KIND_CORRUPT_ENTRY] = {"corrupt entries"},
    [KIND_FAILED_SCRAPE] = {"failed scrapes"},
    [KIND_BATCH] = {"requests"},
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
