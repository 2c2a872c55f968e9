// Resolves flags and variables, and reads the controller's own from them.
#include "analysis/fleet/settings.h"

#include "util/text.h"
#include "util/units.h"

static const char *read_key(const Lookup *lookup, Reference from, Setting *setting)
{
    const bool secret = from.origin == FROM_SECRET;
    const KeyValues *values =
        snapshot_get_named(lookup->snapshot, secret ? KIND_SECRET : KIND_CONFIGMAP, from.object);
    if (secret && from.object && lookup->secrets) {
        Reference *used = ARENA_NEW(lookup->arena, Reference, 1);
        *used = from;
        g_ptr_array_add(lookup->secrets, used);
    }
    const bool readable =
        secret ? values && !values->unreadable : values || snapshot_has(lookup->snapshot, KIND_CONFIGMAP);
    setting->edited_at = fmax(setting->edited_at, !readable ? INFINITY : values ? values->edited_at : NAN);
    return key_value(values, from.key);
}

// Of repeated names the last wins, and an optional key that is missing sets nothing.
static const char *read_env(const Lookup *lookup, Setting *setting)
{
    const GPtrArray *env = lookup->container->env;
    for (guint i = env->len; i-- > 0;) {
        const Variable *entry = env->pdata[i];
        if (!text_is(entry->name, setting->variable))
            continue;
        const bool inline_value = entry->from.origin == FROM_SPEC || entry->from.origin == FROM_METADATA;
        const char *value = inline_value ? text_or(entry->value, "") : read_key(lookup, entry->from, setting);
        // A key that is missing is still the place to set it, unless another object has it.
        if (setting->from.origin == FROM_SPEC || (value && !inline_value))
            setting->from = entry->from;
        if (value)
            return value;
    }
    return NULL;
}

static const char *read_env_from(const Lookup *lookup, Setting *setting)
{
    const GPtrArray *objects = lookup->container->env_from;
    for (guint i = objects->len; i-- > 0;) {
        const Variable *entry = objects->pdata[i];
        if (!g_str_has_prefix(setting->variable, entry->name))
            continue;
        Reference from = entry->from;
        from.key = setting->variable + strlen(entry->name);
        const char *value = read_key(lookup, from, setting);
        if (value) {
            setting->from = from;
            return value;
        }
    }
    return NULL;
}

static Setting read_variable(const Lookup *lookup, const char *name)
{
    Setting setting = {.edited_at = NAN, .word = NONE, .variable = name};
    setting.value = read_env(lookup, &setting);
    if (!setting.value)
        setting.value = read_env_from(lookup, &setting);
    return setting;
}

// Kubernetes replaces $(NAME) in arguments and in values. One that is nothing else lives where NAME does.
static Setting expand(const Lookup *lookup, Setting setting)
{
    const char *text = setting.value;
    if (!text_has(text, "$(") || setting.from.origin != FROM_SPEC)
        return setting;
    GString *out = arena_string(lookup->arena);
    for (const char *open, *close;
         out->len < TEXT_LIMIT && (open = strstr(text, "$(")) && (close = strchr(open, ')'));) {
        const Setting inner =
            read_variable(lookup, arena_strndup(lookup->arena, open + 2, (size_t)(close - open - 2)));
        setting.edited_at = fmax(setting.edited_at, inner.edited_at);
        if (open == setting.value && !close[1] && (inner.value || inner.from.origin != FROM_SPEC)) {
            setting.word = NONE;
            setting.variable = inner.variable;
            setting.from = inner.from;
        }
        g_string_append_len(out, text, (inner.value ? open : close + 1) - text);
        g_string_append(out, text_or(inner.value, ""));
        text = close + 1;
    }
    setting.value = g_string_append(out, text)->str;
    return setting;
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
    Setting setting = {.edited_at = NAN, .word = NONE, .variable = variable};
    if (!lookup->container)
        return setting;
    for (guint i = 0; i < lookup->container->words->len; i++) {
        const char *value = flag_value(lookup->container->words, &i, flag);
        if (value)
            setting = (Setting){.value = value, .is_flag = true, .edited_at = NAN, .word = (int)i};
    }
    setting = expand(lookup, setting.is_flag || !variable ? setting : read_variable(lookup, variable));
    setting.value = text_or(setting.value, NULL);
    return setting;
}

// A flag takes each of Go's spellings, and a variable only the word itself.
bool setting_is_on(const Lookup *lookup, const char *flag, const char *variable)
{
    const Setting setting = setting_find(lookup, flag, variable);
    return setting.is_flag ? text_is_true(setting.value)
                           : g_ascii_strcasecmp(text_or(setting.value, ""), "true") == 0;
}

const GPtrArray *setting_all(const Lookup *lookup, const char *flag)
{
    GPtrArray *values = arena_list(lookup->arena);
    for (guint i = 0; lookup->container && i < lookup->container->words->len; i++) {
        const char *value = flag_value(lookup->container->words, &i, flag);
        if (value)
            g_ptr_array_add(values, (char *)expand(lookup, (Setting){.value = value}).value);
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
        if (!text_is(mounted, mount->from.key ? file : folder))
            continue;
        Reference from = mount->from;
        from.key = text_or(from.key, arena_strdup(lookup->arena, strrchr(file, '/') + 1));
        return read_key(lookup, from, &(Setting){});
    }
    return NULL;
}

static int count_or(Setting setting, int fallback)
{
    const int number = text_to_int(setting.value);
    return number < 0 ? fallback : number;
}

// Argo CD 2.14 lost days when it took up Go's durations. They came back in 3.3, and in three patch releases.
static bool accepts_days(const char *version)
{
    static const struct {
        int major, minor, patch;
        bool days;
    } CHANGES[] = {{.major = 3, .minor = 3, .patch = 0, .days = true},
                   {.major = 3, .minor = 2, .patch = 0, .days = false},
                   {.major = 3, .minor = 1, .patch = 8, .days = true},
                   {.major = 3, .minor = 1, .patch = 0, .days = false},
                   {.major = 3, .minor = 0, .patch = 19, .days = true},
                   {.major = 3, .minor = 0, .patch = 0, .days = false},
                   {.major = 2, .minor = 14, .patch = 20, .days = true},
                   {.major = 2, .minor = 14, .patch = 0, .days = false}};
    for (size_t i = 0; i < G_N_ELEMENTS(CHANGES); i++)
        if (release_at_least(version, CHANGES[i].major, CHANGES[i].minor, CHANGES[i].patch))
            return CHANGES[i].days;
    return true;
}

// Argo CD's own form is a whole number and one unit, so 1d12h and 1.5d are no durations.
static double variable_seconds(const char *text, const char *version)
{
    const size_t digits = strspn(text, "0123456789");
    if (digits && text_is(text + digits, "d"))
        return accepts_days(version) ? g_ascii_strtod(text, NULL) * DAY : NAN;
    const bool own_form = digits && strlen(text + digits) == 1;
    return own_form || version_at_least(version, 2, 14) ? floor(parse_duration(text)) : NAN;
}

// A flag is in seconds, and a variable is a duration. One that Argo CD cannot read leaves the default.
static double seconds_or(Setting setting, const char *version, double fallback)
{
    const double seconds = setting.is_flag ? known_int(text_to_int(setting.value))
                                           : variable_seconds(text_or(setting.value, ""), version);
    return isnan(seconds) ? fallback : seconds;
}

ControllerSettings controller_settings(const Lookup *lookup)
{
    const char *version = lookup->container ? lookup->container->version : NULL;
    const bool v3 = version_at_least(version, 3, 0);
    const Setting algorithm = setting_find(lookup, ALGORITHM_FLAG, ALGORITHM_VARIABLE);
    const Setting replicas = setting_find(lookup, NULL, REPLICAS_VARIABLE);
    const double period = seconds_or(setting_find(lookup, "--app-resync", "ARGOCD_RECONCILIATION_TIMEOUT"),
                                     version, v3 ? 120 : 180);
    const double jitter = seconds_or(
        setting_find(lookup, "--app-resync-jitter", "ARGOCD_RECONCILIATION_JITTER"), version, v3 ? 60 : 0);
    return (ControllerSettings){
        .replicas = count_or(replicas, 0),
        .shard = count_or(setting_find(lookup, NULL, "ARGOCD_CONTROLLER_SHARD"), NONE),
        .algorithm = algorithm_named(algorithm.value) ? algorithm_named(algorithm.value) : &ALGORITHMS[0],
        .algorithm_edited_at = algorithm.edited_at,
        .replicas_edited_at = replicas.edited_at,
        .replicas_hidden = !replicas.value && isinf(replicas.edited_at),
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

const GPtrArray *setting_list(const Lookup *lookup, const char *flag, const char *variable)
{
    g_auto(GStrv) words = g_strsplit(text_or(setting_find(lookup, flag, variable).value, ""), ",", -1);
    GPtrArray *entries = arena_list(lookup->arena);
    for (char **word = words; *word; word++)
        if (*g_strstrip(*word))
            g_ptr_array_add(entries, arena_strdup(lookup->arena, *word));
    return entries;
}

const GPtrArray *setting_app_namespaces(const Lookup *lookup)
{
    return setting_list(lookup, "--application-namespaces", "ARGOCD_APPLICATION_NAMESPACES");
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

const Workload *find_workload(const Snapshot *snapshot, Component component)
{
    const Workload *found = NULL;
    for (Kind kind = KIND_STATEFULSET; kind <= KIND_DEPLOYMENT; kind++)
        EACH (const Workload, workload, snapshot_list(snapshot, kind))
            if (workload->component == component && (!found || workload->replicas > found->replicas))
                found = workload;
    return found;
}

const Container *find_controller_spec(const Snapshot *snapshot)
{
    const Pod *newest = NULL;
    EACH (const Pod, pod, snapshot_list(snapshot, KIND_POD))
        if (pod->component == COMPONENT_CONTROLLER && (!newest || pod->created_at > newest->created_at))
            newest = pod;
    const Workload *workload = find_workload(snapshot, COMPONENT_CONTROLLER);
    return newest ? &newest->container : workload ? &workload->container : NULL;
}

bool release_at_least(const char *version, int major, int minor, int patch)
{
    if (!version)
        return true;
    char *end;
    const gint64 its_major = g_ascii_strtoll(version + (*version == 'v'), &end, 10);
    // Vendors number their images from 1; Argo CD itself has been at 2 since 2021.
    if (*end != '.' || its_major < 2)
        return true;
    if (its_major != major)
        return its_major > major;
    const gint64 its_minor = g_ascii_strtoll(end + 1, &end, 10);
    if (its_minor != minor)
        return its_minor > minor;
    // A tag without a patch number follows the newest.
    return *end != '.' || g_ascii_strtoll(end + 1, NULL, 10) >= patch;
}

bool version_at_least(const char *version, int major, int minor)
{
    return release_at_least(version, major, minor, 0);
}

bool version_is_known(const char *version)
{
    return !version_at_least(version, INT_MAX, 0);
}
