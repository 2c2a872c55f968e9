// What a container was told, by flag or by environment, as Kubernetes resolves it.
#pragma once

#include "analysis/sharding/sharding.h"
#include "model/kube.h"
#include "model/snapshot.h"

#define REPLICAS_VARIABLE "ARGOCD_CONTROLLER_REPLICAS"
#define ALGORITHM_VARIABLE "ARGOCD_CONTROLLER_SHARDING_ALGORITHM"
#define ALGORITHM_FLAG "--sharding-method"

typedef struct {
    Arena *arena;
    const Snapshot *snapshot;
    const Container *container;
    GPtrArray *secrets; // collects a Reference for each Secret that is looked into; may be NULL
} Lookup;

typedef struct {
    const char *value; // NULL when it is not set
    bool is_flag;
    double edited_at; // when an object that it may come from last changed; INFINITY if that is unreadable
    // Where it is written, or would be: in a word of the container, else for a variable.
    int word; // or NONE
    const char *variable;
    Reference from;
} Setting;

// A flag beats `env`, which beats `envFrom`. Either name may be NULL.
Setting setting_find(const Lookup *lookup, const char *flag, const char *variable);
bool setting_is_on(const Lookup *lookup, const char *flag, const char *variable);
// Every value of a flag that may be repeated.
const GPtrArray *setting_all(const Lookup *lookup, const char *flag);
// The entries of a value that commas divide.
const GPtrArray *setting_list(const Lookup *lookup, const char *flag, const char *variable);
// The content of a file that the container has from a ConfigMap or a Secret; else NULL.
const char *setting_file(const Lookup *lookup, const char *path);

// The period and its jitter together, in every version.
constexpr int DEFAULT_RESYNC = 3 * MINUTE;

typedef struct {
    int replicas; // ARGOCD_CONTROLLER_REPLICAS; 0 when it is not set
    int shard;    // ARGOCD_CONTROLLER_SHARD, or NONE
    const Algorithm *algorithm;
    double algorithm_edited_at, replicas_edited_at;
    bool replicas_hidden; // it may be set in an object that we cannot read
    bool dynamic;
    int status_workers, operation_workers;
    double resync; // the longest time between two refreshes of an app; 0 when that is turned off
    double repo_timeout;
} ControllerSettings;

ControllerSettings controller_settings(const Lookup *lookup);
const char *setting_compression(const Lookup *lookup);
int setting_metrics_port(const Lookup *lookup, Component component);
// The entries of application.namespaces.
const GPtrArray *setting_app_namespaces(const Lookup *lookup);
bool app_namespace_matches(const GPtrArray *patterns, const char *namespace);

// The workload that runs a component; of two, as with the dynamic overlay, the one that has replicas.
const Workload *find_workload(const Snapshot *snapshot, Component component);
// The spec of the newest controller pod, else the workload's template; NULL if neither is known.
const Container *find_controller_spec(const Snapshot *snapshot);
// An unknown version counts as new.
bool version_at_least(const char *version, int major, int minor);
bool version_is_known(const char *version);
bool release_at_least(const char *version, int major, int minor, int patch);
