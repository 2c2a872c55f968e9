// HPAs and VPAs.
#include "decode/common.h"

constexpr int DEFAULT_DOWN_WINDOW = 5 * MINUTE;
constexpr int DEFAULT_CPU_TARGET = 80;
constexpr int QUICK_OOM_SECONDS = 10 * MINUTE;

static const GPtrArray *read_conditions(Arena *arena, const cJSON *object)
{
    GPtrArray *conditions = arena_list(arena);
    JSON_EACH (entry, object, "status.conditions") {
        Condition *condition = ARENA_NEW(arena, Condition, 1);
        *condition = (Condition){
            .type = text_or(json_keep(arena, entry, "type"), "?"),
            .reason = json_keep(arena, entry, "reason"),
            .message = json_keep(arena, entry, "message"),
            .holds = text_is(json_text(entry, "status"), "True"),
            .since = json_time(entry, "lastTransitionTime"),
        };
        g_ptr_array_add(conditions, condition);
    }
    return conditions;
}

// The member that a metric's type names: "containerResource" for ContainerResource.
static const cJSON *metric_source(const cJSON *metric)
{
    const char *type = json_text(metric, "type");
    return type && cJSON_IsObject(metric) ? cJSON_GetObjectItem(metric, type) : NULL;
}

static const char *metric_name(const cJSON *source)
{
    return text_or(json_text(source, "name"), text_or(json_text(source, "metric.name"), "?"));
}

static HpaMetric *read_metric(Arena *arena, const cJSON *spec, const cJSON *status)
{
    const cJSON *source = metric_source(spec), *target = json_at(source, "target");
    HpaMetric *metric = ARENA_NEW(arena, HpaMetric, 1);
    metric->type = text_or(json_keep(arena, spec, "type"), "?");
    metric->name = text_keep(arena, metric_name(source));
    metric->container = json_keep(arena, source, "container");
    metric->is_resource = g_str_has_suffix(metric->type, "Resource");

    // Only Object metrics go by the target's stated type; the others by the field that is there.
    const bool average = text_is(metric->type, "Object") ? text_is(json_text(target, "type"), "AverageValue")
                                                         : json_has(target, "averageValue");
    if (metric->is_resource || text_is(metric->type, "Pods"))
        metric->target_type = average ? TARGET_POD_AVERAGE : TARGET_UTILIZATION;
    else
        metric->target_type = average ? TARGET_VALUE_PER_POD : TARGET_VALUE;

    // The status lags behind edits of the spec.
    const bool paired = text_is(json_text(status, "type"), json_text(spec, "type")) &&
                        text_is(metric_name(metric_source(status)), metric_name(source));
    const cJSON *current = paired ? json_at(metric_source(status), "current") : NULL;
    if (metric->target_type == TARGET_UTILIZATION) {
        metric->target = json_number(target, "averageUtilization");
        metric->current = json_number(current, "averageUtilization");
    } else {
        metric->target = json_quantity_milli(target, average ? "averageValue" : "value");
        metric->current = json_quantity_milli(current, average ? "averageValue" : "value");
    }
    return metric;
}

static const GPtrArray *read_metrics(Arena *arena, const cJSON *object)
{
    GPtrArray *metrics = arena_list(arena);
    const cJSON *status = json_first(object, "status.currentMetrics");
    JSON_EACH (spec, object, "spec.metrics") {
        g_ptr_array_add(metrics, read_metric(arena, spec, status));
        status = status ? status->next : NULL;
    }
    if (!metrics->len) {
        HpaMetric *cpu = ARENA_NEW(arena, HpaMetric, 1);
        *cpu = (HpaMetric){.type = "Resource",
                           .name = "cpu",
                           .is_resource = true,
                           .target = DEFAULT_CPU_TARGET,
                           .current = json_number(status, "resource.current.averageUtilization")};
        g_ptr_array_add(metrics, cpu);
    }
    return metrics;
}

static HpaRules read_rules(Arena *arena, const cJSON *rules, int default_window)
{
    GPtrArray *policies = arena_list(arena);
    JSON_EACH (entry, rules, "policies") {
        HpaPolicy *policy = ARENA_NEW(arena, HpaPolicy, 1);
        *policy = (HpaPolicy){.percent = text_is(json_text(entry, "type"), "Percent"),
                              .value = json_int(entry, "value", 0),
                              .period = json_int(entry, "periodSeconds", 0)};
        g_ptr_array_add(policies, policy);
    }
    const char *select = json_text(rules, "selectPolicy");
    const double tolerance = json_quantity_milli(rules, "tolerance") / 1000;
    return (HpaRules){
        .policies = policies,
        .select = text_is(select, "Min")        ? SELECT_MIN
                  : text_is(select, "Disabled") ? SELECT_DISABLED
                                                : SELECT_MAX,
        .window = json_int(rules, "stabilizationWindowSeconds", default_window),
        .tolerance = isnan(tolerance) ? 0.1 : tolerance,
    };
}

// The status holds zeros from the start, and keeps them until the controller gets far enough to know better.
static void read_counts(Hpa *hpa, const cJSON *status)
{
    const Condition *able = find_condition(hpa->conditions, "AbleToScale"),
                    *active = find_condition(hpa->conditions, "ScalingActive");
    const bool zero_is_meant = active && (active->holds || text_is(active->reason, "ScalingDisabled"));
    const int desired = json_int(status, "desiredReplicas", NONE);
    hpa->current = MAX(0, json_int(status, "currentReplicas", 0));
    hpa->counted = hpa->current || zero_is_meant || (able && !text_is(able->reason, "FailedGetScale"));
    hpa->desired = desired || zero_is_meant ? desired : NONE;
}

// In whole percent, so that a metric which hardly moves adds no samples.
static double pressure_of(const Hpa *hpa)
{
    double highest = NAN;
    EACH (const HpaMetric, metric, hpa->metrics)
        if (metric->target > 0)
            highest = fmax(highest, metric->current / metric->target);
    return round(100 * highest) / 100;
}

void *decode_hpa(const Decoding *decoding)
{
    const cJSON *object = decoding->object;
    Hpa *hpa = DECODE_RECORD(Hpa, KIB, object);
    if (!hpa)
        return NULL;
    Arena *arena = hpa->record.arena;
    const char *owner =
        json_text(json_find(object, "metadata.ownerReferences", "kind", "ScaledObject"), "name");
    hpa->scaled_object = text_keep(arena, owner ? owner : decode_label(object, "scaledobject.keda.sh/name"));
    hpa->target = decode_target(arena, json_at(object, "spec.scaleTargetRef"), hpa->record.namespace);
    hpa->min = json_int(object, "spec.minReplicas", 1);
    hpa->max = json_int(object, "spec.maxReplicas", hpa->min);
    hpa->scaled_at = json_time(object, "status.lastScaleTime");
    hpa->metrics = read_metrics(arena, object);
    hpa->conditions = read_conditions(arena, object);
    read_counts(hpa, json_at(object, "status"));
    hpa->has_behavior = json_has(object, "spec.behavior");
    hpa->up = read_rules(arena, json_at(object, "spec.behavior.scaleUp"), 0);
    hpa->down = read_rules(arena, json_at(object, "spec.behavior.scaleDown"), DEFAULT_DOWN_WINDOW);
    const Hpa *old = decoding->previous;
    hpa->replicas = history_extended(arena, old ? old->replicas : (History){}, decoding->now,
                                     hpa->counted ? (double)hpa->current : NAN);
    hpa->pressure =
        history_extended(arena, old ? old->pressure : (History){}, decoding->now, pressure_of(hpa));
    return hpa;
}

static void read_amounts(double amounts[RESOURCE_COUNT], const cJSON *node, const char *path)
{
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        amounts[resource] = json_quantity_milli(json_at(node, path), resource_name(resource));
}

void *decode_vpa(const Decoding *decoding)
{
    const cJSON *object = decoding->object, *update = json_at(object, "spec.updatePolicy");
    Vpa *vpa = DECODE_RECORD(Vpa, 512, object);
    if (!vpa)
        return NULL;
    Arena *arena = vpa->record.arena;
    vpa->target = decode_target(arena, json_at(object, "spec.targetRef"), vpa->record.namespace);
    vpa->target_api_version = text_or(json_keep(arena, object, "spec.targetRef.apiVersion"), "apps/v1");
    vpa->mode = text_or(json_keep(arena, update, "updateMode"), "Recreate");
    vpa->min_replicas = json_int(update, "minReplicas", 2);
    vpa->quick_oom_seconds = json_int(update, "evictAfterOOMSeconds", QUICK_OOM_SECONDS);
    vpa->has_requirements = json_first(update, "evictionRequirements");
    vpa->conditions = read_conditions(arena, object);

    GPtrArray *policies = arena_list(arena), *advice = arena_list(arena);
    JSON_EACH (entry, object, "spec.resourcePolicy.containerPolicies") {
        VpaPolicy *policy = ARENA_NEW(arena, VpaPolicy, 1);
        policy->container = json_keep(arena, entry, "containerName");
        for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
            policy->controls[resource] =
                !text_is(json_text(entry, "mode"), "Off") &&
                (!json_has(entry, "controlledResources") ||
                 json_find(entry, "controlledResources", "", resource_name(resource)));
        g_ptr_array_add(policies, policy);
    }
    JSON_EACH (entry, object, "status.recommendation.containerRecommendations") {
        VpaAdvice *container = ARENA_NEW(arena, VpaAdvice, 1);
        container->container = text_or(json_keep(arena, entry, "containerName"), "?");
        read_amounts(container->lower, entry, "lowerBound");
        read_amounts(container->target, entry, "target");
        read_amounts(container->upper, entry, "upperBound");
        g_ptr_array_add(advice, container);
    }
    vpa->policies = policies;
    vpa->advice = advice;
    return vpa;
}

static PodRequests *read_pod_requests(Arena *arena, const cJSON *object)
{
    GPtrArray *containers = arena_list(arena);
    JSON_EACH (entry, object, "spec.containers") {
        ContainerRequests *container = ARENA_NEW(arena, ContainerRequests, 1);
        container->container = json_keep(arena, entry, "name");
        read_amounts(container->requests, entry, "resources.requests");
        const cJSON *status = json_find(object, "status.containerStatuses", "name", json_text(entry, "name"));
        const cJSON *ended = json_at(status, "lastState.terminated");
        container->oom_after = text_is(json_text(ended, "reason"), "OOMKilled")
                                   ? json_time(ended, "finishedAt") - json_time(ended, "startedAt")
                                   : NAN;
        g_ptr_array_add(containers, container);
    }
    PodRequests *pod = ARENA_NEW(arena, PodRequests, 1);
    *pod = (PodRequests){.name = text_or(json_keep(arena, object, "metadata.name"), "?"),
                         .started_at = json_time(object, "status.startTime"),
                         .containers = containers};
    return pod;
}

void decode_vpa_pods(void *record, const cJSON *list)
{
    VpaPods *pods = record;
    GPtrArray *live = arena_list(pods->follow_up.record.arena);
    JSON_EACH (object, list, "items")
        if (!json_has(object, "metadata.deletionTimestamp"))
            g_ptr_array_add(live, read_pod_requests(pods->follow_up.record.arena, object));
    pods->pods = live;
    pods->partial = !text_is_empty(json_text(list, "metadata.continue"));
}
