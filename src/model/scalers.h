// HPAs, VPAs and whatever adds nodes. Quantities are in thousandths.
#pragma once

#include "model/cache.h"
#include "model/history.h"

typedef struct {
    const char *type, *reason, *message;
    bool holds;
    double since;
} Condition;

static inline const Condition *find_condition(const GPtrArray *conditions, const char *type)
{
    EACH (const Condition, condition, conditions)
        if (g_str_equal(condition->type, type))
            return condition;
    return NULL;
}

typedef enum {
    TARGET_UTILIZATION,   // percent of the pods' requests
    TARGET_POD_AVERAGE,   // an average of the pods' own values
    TARGET_VALUE,         // one outside value, whatever the number of pods
    TARGET_VALUE_PER_POD, // one outside value, divided among the pods
} TargetType;

typedef struct {
    const char *type; // Resource, ContainerResource, Pods, Object or External
    const char *name, *container;
    bool is_resource;
    TargetType target_type;
    double target, current; // `current` is NAN while the controller cannot read it
} HpaMetric;

typedef struct {
    bool percent;
    int value, period;
} HpaPolicy;

typedef enum { SELECT_MAX, SELECT_MIN, SELECT_DISABLED } HpaSelect;

typedef struct {
    const GPtrArray *policies; // empty means the defaults
    HpaSelect select;
    int window;
    double tolerance;
} HpaRules;

typedef struct {
    Record record;
    ResourceRef target;
    const char *scaled_object; // KEDA's, if that owns it
    int min, max, current;
    bool counted; // the controller has read its target, so a `current` of 0 is a count
    int desired;  // NONE until the controller has worked one out
    const GPtrArray *metrics, *conditions;
    bool has_behavior;
    HpaRules up, down;
    double scaled_at;
    History replicas;
    History pressure; // the highest of its metrics, as a share of its target
} Hpa;

typedef enum { RESOURCE_CPU, RESOURCE_MEMORY, RESOURCE_COUNT } Resource;

static inline const char *resource_name(Resource resource)
{
    return resource == RESOURCE_CPU ? "cpu" : "memory";
}

typedef struct {
    const char *container; // "*" for any other
    bool controls[RESOURCE_COUNT];
} VpaPolicy;

typedef struct {
    const char *container;
    double lower[RESOURCE_COUNT], target[RESOURCE_COUNT], upper[RESOURCE_COUNT];
} VpaAdvice;

typedef struct {
    Record record;
    ResourceRef target;
    const char *target_api_version;
    const char *mode;
    int min_replicas;
    int quick_oom_seconds; // running out of memory sooner than this makes a pod eligible
    bool has_requirements; // evictionRequirements, which may still hold an eviction back
    const GPtrArray *policies, *advice, *conditions;
} Vpa;

typedef struct {
    const char *container;
    double requests[RESOURCE_COUNT];
    double oom_after; // how long its last run lasted, if that ran out of memory; else NAN
} ContainerRequests;

typedef struct {
    const char *name;
    double started_at;
    const GPtrArray *containers;
} PodRequests;

// The live pods of a VPA's target; keyed like the VPA.
typedef struct {
    FollowUp follow_up;
    const GPtrArray *pods;
    bool partial; // it has more than were read
} VpaPods;

// A Cluster Autoscaler node group or a Karpenter NodePool.
typedef struct {
    const char *name, *manager;
    const char *health, *scale_up, *scale_down;
    const char *note; // the backoff's error, or a pool's use of its limits
    int ready, target, min, max, candidates;
    bool at_limit;
    bool cramped; // its limits leave less than its average node takes, though a smaller one may fit
} NodeGroup;

typedef struct {
    Record record;
    const char *status; // Running, Initializing, or the autoscaler's own message
    bool readable;
    double written_at;
    NodeGroup cluster;
    const GPtrArray *groups;
} NodeScaler;

typedef struct {
    Record record;
    NodeGroup group;
} NodePool;

// The autoscaler writes its status every 10 seconds.
constexpr int NODE_STATUS_STALE_SECONDS = 5 * MINUTE;
