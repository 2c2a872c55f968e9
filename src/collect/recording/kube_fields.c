// What is stored of an installation's Kubernetes objects, and of autoscalers.
#include "collect/recording/fields.h"
#include "collect/recording/screening.h"
#include "model/scalers.h"

// clang-format off
SHAPE(REFERENCE_SHAPE, Reference,
    UP_TO(1, Reference, origin, FROM_METADATA),
    VALUE(2, Reference, object),
    VALUE(3, Reference, key),
    VALUE(4, Reference, optional));

SHAPE(VARIABLE_SHAPE, Variable,
    NAME(1, Variable, name),
    VALUE(2, Variable, value),
    STRUCT(3, Variable, from, REFERENCE_SHAPE));

SHAPE(MOUNT_SHAPE, Mount,
    NAME(1, Mount, path),
    STRUCT(2, Mount, from, REFERENCE_SHAPE));

SHAPE(PORT_SHAPE, Port,
    VALUE(1, Port, name),
    VALUE(2, Port, number),
    VALUE(3, Port, target),
    VALUE(4, Port, target_name));

SHAPE(CONTAINER_SHAPE, Container,
    REQUIRED(1, Container, name),
    VALUE(2, Container, version),
    TEXTS(3, Container, words),
    UP_TO(4, Container, command_size, INT_MAX),
    VALUE(5, Container, index),
    LIST(6, Container, env, VARIABLE_SHAPE),
    LIST(7, Container, env_from, VARIABLE_SHAPE),
    LIST(8, Container, mounts, MOUNT_SHAPE),
    VALUE(9, Container, memory_limit),
    VALUE(10, Container, cpu_limit));

SHAPE(POD_SHAPE, Pod,
    RECORD,
    UP_TO(2, Pod, component, COMPONENT_SET_CONTROLLER),
    VALUE(3, Pod, uid),
    VALUE(4, Pod, ip),
    MASKED(5, Pod, labels, mask_labels),
    CODED(6, Pod, container, &CONTAINER_CODEC, .shape = &CONTAINER_SHAPE),
    LIST(7, Pod, ports, PORT_SHAPE),
    VALUE(8, Pod, ready),
    VALUE(9, Pod, terminating),
    VALUE(10, Pod, restarts),
    VALUE(11, Pod, created_at),
    VALUE(12, Pod, started_at),
    VALUE(13, Pod, ready_changed_at),
    VALUE(14, Pod, oom_killed_at),
    VALUE(15, Pod, deleted_at),
    VALUE(16, Pod, waiting),
    VALUE(17, Pod, unschedulable),
    VALUE(18, Pod, unschedulable_since),
    VALUE(19, Pod, last_end),
    VALUE(20, Pod, last_ended_at));

SHAPE(WORKLOAD_SHAPE, Workload,
    RECORD,
    UP_TO(2, Workload, component, COMPONENT_SET_CONTROLLER),
    REQUIRED(3, Workload, kind),
    MASKED(4, Workload, pod_labels, mask_labels),
    CODED(5, Workload, container, &CONTAINER_CODEC, .shape = &CONTAINER_SHAPE),
    VALUE(6, Workload, operator_instance),
    UP_TO(7, Workload, replicas, INT_MAX),
    VALUE(8, Workload, ready),
    VALUE(9, Workload, rolling),
    VALUE(10, Workload, rolling_since),
    VALUE(11, Workload, restarts_by_hand),
    VALUE(12, Workload, previous_replicas),
    VALUE(13, Workload, scaled_at));

SHAPE(SERVICE_SHAPE, Service,
    RECORD,
    MASKED(2, Service, selector, mask_labels),
    VALUE(3, Service, cluster_ip),
    VALUE(4, Service, external_name),
    LIST(5, Service, ports, PORT_SHAPE));

SHAPE(KEY_EDIT_SHAPE, KeyEdit,
    VALUE(1, KeyEdit, at),
    TEXTS(2, KeyEdit, keys));

SHAPE(KEY_VALUES_SHAPE, KeyValues,
    RECORD,
    CODED(2, KeyValues, data, &MAP_CODEC, .exact = true),
    VALUE(3, KeyValues, edited_at),
    VALUE(4, KeyValues, unreadable),
    VALUE(5, KeyValues, part_of_argocd),
    LIST(6, KeyValues, edits, KEY_EDIT_SHAPE),
    VALUE(7, KeyValues, bad_key),
    VALUE(8, KeyValues, flaw),
    LIST(9, KeyValues, ignored_app_fields, IGNORED_FIELD_SHAPE),
    CHAIN(10, KeyValues, replica_ignores));

SHAPE(POD_EVENT_SHAPE, PodEvent,
    RECORD,
    VALUE(2, PodEvent, pod),
    VALUE(3, PodEvent, message));

SHAPE(CONDITION_SHAPE, Condition,
    NAME(1, Condition, type),
    VALUE(2, Condition, reason),
    VALUE(3, Condition, message),
    VALUE(4, Condition, holds),
    VALUE(5, Condition, since));

SHAPE(HPA_METRIC_SHAPE, HpaMetric,
    REQUIRED(1, HpaMetric, type),
    VALUE(2, HpaMetric, name),
    VALUE(3, HpaMetric, container),
    VALUE(4, HpaMetric, is_resource),
    UP_TO(5, HpaMetric, target_type, TARGET_VALUE_PER_POD),
    VALUE(6, HpaMetric, target),
    VALUE(7, HpaMetric, current));

SHAPE(HPA_POLICY_SHAPE, HpaPolicy,
    VALUE(1, HpaPolicy, percent),
    VALUE(2, HpaPolicy, value),
    VALUE(3, HpaPolicy, period));

SHAPE(HPA_RULES_SHAPE, HpaRules,
    LIST(1, HpaRules, policies, HPA_POLICY_SHAPE),
    UP_TO(2, HpaRules, select, SELECT_DISABLED),
    VALUE(3, HpaRules, window),
    VALUE(4, HpaRules, tolerance));

SHAPE(HPA_SHAPE, Hpa,
    RECORD,
    STRUCT(2, Hpa, target, RESOURCE_SHAPE),
    VALUE(3, Hpa, scaled_object),
    VALUE(4, Hpa, min),
    VALUE(5, Hpa, max),
    VALUE(6, Hpa, current),
    VALUE(7, Hpa, counted),
    VALUE(8, Hpa, desired),
    LIST(9, Hpa, metrics, HPA_METRIC_SHAPE),
    LIST(10, Hpa, conditions, CONDITION_SHAPE),
    VALUE(11, Hpa, has_behavior),
    STRUCT(12, Hpa, up, HPA_RULES_SHAPE),
    STRUCT(13, Hpa, down, HPA_RULES_SHAPE),
    VALUE(14, Hpa, scaled_at),
    VALUE(15, Hpa, replicas),
    VALUE(16, Hpa, pressure));

SHAPE(VPA_POLICY_SHAPE, VpaPolicy,
    VALUE(1, VpaPolicy, container),
    VALUES(2, VpaPolicy, controls));

SHAPE(VPA_ADVICE_SHAPE, VpaAdvice,
    NAME(1, VpaAdvice, container),
    VALUES(2, VpaAdvice, lower),
    VALUES(3, VpaAdvice, target),
    VALUES(4, VpaAdvice, upper));

SHAPE(VPA_SHAPE, Vpa,
    RECORD,
    STRUCT(2, Vpa, target, RESOURCE_SHAPE),
    VALUE(3, Vpa, target_api_version),
    REQUIRED(4, Vpa, mode),
    VALUE(5, Vpa, min_replicas),
    VALUE(6, Vpa, quick_oom_seconds),
    VALUE(7, Vpa, has_requirements),
    LIST(8, Vpa, policies, VPA_POLICY_SHAPE),
    LIST(9, Vpa, advice, VPA_ADVICE_SHAPE),
    LIST(10, Vpa, conditions, CONDITION_SHAPE));

SHAPE(CONTAINER_REQUESTS_SHAPE, ContainerRequests,
    VALUE(1, ContainerRequests, container),
    VALUES(2, ContainerRequests, requests),
    VALUE(3, ContainerRequests, oom_after));

SHAPE(POD_REQUESTS_SHAPE, PodRequests,
    NAME(1, PodRequests, name),
    VALUE(2, PodRequests, started_at),
    LIST(3, PodRequests, containers, CONTAINER_REQUESTS_SHAPE));

SHAPE(VPA_PODS_SHAPE, VpaPods,
    FOLLOW_UP,
    CODED(3, VpaPods, pods, &OPTIONAL_LIST_CODEC, .shape = &POD_REQUESTS_SHAPE),
    VALUE(4, VpaPods, partial));

SHAPE(NODE_GROUP_SHAPE, NodeGroup,
    CODED(1, NodeGroup, name, &TEXT_CODEC, .identifies = true),
    VALUE(2, NodeGroup, manager),
    VALUE(3, NodeGroup, health),
    VALUE(4, NodeGroup, scale_up),
    VALUE(5, NodeGroup, scale_down),
    VALUE(6, NodeGroup, note),
    VALUE(7, NodeGroup, ready),
    VALUE(8, NodeGroup, target),
    VALUE(9, NodeGroup, min),
    VALUE(10, NodeGroup, max),
    VALUE(11, NodeGroup, candidates),
    VALUE(12, NodeGroup, at_limit),
    VALUE(13, NodeGroup, cramped));

SHAPE(NODE_SCALER_SHAPE, NodeScaler,
    RECORD,
    VALUE(2, NodeScaler, status),
    VALUE(3, NodeScaler, readable),
    VALUE(4, NodeScaler, written_at),
    STRUCT(5, NodeScaler, cluster, NODE_GROUP_SHAPE),
    LIST(6, NodeScaler, groups, NODE_GROUP_SHAPE));

SHAPE(NODE_POOL_SHAPE, NodePool,
    RECORD,
    STRUCT(2, NodePool, group, NODE_GROUP_SHAPE));
// clang-format on
