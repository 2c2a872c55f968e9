// Services, ConfigMaps, Secrets and Events.
#include "decode/argocd_cm.h"
#include "decode/common.h"
#include "decode/details.h"
#include "decode/ignore_rules.h"
#include "model/timeline.h"

void *decode_service(const Decoding *decoding)
{
    const cJSON *spec = json_at(decoding->object, "spec");
    Service *service = DECODE_RECORD(Service, 256, decoding->object);
    if (!service)
        return NULL;
    Arena *arena = service->record.arena;
    GPtrArray *ports = arena_list(arena);
    JSON_EACH (entry, spec, "ports") {
        Port *port = ARENA_NEW(arena, Port, 1);
        port->name = json_keep(arena, entry, "name");
        port->number = json_int(entry, "port", 0);
        port->target_name = json_keep(arena, entry, "targetPort");
        port->target = port->target_name ? NONE : json_int(entry, "targetPort", port->number);
        g_ptr_array_add(ports, port);
    }
    service->ports = ports;
    service->selector = decode_pairs(arena, json_at(spec, "selector"));
    service->cluster_ip = json_keep(arena, spec, "clusterIP");
    service->external_name = json_keep(arena, spec, "externalName");
    return service;
}

static void read_key_values(KeyValues *values, const cJSON *object,
                            char *(*decode_value)(Arena *, const char *))
{
    Arena *arena = values->record.arena;
    values->data = arena_map(arena);
    JSON_EACH (entry, object, "data")
        if (entry->string && cJSON_IsString(entry))
            g_hash_table_insert(values->data, arena_strdup(arena, entry->string),
                                decode_value(arena, entry->valuestring));
    values->edited_at = decode_edited_at(object);
}

static const GPtrArray *read_edits(Arena *arena, const cJSON *object)
{
    GPtrArray *edits = arena_list(arena);
    JSON_EACH (manager, object, "metadata.managedFields") {
        GPtrArray *keys = arena_list(arena);
        JSON_EACH (field, manager, "fieldsV1.f:data")
            if (field->string && g_str_has_prefix(field->string, "f:"))
                g_ptr_array_add(keys, (char *)text_keep(arena, field->string + strlen("f:")));
        KeyEdit *edit = ARENA_NEW(arena, KeyEdit, 1);
        *edit = (KeyEdit){.at = json_time(manager, "time"), .keys = keys};
        g_ptr_array_add(edits, edit);
    }
    return edits;
}

void *decode_configmap(const Decoding *decoding)
{
    KeyValues *values = DECODE_RECORD(KeyValues, 256, decoding->object);
    if (!values)
        return NULL;
    read_key_values(values, decoding->object, arena_strdup);
    values->edits = read_edits(values->record.arena, decoding->object);
    values->part_of_argocd = text_is(decode_label(decoding->object, "app.kubernetes.io/part-of"), "argocd");
    if (text_is(values->record.name, "argocd-cm")) {
        const cJSON *data = json_at(decoding->object, "data");
        values->replica_ignores = decode_replica_ignores(values->record.arena, data);
        values->ignored_app_fields = decode_ignored_app_fields(values->record.arena, data);
        decode_config_flaw(values, data);
    }
    return values;
}

void decode_secret(KeyValues *values, const cJSON *object)
{
    read_key_values(values, object, decode_base64);
}

void *decode_pod_event(const Decoding *decoding)
{
    PodEvent *event = DECODE_RECORD(PodEvent, 256, decoding->object);
    if (event) {
        event->pod = json_keep(event->record.arena, decoding->object, "involvedObject.name");
        event->message = json_keep(event->record.arena, decoding->object, "message");
    }
    return event;
}

// What happens while we watch is seen in the objects themselves.
void *decode_past_event(const Decoding *decoding)
{
    static const char *const KINDS[] = {
        "Application", "Pod", "StatefulSet", "Deployment", "HorizontalPodAutoscaler", NULL};
    g_autoptr(Arena) scratch = arena_new(KIB);
    const Event *event = decode_event(scratch, decoding->object);
    if (!(decoding->first_list || decoding->previous) ||
        !g_strv_contains(KINDS, text_or(event->object.kind, "")))
        return NULL;
    PastEvent *past = DECODE_RECORD(PastEvent, 256, decoding->object);
    if (past) {
        Arena *arena = past->record.arena;
        past->kind = arena_strdup(arena, event->object.kind);
        past->object = arena_strdup(arena, text_or(event->object.name, "?"));
        past->reason = arena_strdup(arena, text_or(event->reason, ""));
        past->message = arena_strdup(arena, text_or(event->message, ""));
        past->at = fmin(event->at, json_time(decoding->object, "firstTimestamp"));
        past->warning = text_is(event->type, "Warning");
    }
    return past;
}
