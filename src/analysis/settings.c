#include "analysis/settings.h"

#include "util/text.h"
#include "util/units.h"

static const char *read_key(const Lookup *lookup, Origin origin, const char *object, const char *key,
                            Setting *setting)
{
    const Kind kind = origin == FROM_SECRET ? KIND_SECRET : KIND_CONFIGMAP;
    const KeyValues *values = model_get_named(lookup->model, kind, object);
    if (origin == FROM_CONFIGMAP)
        setting->edited_at = fmax(setting->edited_at, values                           ? values->edited_at
                                                      : model_has(lookup->model, kind) ? NAN
                                                                                       : INFINITY);
    else if (!values && object && lookup->wanted_secrets)
        g_ptr_array_add(lookup->wanted_secrets, (char *)object);
    return key_value(values, key);
}

// Of repeated names the last wins, and an optional key that is missing sets nothing.
static const char *read_variable(const Lookup *lookup, const char *name, Setting *setting)
{
    const Container *container = lookup->container;
    const char *value = NULL;
    for (guint i = container->env->len; !value && i-- > 0;) {
        const Variable *entry = container->env->pdata[i];
        if (text_is(entry->name, name))
            value = entry->origin == FROM_SPEC
                        ? text_or(entry->value, "")
                        : read_key(lookup, entry->origin, entry->object, entry->key, setting);
    }
    for (guint i = container->env_from->len; !value && i-- > 0;) {
        const Variable *entry = container->env_from->pdata[i];
        if (g_str_has_prefix(name, entry->name))
            value = read_key(lookup, entry->origin, entry->object, name + strlen(entry->name), setting);
    }
    return value;
}

// Kubernetes replaces $(NAME) in arguments and in values.
static const char *expand(const Lookup *lookup, const char *text, Setting *setting)
{
    if (!text_has(text, "$("))
        return text;
    GString *out = arena_string(lookup->arena);
    for (const char *open, *close;
         out->len < TEXT_LIMIT && (open = strstr(text, "$(")) && (close = strchr(open, ')'));) {
        const char *value = read_variable(
            lookup, arena_strndup(lookup->arena, open + 2, (size_t)(close - open - 2)), setting);
        g_string_append_len(out, text, (value ? open : close + 1) - text);
        g_string_append(out, value ? value : "");
        text = close + 1;
    }
    return g_string_append(out, text)->str;
}

// The value if word `*index` is the flag, as "--x=v" or "--x v"; `*index` then names the word that holds it.
static const char *flag_value(const GPtrArray *words, guint *index, const char *flag)
{
    const char *word = words->pdata[*index];
    if (!flag || !g_str_has_prefix(word, flag))
        return NULL;
    const char *rest = word + strlen(flag);
    if (*rest)
        return *rest == '=' ? rest + 1 : NULL;
    const bool has_value = *index + 1 < words->len && !g_str_has_prefix(words->pdata[*index + 1], "--");
    return has_value ? words->pdata[++*index] : "true";
}

Setting setting_find(const Lookup *lookup, const char *flag, const char *variable)
{
    Setting setting = {NULL, NONE, NAN};
    if (!lookup->container)
        return setting;
    for (guint i = 0; i < lookup->container->words->len; i++) {
        const char *value = flag_value(lookup->container->words, &i, flag);
        if (value)
            setting = (Setting){value, (int)i, NAN};
    }
    const char *value =
        setting.value || !variable ? setting.value : read_variable(lookup, variable, &setting);
    setting.value = text_or(expand(lookup, value, &setting), NULL);
    return setting;
}

bool setting_is_on(const Lookup *lookup, const char *flag, const char *variable)
{
    return text_is_true(setting_find(lookup, flag, variable).value);
}

const GPtrArray *setting_all(const Lookup *lookup, const char *flag)
{
    GPtrArray *values = arena_list(lookup->arena);
    for (guint i = 0; lookup->container && i < lookup->container->words->len; i++) {
        const char *value = flag_value(lookup->container->words, &i, flag);
        if (value)
            g_ptr_array_add(values, (char *)expand(lookup, value, &(Setting){0}));
    }
    return values;
}

const char *setting_file(const Lookup *lookup, const char *path)
{
    if (!path || !lookup->container)
        return NULL;
    g_autofree char *file = g_canonicalize_filename(path, "/");
    g_autofree char *folder = g_path_get_dirname(file);
    EACH (const Mount, mount, lookup->container->mounts) {
        g_autofree char *mounted = g_canonicalize_filename(mount->path, "/");
        if (text_is(mounted, mount->key ? file : folder))
            return read_key(lookup, mount->origin, mount->object, text_or(mount->key, strrchr(file, '/') + 1),
                            &(Setting){0});
    }
    return NULL;
}

static int count_or(Setting setting, int fallback)
{
    const int number = text_to_int(setting.value);
    return number < 0 ? fallback : number;
}

// Flags are in seconds, variables are Go durations.
static double seconds_or(Setting setting, double fallback)
{
    const int seconds = text_to_int(setting.value);
    const double value = setting.word != NONE && seconds != NONE ? seconds : parse_duration(setting.value);
    return isnan(value) ? fallback : value;
}

ControllerSettings controller_settings(const Lookup *lookup)
{
    const bool v3 = !lookup->container || version_at_least(lookup->container->version, 3, 0);
    const Setting algorithm = setting_find(lookup, ALGORITHM_FLAG, ALGORITHM_VARIABLE);
    const Setting replicas = setting_find(lookup, NULL, REPLICAS_VARIABLE);
    const double period =
        seconds_or(setting_find(lookup, "--app-resync", "ARGOCD_RECONCILIATION_TIMEOUT"), v3 ? 120 : 180);
    const double jitter =
        seconds_or(setting_find(lookup, "--app-resync-jitter", "ARGOCD_RECONCILIATION_JITTER"), v3 ? 60 : 0);
    return (ControllerSettings){
        .replicas = count_or(replicas, 0),
        .shard = count_or(setting_find(lookup, NULL, "ARGOCD_CONTROLLER_SHARD"), NONE),
        .algorithm = algorithm_named(algorithm.value) ? algorithm_named(algorithm.value) : &ALGORITHMS[0],
        .algorithm_edited_at = algorithm.edited_at,
        .replicas_edited_at = replicas.edited_at,
        .dynamic = setting_is_on(lookup, "--dynamic-cluster-distribution-enabled",
                                 "ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION"),
        .status_workers = count_or(
            setting_find(lookup, "--status-processors", "ARGOCD_APPLICATION_CONTROLLER_STATUS_PROCESSORS"),
            20),
        .operation_workers = count_or(setting_find(lookup, "--operation-processors",
                                                   "ARGOCD_APPLICATION_CONTROLLER_OPERATION_PROCESSORS"),
                                      10),
        .resync = period > 0 ? period + jitter : 0,
        .repo_timeout = count_or(setting_find(lookup, "--repo-server-timeout-seconds",
                                              "ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER_TIMEOUT_SECONDS"),
                                 60),
    };
}

const char *setting_compression(const Lookup *lookup)
{
    const char *value = setting_find(lookup, "--redis-compress", "REDIS_COMPRESSION").value;
    return text_is(value, "none") ? "none" : "gzip";
}

int setting_metrics_port(const Lookup *lookup, Component component)
{
    return count_or(setting_find(lookup, "--metrics-port", NULL),
                    component == COMPONENT_CONTROLLER ? 8082 : 8084);
}

const GPtrArray *setting_app_namespaces(const Lookup *lookup)
{
    const char *list =
        setting_find(lookup, "--application-namespaces", "ARGOCD_APPLICATION_NAMESPACES").value;
    g_auto(GStrv) entries = g_strsplit(text_or(list, ""), ",", -1);
    GPtrArray *patterns = arena_list(lookup->arena);
    for (char **entry = entries; *entry; entry++)
        if (*g_strstrip(*entry))
            g_ptr_array_add(patterns, arena_strdup(lookup->arena, *entry));
    return patterns;
}

bool app_namespace_matches(const GPtrArray *patterns, const char *namespace)
{
    EACH (const char, pattern, patterns) {
        const size_t size = strlen(pattern);
        const bool is_regex = size > 1 && pattern[0] == '/' && pattern[size - 1] == '/';
        g_autofree char *regex = is_regex ? g_strndup(pattern + 1, size - 2) : NULL;
        if (regex ? g_regex_match_simple(regex, namespace, 0, 0) : text_glob(pattern, namespace))
            return true;
    }
    return false;
}

const Workload *find_workload(const Model *model, Component component)
{
    const Workload *found = NULL;
    for (Kind kind = KIND_STATEFULSET; kind <= KIND_DEPLOYMENT; kind++)
        EACH (const Workload, workload, model_list(model, kind))
            if (workload->component == component && (!found || workload->replicas > found->replicas))
                found = workload;
    return found;
}

const Container *find_controller_spec(const Model *model)
{
    const Pod *newest = NULL;
    EACH (const Pod, pod, model_list(model, KIND_POD))
        if (pod->component == COMPONENT_CONTROLLER && (!newest || pod->created_at > newest->created_at))
            newest = pod;
    const Workload *workload = find_workload(model, COMPONENT_CONTROLLER);
    return newest ? &newest->container : workload ? &workload->container : NULL;
}

bool version_at_least(const char *version, int major, int minor)
{
    if (!version)
        return true;
    char *end;
    const gint64 its_major = g_ascii_strtoll(version + (*version == 'v'), &end, 10);
    // Vendors number their images from 1; Argo CD itself has been at 2 since 2021.
    if (*end != '.' || its_major < 2)
        return true;
    return its_major != major ? its_major > major : g_ascii_strtoll(end + 1, NULL, 10) >= minor;
}
