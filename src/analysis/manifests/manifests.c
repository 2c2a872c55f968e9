#include "analysis/manifests/manifests.h"

#include "model/argo.h"
#include "util/text.h"
#include "util/yaml_write.h"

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
    const char *version = text_or(json_text(object, "apiVersion"), ""), *slash = strchr(version, '/');
    const char *group = slash ? text_keep_sized(arena, version, (size_t)(slash - version)) : "";
    return resource_title(arena, &(ResourceRef){.group = group,
                                                .kind = text_or(json_keep(arena, object, "kind"), "?"),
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
