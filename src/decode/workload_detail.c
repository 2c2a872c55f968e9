// Events, and the containers of any pod, for their pages.
#include "decode/common.h"
#include "decode/details.h"

Event *decode_event(Arena *arena, const cJSON *object)
{
    static const char *const TIMES[] = {"series.lastObservedTime", "lastTimestamp", "eventTime",
                                        "firstTimestamp", "metadata.creationTimestamp"};
    const cJSON *involved = json_at(object, "involvedObject");
    Event *event = ARENA_NEW(arena, Event, 1);
    *event = (Event){.object =
                         decode_target(arena, involved, text_or(json_keep(arena, involved, "namespace"), "")),
                     .uid = text_or(json_keep(arena, object, "metadata.name"), ""),
                     .type = json_keep(arena, object, "type"),
                     .reason = json_keep(arena, object, "reason"),
                     .message = error_keep(arena, json_text(object, "message")),
                     .at = NAN,
                     .count = json_int(object, "series.count", json_int(object, "count", 1))};
    for (size_t i = 0; i < G_N_ELEMENTS(TIMES) && isnan(event->at); i++)
        event->at = json_time(object, TIMES[i]);
    return event;
}

// "app: CrashLoopBackOff, 5 restarts, last ended with 1 (Error)"; NULL for one that has not failed.
static const char *describe_failure(Arena *arena, const cJSON *status)
{
    const cJSON *now = json_at(status, "state.terminated"),
                *end = now ? now : json_at(status, "lastState.terminated");
    const char *waits = json_text(status, "state.waiting.reason");
    const int restarts = json_int(status, "restartCount", 0);
    const bool starting = !waits || text_is(waits, "PodInitializing") || text_is(waits, "ContainerCreating");
    if (starting && !restarts && !json_int(now, "exitCode", 0))
        return NULL;
    GString *text = arena_string(arena);
    g_string_printf(text, "%s: %s%s%s", text_or(json_text(status, "name"), "?"), text_or(waits, ""),
                    waits ? ", " : "", text_count(arena, restarts, "restart"));
    if (end)
        g_string_append_printf(text, ", last ended with %d (%s)", json_int(end, "exitCode", 0),
                               text_or(json_text(end, "reason"), "no reason"));
    return text_keep(arena, text->str);
}

const PodContainers *decode_pod_containers(Arena *arena, const cJSON *pod)
{
    static const char *const LISTS[][2] = {{"spec.containers", "status.containerStatuses"},
                                           {"spec.initContainers", "status.initContainerStatuses"}};
    PodContainers *result = ARENA_NEW(arena, PodContainers, 1);
    GPtrArray *containers = arena_list(arena);
    const char *preferred = decode_annotation(pod, "kubectl.kubernetes.io/default-container");
    int worst = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(LISTS); i++) {
        JSON_EACH (spec, pod, LISTS[i][0]) {
            const char *name = text_or(json_keep(arena, spec, "name"), "");
            const cJSON *status = json_find(pod, LISTS[i][1], "name", name);
            const int restarts = json_int(status, "restartCount", 0);
            const char *failure = describe_failure(arena, status);
            ContainerRun *container = ARENA_NEW(arena, ContainerRun, 1);
            *container = (ContainerRun){
                .name = name,
                .run = arena_printf(arena, "%s %d", text_or(json_text(pod, "metadata.uid"), ""), restarts),
                .running = json_has(status, "state.running"),
                .restarted = json_has(status, "lastState.terminated")};
            g_ptr_array_add(containers, container);
            result->any_restarted |= container->restarted;
            const int weight = failure && !json_is_true(status, "ready") ? 2 : text_is(name, preferred);
            if (weight > worst) {
                worst = weight;
                result->usual = name;
            }
            result->condition =
                failure && (result->usual == name || !result->condition) ? failure : result->condition;
        }
    }
    result->containers = containers;
    return result;
}
