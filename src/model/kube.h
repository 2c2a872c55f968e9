// The Kubernetes objects that make up an installation.
#pragma once

#include "model/argo.h"

#include <string.h>

typedef enum {
    COMPONENT_OTHER,
    COMPONENT_CONTROLLER,
    COMPONENT_REPO_SERVER,
    COMPONENT_SERVER,
    COMPONENT_REDIS, // anyone's: is_argo_redis tells
    COMPONENT_SET_CONTROLLER,
} Component;

typedef enum { FROM_SPEC, FROM_CONFIGMAP, FROM_SECRET, FROM_METADATA } Origin;

// Where a container gets a value. For the pod's own metadata, `object` is "labels" or "annotations".
typedef struct {
    Origin origin;
    const char *object, *key;
    bool optional;
} Reference;

// An entry of `env`; or of `envFrom`, where `name` is the prefix and there is no key.
typedef struct {
    const char *name, *value;
    Reference from;
} Variable;

// A ConfigMap or Secret that is mounted at `path`: as a folder, or the one file of its key.
typedef struct {
    const char *path;
    Reference from;
} Mount;

typedef struct {
    const char *name;
    int number;
    int target; // of a Service; NONE when it goes by name
    const char *target_name;
} Port;

// The main container of a pod. Its words and values are exact, may be secret, and are never shown.
typedef struct {
    const char *name, *version;
    const GPtrArray *words; // command, then args
    guint command_size;
    int index;
    const GPtrArray *env, *env_from, *mounts;
    double memory_limit, cpu_limit; // in bytes and cores
} Container;

typedef struct {
    Record record;
    Component component;
    const char *uid, *ip, *labels;
    Container container;
    const GPtrArray *ports; // of all its containers
    bool ready, terminating;
    int restarts;
    double created_at, started_at, ready_changed_at, oom_killed_at;
    double deleted_at;    // when it should be gone
    const char *last_end; // "OOMKilled, exit code 137", of its container's last run; else NULL
    double last_ended_at;
    const char *waiting;       // why its container is not running
    const char *unschedulable; // the scheduler's message
    double unschedulable_since;
} Pod;

// A StatefulSet or a Deployment.
typedef struct {
    Record record;
    Component component;
    const char *kind;
    const char *pod_labels;
    Container container;
    const char *operator_instance;
    int replicas, ready;
    bool rolling;
    double rolling_since;  // NAN unless we saw it begin
    bool restarts_by_hand; // its update strategy is OnDelete
    int previous_replicas; // NONE until we have seen it scaled
    double scaled_at;
} Workload;

typedef struct {
    Record record;
    const char *selector, *cluster_ip, *external_name;
    const GPtrArray *ports;
} Service;

// The keys that one field manager has written, and when it last changed any of them.
typedef struct {
    double at;
    const GPtrArray *keys;
} KeyEdit;

// A ConfigMap, or a Secret with its values decoded.
typedef struct {
    Record record;
    GHashTable *data;
    double edited_at;
    bool unreadable;                     // a Secret that we could not get, and so hold as empty
    bool part_of_argocd;                 // without that label, Argo CD does not see it
    const GPtrArray *edits;              // of a ConfigMap
    const char *bad_key, *flaw;          // of argocd-cm: a key that Argo CD cannot parse, and why
    const GPtrArray *ignored_app_fields; // the IgnoredFields of Applications, in argocd-cm
    const ResourceRef *replica_ignores;  // of argocd-cm: the kinds whose replicas no app compares
} KeyValues;

typedef struct {
    Record record;
    const char *pod, *message;
} PodEvent;

static inline bool pod_is_crashing(const Pod *pod)
{
    return pod->restarts > 0 && !pod->ready && !pod->terminating;
}

// "controller-0" for argocd-application-controller-0.
static inline const char *short_pod_name(const char *name)
{
    const char *controller = strstr(name, "controller-"), *repo_server = strstr(name, "repo-server-");
    return controller ? controller : repo_server ? repo_server : name;
}

static inline const char *key_value(const KeyValues *values, const char *key)
{
    return values && key ? g_hash_table_lookup(values->data, key) : NULL;
}
