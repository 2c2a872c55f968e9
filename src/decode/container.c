// The main container of a pod, with the references that its settings come by.
#include "decode/container.h"

#include "decode/common.h"

// Helm and the Operator put their own name first, so only the end of a name tells.
static const struct {
    const char *suffix;
    Component component;
} COMPONENTS[] = {
    {.suffix = "application-controller", .component = COMPONENT_CONTROLLER},
    {.suffix = "applicationset-controller", .component = COMPONENT_SET_CONTROLLER},
    {.suffix = "repo-server", .component = COMPONENT_REPO_SERVER},
    {.suffix = "redis", .component = COMPONENT_REDIS},
    {.suffix = "redis-ha", .component = COMPONENT_REDIS},
    {.suffix = "argocd-server", .component = COMPONENT_SERVER},
    {.suffix = "gitops-server", .component = COMPONENT_SERVER},
};

Component component_named(const char *name)
{
    for (size_t i = 0; name && i < G_N_ELEMENTS(COMPONENTS); i++)
        if (g_str_has_suffix(name, COMPONENTS[i].suffix))
            return COMPONENTS[i].component;
    return COMPONENT_OTHER;
}

// A service mesh may put its sidecar first.
static const cJSON *main_container(const cJSON *spec, int *index)
{
    *index = 0;
    JSON_EACH (container, spec, "containers") {
        if (component_named(json_text(container, "name")))
            return container;
        ++*index;
    }
    *index = 0;
    return json_first(spec, "containers");
}

static const char *exact(Arena *arena, const cJSON *node, const char *path)
{
    return arena_strdup(arena, json_text(node, path));
}

static Reference read_reference(Arena *arena, const cJSON *secret, const cJSON *configmap)
{
    const cJSON *source = secret ? secret : configmap;
    return (Reference){
        .origin = secret      ? FROM_SECRET
                  : configmap ? FROM_CONFIGMAP
                              : FROM_SPEC,
        .object = json_keep(arena, source, json_has(source, "secretName") ? "secretName" : "name"),
        .key = json_keep(arena, source, "key"),
        .optional = json_is_true(source, "optional"),
    };
}

// The downward API, with a path such as metadata.annotations['name'].
static void read_field(Arena *arena, Variable *variable, const char *path, const cJSON *pod)
{
    g_auto(GStrv) parts = g_strsplit(text_or(path, ""), "'", -1);
    // A pod's index is the shard that it would take anyway, and no setting that all pods share.
    if (g_strv_length(parts) != 3 || text_is(parts[1], "apps.kubernetes.io/pod-index"))
        return;
    const char *map = text_is(parts[0], "metadata.labels[") ? "labels" : "annotations";
    variable->from = (Reference){.origin = FROM_METADATA, .object = map, .key = text_keep(arena, parts[1])};
    variable->value =
        arena_strdup(arena, json_member_text(json_member(json_at(pod, "metadata"), map), parts[1]));
}

static const GPtrArray *read_variables(Arena *arena, const cJSON *container, const char *list,
                                       const cJSON *pod)
{
    const bool whole_objects = text_is(list, "envFrom");
    GPtrArray *variables = arena_list(arena);
    JSON_EACH (entry, container, list) {
        const cJSON *secret = json_at(entry, whole_objects ? "secretRef" : "valueFrom.secretKeyRef");
        const cJSON *configmap = json_at(entry, whole_objects ? "configMapRef" : "valueFrom.configMapKeyRef");
        Variable *variable = ARENA_NEW(arena, Variable, 1);
        *variable = (Variable){
            .name = text_or(exact(arena, entry, whole_objects ? "prefix" : "name"), ""),
            .value = exact(arena, entry, "value"),
            .from = read_reference(arena, secret, configmap),
        };
        read_field(arena, variable, json_text(entry, "valueFrom.fieldRef.fieldPath"), pod);
        g_ptr_array_add(variables, variable);
    }
    return variables;
}

static void add_mount(Arena *arena, GPtrArray *mounts, Mount mount)
{
    Mount *copy = ARENA_NEW(arena, Mount, 1);
    *copy = mount;
    g_ptr_array_add(mounts, copy);
}

static const GPtrArray *read_mounts(Arena *arena, const cJSON *container, const cJSON *spec)
{
    GPtrArray *mounts = arena_list(arena);
    JSON_EACH (entry, container, "volumeMounts") {
        const cJSON *volume = json_find(spec, "volumes", "name", json_text(entry, "name"));
        const cJSON *secret = json_at(volume, "secret"),
                    *source = secret ? secret : json_at(volume, "configMap");
        Mount mount = {.path = exact(arena, entry, "mountPath"),
                       .from = read_reference(arena, secret, source)};
        mount.from.key = exact(arena, entry, "subPath");
        if (!mount.from.object || !mount.path)
            continue;
        if (mount.from.key || !json_first(source, "items"))
            add_mount(arena, mounts, mount);
        JSON_EACH (item, mount.from.key ? NULL : source, "items") {
            Mount file = mount;
            file.path = arena_printf(arena, "%s/%s", mount.path, text_or(json_text(item, "path"), ""));
            file.from.key = exact(arena, item, "key");
            add_mount(arena, mounts, file);
        }
    }
    return mounts;
}

// "v3.4.3" from registry:5000/argocd:v3.4.3@sha256:...
static const char *image_version(Arena *arena, const char *image)
{
    const char *slash = strrchr(image, '/'), *name = slash ? slash : image;
    const char *tag = name + strcspn(name, ":@");
    return *tag == ':' ? text_keep_sized(arena, tag + 1, strcspn(tag + 1, "@")) : NULL;
}

Container decode_container(Arena *arena, const cJSON *pod)
{
    const cJSON *spec = json_at(pod, "spec");
    Container result = {};
    const cJSON *container = main_container(spec, &result.index);
    GPtrArray *words = arena_list(arena);
    JSON_EACH (word, container, "command")
        g_ptr_array_add(words, (char *)text_or(exact(arena, word, ""), ""));
    result.command_size = words->len;
    JSON_EACH (word, container, "args")
        g_ptr_array_add(words, (char *)text_or(exact(arena, word, ""), ""));
    result.words = words;
    result.name = text_or(json_keep(arena, container, "name"), "");
    result.version = image_version(arena, text_or(json_text(container, "image"), ""));
    result.env = read_variables(arena, container, "env", pod);
    result.env_from = read_variables(arena, container, "envFrom", pod);
    result.mounts = read_mounts(arena, container, spec);
    result.memory_limit = json_quantity_milli(container, "resources.limits.memory") / 1000;
    result.cpu_limit = json_quantity_milli(container, "resources.limits.cpu") / 1000;
    return result;
}
