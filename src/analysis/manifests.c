#include "analysis/manifests.h"

#include "model/argo.h"
#include "util/text.h"
#include "util/yaml_write.h"

// Argo CD's own masks differ in length where the values differ, so those are kept.
static void hide(cJSON *value)
{
    static char mask[] = "++++++++";
    const char *text = cJSON_GetStringValue(value);
    if (!value || (text && !text[strspn(text, "+")]))
        return;
    value->type = cJSON_String;
    value->valuestring = mask;
    value->child = NULL;
}

static void hide_members(cJSON *map)
{
    if (!cJSON_IsObject(map))
        hide(map);
    for (cJSON *value = json_first(map, ""); value; value = value->next)
        hide(value);
}

bool manifest_mask(Arena *arena, cJSON *object)
{
    if (!object)
        return false;
    if (cJSON_IsString(object)) {
        const char *redacted = text_redact(arena, object->valuestring);
        const bool changed = !text_is(redacted, object->valuestring);
        object->valuestring = (char *)redacted;
        return changed;
    }
    // Lists, templates and operators' resources may hold a Secret inside.
    bool masked =
        text_is(json_member_text(object, "kind"), "Secret") &&
        (json_has(object, "metadata") || json_has(object, "data") || json_has(object, "stringData"));
    if (masked) {
        hide_members(json_member(object, "data"));
        hide_members(json_member(object, "stringData"));
    }
    for (cJSON *child = object->child; child; child = child->next)
        masked |= manifest_mask(arena, child);
    cJSON *applied = json_member(json_at(object, "metadata.annotations"), LAST_APPLIED);
    if (applied && (masked || text_has(applied->valuestring, "\"Secret\""))) {
        hide(applied);
        return true;
    }
    return masked;
}

bool manifest_is_hook(const cJSON *object)
{
    const cJSON *annotations = json_at(object, "metadata.annotations");
    const char *helm_hook = json_member_text(annotations, "helm.sh/hook");
    return json_member(annotations, "argocd.argoproj.io/hook") ||
           (helm_hook && !text_is(helm_hook, "crd-install"));
}

const char *manifest_title(Arena *arena, const cJSON *object)
{
    const char *namespace = text_or(json_keep(arena, object, "metadata.namespace"), "");
    const char *name = json_keep(
        arena, object, json_has(object, "metadata.name") ? "metadata.name" : "metadata.generateName");
    return resource_title(arena, &(ResourceRef){.kind = text_or(json_keep(arena, object, "kind"), "?"),
                                                .namespace = namespace,
                                                .name = text_or(name, "?")});
}

const char *manifest_yaml(Arena *arena, const cJSON *object)
{
    GString *yaml = arena_string(arena);
    if (object)
        yaml_write(yaml, object);
    return yaml->str;
}
