// Lists the settings that pages read, and follows them through variables into ConfigMaps and Secrets.
#include "collect/recording/screening.h"

#include "analysis/fleet/fleet.h"
#include "analysis/sharding/sharding.h"
#include "util/credential_names.h"
#include "util/redact.h"
#include "util/text.h"
#include "util/units.h"

#define WITHHELD "***"

static const char *const FLAGS[] = {
    "--app-resync",
    "--app-resync-jitter",
    "--application-namespaces",
    "--dynamic-cluster-distribution-enabled",
    "--hydrator-enabled",
    "--loglevel",
    "--metrics-port",
    "--operation-processors",
    "--redis",
    "--redis-compress",
    "--repo-server-timeout-seconds",
    "--sentinel",
    "--sharding-method",
    "--status-processors",
    NULL,
};

static const char *const VARIABLES[] = {
    "ARGOCD_APPLICATION_CONTROLLER_LOGLEVEL",
    "ARGOCD_APPLICATION_CONTROLLER_OPERATION_PROCESSORS",
    "ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER_TIMEOUT_SECONDS",
    "ARGOCD_APPLICATION_CONTROLLER_STATUS_PROCESSORS",
    "ARGOCD_APPLICATION_NAMESPACES",
    "ARGOCD_CONTROLLER_REPLICAS",
    "ARGOCD_CONTROLLER_SHARD",
    "ARGOCD_CONTROLLER_SHARDING_ALGORITHM",
    "ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION",
    "ARGOCD_HYDRATOR_ENABLED",
    "ARGOCD_RECONCILIATION_JITTER",
    "ARGOCD_RECONCILIATION_TIMEOUT",
    "REDIS_COMPRESSION",
    "REDIS_SENTINEL_HOSTS",
    "REDIS_SERVER",
    NULL,
};

static const struct {
    const char *configmap, *key;
} KEYS[] = {
    {.configmap = "argocd-cm", .key = "application.instanceLabelKey"},
    {.configmap = "argocd-cm", .key = "application.resourceTrackingMethod"},
    {.configmap = "argocd-cm", .key = "cluster.inClusterEnabled"},
    {.configmap = "argocd-cm", .key = "globalProjects"},
    {.configmap = "argocd-cm", .key = "resource.sensitive.mask.annotations"},
    {.configmap = "argocd-cm", .key = "url"},
    {.configmap = SHARD_CONFIGMAP, .key = "shardControllerMapping"},
};

bool screening_knows(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        if (text_is(KEYS[i].key, name))
            return true;
    return g_strv_contains(FLAGS, name) || g_strv_contains(VARIABLES, name);
}

static char *masked(Arena *arena, const char *text)
{
    return (char *)redact(&(Redaction){.arena = arena}, text);
}

const char *mask_labels(Arena *arena, const char *labels)
{
    GString *out = arena_string(arena);
    const GPtrArray *pairs = comma_items(arena, labels);
    EACH (const char, pair, pairs)
        g_string_append(g_string_append(out, pair_index ? "," : ""), masked(arena, pair));
    return out->str;
}

static bool is_known_flag(const char *word)
{
    g_autofree char *flag = g_strndup(word, strcspn(word, "="));
    return g_strv_contains(FLAGS, flag);
}

// Another flag still ends the one before it, so its dashes stay.
static GPtrArray *screen_words(Arena *arena, const GPtrArray *words)
{
    GPtrArray *screened = arena_list(arena);
    bool is_value = false;
    EACH (const char, word, words) {
        const bool is_flag = g_str_has_prefix(word, "--");
        const bool known = is_flag ? is_known_flag(word) : is_value;
        g_ptr_array_add(screened, known ? masked(arena, word) : arena_strdup(arena, is_flag ? "--" : ""));
        is_value = is_flag && known && !strchr(word, '=');
    }
    return screened;
}

static void add_mentions(Arena *arena, GHashTable *names, const char *text)
{
    for (const char *open; text && (open = strstr(text, "$(")) && (text = strchr(open, ')'));) {
        const size_t size = (size_t)(text - open - 2);
        if (name_meaning(open + 2, size) != NAME_CREDENTIAL)
            g_hash_table_add(names, arena_strndup(arena, open + 2, size));
    }
}

// The known variables, and those that a known setting mentions as $(NAME).
static GHashTable *read_variables(Arena *arena, const Container *container, const GPtrArray *screened_words)
{
    GHashTable *names = arena_map(arena);
    for (const char *const *name = VARIABLES; *name; name++)
        g_hash_table_add(names, (char *)*name);
    EACH (const char, word, screened_words)
        add_mentions(arena, names, word);
    EACH (const Variable, variable, container->env)
        if (text_has(variable->value, "$(") && g_strv_contains(VARIABLES, variable->name))
            add_mentions(arena, names, variable->value);
    return names;
}

const Container *screen_container(Arena *arena, const Container *container)
{
    Container *screened = ARENA_NEW(arena, Container, 1);
    *screened = *container;
    if (!container->words)
        return screened;
    screened->words = screen_words(arena, container->words);
    screened->mounts = NULL;
    GHashTable *read = read_variables(arena, container, screened->words);
    const GPtrArray **lists[] = {&screened->env, &screened->env_from};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        GPtrArray *variables = arena_list(arena);
        EACH (const Variable, variable, *lists[i]) {
            Variable *copy = ARENA_NEW(arena, Variable, 1);
            *copy = *variable;
            copy->value = g_hash_table_contains(read, variable->name) ? masked(arena, variable->value) : NULL;
            g_ptr_array_add(variables, copy);
        }
        *lists[i] = variables;
    }
    return screened;
}

// A count, a duration, a switch or one of Argo CD's own words: nothing that could be a credential.
static bool is_plain_setting(const char *value)
{
    constexpr int LONGEST_NUMBER = 5;
    static const char *const WORDS[] = {"",      "true", "false", "gzip",    "none",  "trace",
                                        "debug", "info", "warn",  "warning", "error", NULL};
    g_autofree char *lower = g_ascii_strdown(value, -1);
    const bool is_number = text_to_int(value) != NONE || !isnan(parse_duration(value));
    return g_strv_contains(WORDS, lower) || algorithm_named(value) ||
           (is_number && strlen(value) <= LONGEST_NUMBER);
}

typedef struct {
    Arena *arena;
    const Snapshot *snapshot;
    ScreenedValues values;
} Screening;

static void admit(const Screening *screening, Origin origin, const char *object, const char *key)
{
    const bool secret = origin == FROM_SECRET;
    if (!secret && origin != FROM_CONFIGMAP)
        return;
    const KeyValues *whole =
        snapshot_get_named(screening->snapshot, secret ? KIND_SECRET : KIND_CONFIGMAP, object);
    const char *value = whole && whole->data ? key_value(whole, key) : NULL;
    if (!value)
        return;
    KeyValues *screened = (KeyValues *)records_find(
        secret ? screening->values.secrets : screening->values.configmaps, whole->record.key);
    screened->data = screened->data ? screened->data : arena_map(screening->arena);
    g_hash_table_insert(screened->data, (char *)key,
                        masked(screening->arena, !secret || is_plain_setting(value) ? value : WITHHELD));
}

static void admit_settings(const Screening *screening, const Container *container)
{
    g_autoptr(Arena) scratch = arena_new(KIB);
    GHashTable *read = read_variables(scratch, container, screen_words(scratch, container->words));
    EACH (const Variable, variable, container->env)
        if (g_hash_table_contains(read, variable->name))
            admit(screening, variable->from.origin, variable->from.object, variable->from.key);
    EACH (const Variable, all, container->env_from) {
        GHashTableIter names;
        g_hash_table_iter_init(&names, read);
        for (void *name; g_hash_table_iter_next(&names, &name, NULL);)
            if (g_str_has_prefix(name, all->name))
                admit(screening, all->from.origin, all->from.object,
                      arena_strdup(screening->arena, (char *)name + strlen(all->name)));
    }
}

static GPtrArray *without_data(Arena *arena, const GPtrArray *records)
{
    GPtrArray *copies = arena_list(arena);
    EACH (const KeyValues, values, records) {
        KeyValues *copy = ARENA_NEW(arena, KeyValues, 1);
        *copy = *values;
        copy->data = NULL;
        g_ptr_array_add(copies, copy);
    }
    return copies;
}

ScreenedValues screen_values(Arena *arena, const Snapshot *snapshot)
{
    const Screening screening = {
        .arena = arena,
        .snapshot = snapshot,
        .values = {.configmaps = without_data(arena, snapshot_list(snapshot, KIND_CONFIGMAP)),
                   .secrets = without_data(arena, snapshot_list(snapshot, KIND_SECRET))}};
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        admit(&screening, FROM_CONFIGMAP, KEYS[i].configmap, KEYS[i].key);
    EACH (const Pod, pod, snapshot_list(snapshot, KIND_POD))
        if (pod->component)
            admit_settings(&screening, &pod->container);
    for (Kind kind = KIND_STATEFULSET; kind <= KIND_DEPLOYMENT; kind++)
        EACH (const Workload, workload, snapshot_list(snapshot, kind))
            admit_settings(&screening, &workload->container);
    return screening.values;
}
