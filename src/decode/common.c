// Names, labels, selectors and references, as every kind of object has them.
#include "decode/common.h"

const Omission FIELD_OMISSIONS[] = {{.name = "managedFields", .depth = 2}, {.depth = 0}};

void *decode_record(size_t size, size_t extra, const cJSON *object)
{
    g_autoptr(Arena) scratch = arena_new(256);
    const char *name = json_keep(scratch, object, "metadata.name");
    return text_is_empty(name)
               ? NULL
               : record_new(size, extra, json_keep(scratch, object, "metadata.namespace"), name);
}

const char *decode_key(Arena *arena, const cJSON *object)
{
    const char *namespace = json_keep(arena, object, "metadata.namespace");
    const char *name = text_or(json_keep(arena, object, "metadata.name"), "");
    return text_is_empty(namespace) ? name
                                    : arena_own(arena, g_strconcat(namespace, "/", name, NULL), g_free);
}

const char *decode_label(const cJSON *object, const char *name)
{
    return json_member_text(json_at(object, "metadata.labels"), name);
}

const char *decode_annotation(const cJSON *object, const char *name)
{
    return json_member_text(json_at(object, "metadata.annotations"), name);
}

static void append_pairs(GString *out, const cJSON *map)
{
    JSON_EACH (pair, cJSON_IsObject(map) ? map : NULL, "") {
        g_string_append(g_string_append(out, out->len ? "," : ""), pair->string);
        g_string_append(g_string_append_c(out, '='), text_or(json_text(pair, ""), ""));
    }
}

const char *decode_pairs(Arena *arena, const cJSON *map)
{
    g_autoptr(GString) pairs = g_string_new(NULL);
    append_pairs(pairs, map);
    return pairs->len ? text_clean(arena, pairs->str, MESSAGE_LIMIT) : NULL;
}

const char *decode_selector(Arena *arena, const cJSON *selector)
{
    GString *out = arena_string(arena);
    append_pairs(out, json_at(selector, "matchLabels"));
    JSON_EACH (term, selector, "matchExpressions") {
        const char *relation = json_text(term, "operator");
        const GPtrArray *values = decode_texts(arena, term, "values");
        g_string_append_printf(out, "%s%s%s", out->len ? "," : "",
                               text_is(relation, "DoesNotExist") ? "!" : "",
                               text_or(json_text(term, "key"), ""));
        if (values->len)
            g_string_append_printf(out, " %s (%s)", text_is(relation, "In") ? "in" : "notin",
                                   text_join(arena, values, values->len));
    }
    return out->str;
}

const GPtrArray *decode_texts(Arena *arena, const cJSON *node, const char *path)
{
    GPtrArray *texts = arena_list(arena);
    JSON_EACH (element, node, path)
        if (cJSON_IsString(element))
            g_ptr_array_add(texts, (char *)json_keep(arena, element, ""));
    return texts;
}

char *decode_base64(Arena *arena, const char *text)
{
    char *bytes = arena_strdup(arena, text);
    gsize size = 0;
    if (bytes && strlen(bytes) > 1)
        g_base64_decode_inplace(bytes, &size);
    if (bytes)
        bytes[size] = '\0';
    return bytes;
}

ResourceRef decode_target(Arena *arena, const cJSON *reference, const char *namespace)
{
    const char *version = text_or(json_text(reference, "apiVersion"), "apps/v1");
    const char *slash = strchr(version, '/');
    return (ResourceRef){
        .group = slash ? text_keep_sized(arena, version, (size_t)(slash - version)) : "",
        .kind = text_or(json_keep(arena, reference, "kind"), "Deployment"),
        .namespace = text_or(namespace, ""),
        .name = text_or(json_keep(arena, reference, "name"), ""),
    };
}

ResourceRef decode_resource(Arena *arena, const cJSON *resource)
{
    return (ResourceRef){
        .group = text_or(json_keep(arena, resource, "group"), ""),
        .kind = text_or(json_keep(arena, resource, "kind"), ""),
        .namespace = text_or(json_keep(arena, resource, "namespace"), ""),
        .name = text_or(json_keep(arena, resource, "name"), ""),
    };
}

const char *decode_resource_title(Arena *arena, const cJSON *resource)
{
    const ResourceRef ref = decode_resource(arena, resource);
    return resource_title(arena, &ref);
}

void decode_prepend(Arena *arena, const ResourceRef **list, ResourceRef resource)
{
    ResourceRef *head = ARENA_NEW(arena, ResourceRef, 1);
    *head = resource;
    head->next = *list;
    *list = head;
}

const char *decode_blame(Arena *arena, const cJSON *resource, const char *message)
{
    g_autoptr(Arena) scratch = arena_new(256);
    return text_keep(arena, arena_printf(scratch, "%s%s%s", decode_resource_title(scratch, resource),
                                         text_is_empty(message) ? "" : ": ", text_or(message, "")));
}

double decode_edited_at(const cJSON *object)
{
    double time = json_time(object, "metadata.creationTimestamp");
    JSON_EACH (manager, object, "metadata.managedFields")
        time = fmax(time, json_time(manager, "time"));
    return time;
}
