// Pods and the workloads that own them.
#include "decode/common.h"
#include "decode/container.h"

static Component find_component(const cJSON *object)
{
    const char *component = decode_label(object, "app.kubernetes.io/component");
    const char *names[] = {decode_label(object, "app.kubernetes.io/name"), component,
                           decode_label(object, "app")};
    if (text_is(component, "haproxy") || text_has(names[0], "haproxy"))
        return COMPONENT_OTHER;
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++)
        if (component_named(names[n]))
            return component_named(names[n]);
    // The Operator shortens the labels of an instance with a long name, but never a container's name.
    JSON_EACH (container, object, "spec.containers") {
        const char *name = text_or(json_text(container, "name"), "");
        if (g_str_has_prefix(name, "argocd-") && component_named(name))
            return component_named(name);
    }
    return COMPONENT_OTHER;
}

static const GPtrArray *read_ports(Arena *arena, const cJSON *spec)
{
    GPtrArray *ports = arena_list(arena);
    JSON_EACH (container, spec, "containers") {
        JSON_EACH (entry, container, "ports") {
            Port *port = ARENA_NEW(arena, Port, 1);
            *port = (Port){.name = json_keep(arena, entry, "name"),
                           .number = json_int(entry, "containerPort", 0)};
            g_ptr_array_add(ports, port);
        }
    }
    return ports;
}

static void read_scheduling(Pod *pod, const cJSON *object)
{
    const cJSON *scheduled = json_find(object, "status.conditions", "type", "PodScheduled");
    pod->terminating = json_has(object, "metadata.deletionTimestamp");
    if (pod->terminating || !text_is(json_text(scheduled, "reason"), "Unschedulable"))
        return;
    pod->unschedulable = text_or(json_keep(pod->record.arena, scheduled, "message"), "Unschedulable");
    pod->unschedulable_since = json_time(scheduled, "lastTransitionTime");
}

void *decode_pod(const Decoding *decoding)
{
    const cJSON *object = decoding->object;
    const char *phase = json_text(object, "status.phase");
    Pod *pod =
        text_is(phase, "Failed") || text_is(phase, "Succeeded") ? NULL : DECODE_RECORD(Pod, KIB, object);
    if (!pod)
        return NULL;
    Arena *arena = pod->record.arena;
    pod->component = find_component(object);
    pod->uid = json_keep(arena, object, "metadata.uid");
    pod->ip = json_keep(arena, object, "status.podIP");
    pod->labels = decode_pairs(arena, json_at(object, "metadata.labels"));
    pod->created_at = json_time(object, "metadata.creationTimestamp");
    pod->deleted_at = json_time(object, "metadata.deletionTimestamp");
    pod->container = decode_container(arena, pod->component ? object : NULL);
    pod->ports = read_ports(arena, json_at(object, "spec"));

    const cJSON *ready = json_find(object, "status.conditions", "type", "Ready");
    const cJSON *status = json_find(object, "status.containerStatuses", "name", pod->container.name);
    const cJSON *ended =
        json_at(status, json_has(status, "state.terminated") ? "state.terminated" : "lastState.terminated");
    pod->ready = text_is(json_text(ready, "status"), "True");
    pod->ready_changed_at = ready ? json_time(ready, "lastTransitionTime") : pod->created_at;
    pod->restarts = json_int(status, "restartCount", 0);
    pod->started_at = json_time(status, "state.running.startedAt");
    pod->waiting = json_keep(arena, status, "state.waiting.reason");
    pod->oom_killed_at =
        text_is(json_text(ended, "reason"), "OOMKilled") ? json_time(ended, "finishedAt") : NAN;
    pod->last_ended_at = json_time(ended, "finishedAt");
    pod->last_end =
        ended ? arena_printf(arena, "%s, exit code %d", text_or(json_keep(arena, ended, "reason"), "ended"),
                             json_int(ended, "exitCode", 0))
              : NULL;
    read_scheduling(pod, object);
    return pod;
}

void *decode_pending_pod(const Decoding *decoding)
{
    Pod *pod = DECODE_RECORD(Pod, 192, decoding->object);
    if (pod)
        read_scheduling(pod, decoding->object);
    if (pod && pod->unschedulable)
        return pod;
    record_free(pod);
    return NULL;
}

static void *decode_workload(const Decoding *decoding, const char *kind)
{
    const cJSON *object = decoding->object, *template = json_at(object, "spec.template");
    const Component component = find_component(template) ? find_component(template) : find_component(object);
    Workload *workload = component ? DECODE_RECORD(Workload, KIB, object) : NULL;
    if (!workload)
        return NULL;
    Arena *arena = workload->record.arena;
    workload->component = component;
    workload->kind = kind;
    workload->container = decode_container(arena, template);
    workload->pod_labels = decode_pairs(arena, json_at(template, "metadata.labels"));
    workload->operator_instance =
        json_keep(arena, json_find(object, "metadata.ownerReferences", "kind", "ArgoCD"), "name");
    workload->replicas = MAX(0, json_int(object, "spec.replicas", 1));
    workload->ready = json_int(object, "status.readyReplicas", 0);
    workload->restarts_by_hand = text_is(json_text(object, "spec.updateStrategy.type"), "OnDelete");

    const int pods = json_int(object, "status.replicas", 0);
    workload->rolling =
        json_int(object, "status.observedGeneration", 0) < json_int(object, "metadata.generation", 0) ||
        pods != workload->replicas ||
        (json_int(object, "status.updatedReplicas", 0) < pods && !workload->restarts_by_hand);

    const Workload *old = decoding->previous;
    const bool scaled = old && old->replicas != workload->replicas;
    workload->previous_replicas = scaled ? old->replicas : old ? old->previous_replicas : NONE;
    workload->rolling_since = !old ? NAN : old->rolling ? old->rolling_since : decoding->now;
    workload->scaled_at = scaled ? decoding->now : old ? old->scaled_at : NAN;
    return workload;
}

void *decode_statefulset(const Decoding *decoding)
{
    return decode_workload(decoding, "StatefulSet");
}

void *decode_deployment(const Decoding *decoding)
{
    return decode_workload(decoding, "Deployment");
}
