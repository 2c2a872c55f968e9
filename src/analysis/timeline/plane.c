// Changes to the control plane itself: its pods, its size, its settings and its clusters.
#include "analysis/fleet/redis_address.h"
#include "analysis/timeline/changes.h"
#include "model/scalers.h"
#include "util/text.h"

// With more than this, only the installation's own are told: the others would drown everything else.
constexpr int MOST_HPAS_TOLD = 50;
constexpr int MOST_KEYS_NAMED = 6;

typedef struct {
    Chronicle *chronicle;
    const Fleet *before, *after;
} Comparison;

// Either may be NULL.
typedef void RecordChange(const Comparison *comparison, const void *old, const void *new);

static void compare_kind(const Comparison *comparison, Kind kind, RecordChange *note)
{
    const Snapshot *before = comparison->before->snapshot, *after = comparison->after->snapshot;
    if (snapshot_list(before, kind) == snapshot_list(after, kind) || !snapshot_has(before, kind) ||
        !snapshot_has(after, kind))
        return;
    EACH (const Record, record, snapshot_list(after, kind))
        if (snapshot_get(before, kind, record->key) != record)
            note(comparison, snapshot_get(before, kind, record->key), record);
    EACH (const Record, record, snapshot_list(before, kind))
        if (!snapshot_get(after, kind, record->key))
            note(comparison, record, NULL);
}

static bool is_argo_pod(const Fleet *fleet, const Pod *pod)
{
    return pod->component == COMPONENT_REDIS ? is_argo_redis(fleet->snapshot, pod)
                                             : pod->component != COMPONENT_OTHER;
}

static Happening about_pod(Arena *arena, const Fleet *fleet, const Pod *pod, double at)
{
    Happening change = CHANGE(HAPPENED_POD, at, .subject = arena_strdup(arena, pod->record.name));
    EACH (const Controller, controller, fleet->controllers)
        change.shard = controller->pod == pod ? controller->shard : change.shard;
    return change;
}

void note_pod_start(Chronicle *chronicle, const Fleet *fleet, const Pod *pod, bool inferred)
{
    Happening change = about_pod(chronicle->arena, fleet, pod, fmin(pod->created_at, fleet->now));
    change.inferred = inferred;
    if (is_argo_pod(fleet, pod))
        chronicle_note(chronicle, change, "%s was created", pod->record.name);
}

void note_pod_end(Chronicle *chronicle, const Fleet *fleet, const Pod *pod, double at, bool inferred)
{
    Happening change = about_pod(chronicle->arena, fleet, pod, at);
    change.inferred = inferred;
    change.gravity = GRAVITY_WARNING;
    if (is_argo_pod(fleet, pod))
        chronicle_note(chronicle, change, "%s restarted: %s; %s so far", pod->record.name,
                       text_or(pod->last_end, "no reason is known"),
                       text_count(chronicle->arena, pod->restarts, "restart"));
}

static void compare_pods(const Comparison *comparison, const void *before, const void *after)
{
    const Pod *old = before, *pod = after;
    Chronicle *chronicle = comparison->chronicle;
    const double now = comparison->after->now;
    const bool same = old && pod && text_is(old->uid, pod->uid);
    if (old && !old->terminating && (!same || pod->terminating) && is_argo_pod(comparison->before, old))
        chronicle_note(chronicle, about_pod(chronicle->arena, comparison->before, old, now), "%s was deleted",
                       old->record.name);
    if (pod && !same)
        note_pod_start(chronicle, comparison->after, pod, false);
    if (same && pod->restarts > old->restarts)
        note_pod_end(chronicle, comparison->after, pod, fmin(pod->last_ended_at, now), false);
}

static void note_scale(const Comparison *comparison, const char *what, const char *subject, int from, int to)
{
    if (from != to && from != NONE && to != NONE)
        chronicle_note(comparison->chronicle,
                       CHANGE(HAPPENED_SCALE, comparison->after->now, .subject = subject), "%s%s %d → %d",
                       what, subject, from, to);
}

// Values may be secret, so only a short plain one is told.
static const char *describe_change(Arena *arena, const char *key, const char *old, const char *new)
{
    const char *pattern = "^([0-9.]{1,6}[smhd]?|true|false|legacy|round-robin|consistent-hashing|gzip|none|"
                          "debug|info|warn|error)?$";
    const bool plain = g_regex_match_simple(pattern, text_or(old, ""), 0, 0) &&
                       g_regex_match_simple(pattern, text_or(new, ""), 0, 0);
    const char *told = arena_printf(arena, "%s=%s", key, text_or(new, ""));
    return plain && text_is(text_keep(arena, told), told)
               ? arena_printf(arena, "%s %s → %s", key, text_or(old, "unset"), text_or(new, "unset"))
               : text_keep(arena, key);
}

static const char *variable_value(const Container *container, const char *name)
{
    EACH (const Variable, variable, container->env)
        if (text_is(variable->name, name))
            return text_or(variable->value, variable->from.key);
    return NULL;
}

static void note_settings(const Comparison *comparison, const char *subject, GPtrArray *changed)
{
    g_ptr_array_sort(changed, text_compare_items);
    if (changed->len)
        chronicle_note(comparison->chronicle,
                       CHANGE(HAPPENED_SETTING, comparison->after->now, .subject = subject), "%s: %s",
                       subject, text_join(comparison->chronicle->arena, changed, MOST_KEYS_NAMED));
}

static void compare_workloads(const Comparison *comparison, const void *before, const void *after)
{
    const Workload *old = before, *workload = after;
    Arena *arena = comparison->chronicle->arena;
    if (!old || !workload)
        return;
    const Container *was = &old->container, *is = &workload->container;
    GPtrArray *changed = arena_list(arena);
    note_scale(comparison, "", workload->record.name, old->replicas, workload->replicas);
    if (!text_is(was->version, is->version))
        g_ptr_array_add(changed, arena_printf(arena, "version %s → %s", text_or(was->version, "?"),
                                              text_or(is->version, "?")));
    EACH (const Variable, variable, is->env)
        if (!text_is(variable_value(was, variable->name), variable_value(is, variable->name)))
            g_ptr_array_add(changed, (char *)describe_change(arena, variable->name,
                                                             variable_value(was, variable->name),
                                                             variable_value(is, variable->name)));
    EACH (const Variable, variable, was->env)
        if (variable_value(was, variable->name) && !variable_value(is, variable->name))
            g_ptr_array_add(changed, arena_printf(arena, "%s is unset", text_keep(arena, variable->name)));
    if (!text_is(text_join(arena, was->words, was->words->len), text_join(arena, is->words, is->words->len)))
        g_ptr_array_add(changed, (char *)"its command line");
    if (compare_numbers(was->memory_limit, is->memory_limit) ||
        compare_numbers(was->cpu_limit, is->cpu_limit))
        g_ptr_array_add(changed, (char *)"its limits");
    note_settings(comparison, workload->record.name, changed);
}

bool is_argo_setting(const KeyValues *configmap)
{
    return g_str_has_prefix(configmap->record.name, "argocd-") &&
           !text_is(configmap->record.name, SHARD_CONFIGMAP);
}

static void compare_configmaps(const Comparison *comparison, const void *before, const void *after)
{
    const KeyValues *sides[] = {after, before};
    Arena *arena = comparison->chronicle->arena;
    GPtrArray *changed = arena_list(arena);
    if (!is_argo_setting(after ? after : before))
        return;
    for (int side = 0; side <= 1; side++) {
        GHashTableIter keys;
        if (!sides[side])
            continue;
        g_hash_table_iter_init(&keys, sides[side]->data);
        for (void *key; g_hash_table_iter_next(&keys, &key, NULL);)
            if (!text_is(key_value(before, key), key_value(after, key)) && !(side && key_value(after, key)))
                g_ptr_array_add(changed, (char *)describe_change(arena, key, key_value(before, key),
                                                                 key_value(after, key)));
    }
    note_settings(comparison, arena_strdup(arena, ((const Record *)(after ? after : before))->name), changed);
}

static void compare_clusters(const Comparison *comparison, const void *before, const void *after)
{
    const ClusterSecret *old = before, *cluster = after, *either = cluster ? cluster : old;
    Arena *arena = comparison->chronicle->arena;
    const char *tail = !old                       ? " joined Argo CD"
                       : !cluster                 ? " left Argo CD"
                       : old->pin == cluster->pin ? NULL
                       : cluster->pin == NONE ? " lost its pin"
                                              : arena_printf(arena, " got a pin to shard %d", cluster->pin);
    if (tail)
        chronicle_add(comparison->chronicle,
                      CHANGE(HAPPENED_SETTING, comparison->after->now, .id = tail, .lead = "", .tail = tail,
                             .about_clusters = true),
                      arena_strdup(arena, either->server));
}

static void compare_projects(const Comparison *comparison, const void *before, const void *after)
{
    const Project *old = before, *project = after;
    if (old && project && project->edited_at > old->edited_at)
        chronicle_note(comparison->chronicle,
                       CHANGE(HAPPENED_SETTING, comparison->after->now, .subject = project->record.name),
                       "the project %s was edited, and has %s", project->record.name,
                       text_count(comparison->chronicle->arena, (int)project->windows->len, "sync window"));
}

static void compare_hpas(const Comparison *comparison, const void *before, const void *after)
{
    const Hpa *old = before, *hpa = after;
    const Snapshot *snapshot = comparison->after->snapshot;
    if (old && hpa &&
        (text_is(hpa->record.namespace, snapshot->namespace) ||
         snapshot_list(snapshot, KIND_HPA)->len <= MOST_HPAS_TOLD))
        note_scale(comparison, HPA_LEAD, hpa->record.key, old->desired, hpa->desired);
}

static void compare_nodes(const Comparison *comparison, const void *before, const void *after)
{
    const NodeScaler *old = before, *scaler = after;
    for (guint i = 0; old && scaler && i < scaler->groups->len; i++) {
        const NodeGroup *group = scaler->groups->pdata[i];
        EACH (const NodeGroup, was, old->groups)
            if (text_is(was->name, group->name))
                note_scale(comparison, "node group ", group->name, was->target, group->target);
    }
}

void note_plane_changes(Chronicle *chronicle, const Fleet *before, const Fleet *after)
{
    static const struct {
        Kind kind;
        RecordChange *compare;
    } COMPARISONS[] = {
        {.kind = KIND_CONFIGMAP, .compare = compare_configmaps},
        {.kind = KIND_PROJECT, .compare = compare_projects},
        {.kind = KIND_CLUSTER, .compare = compare_clusters},
        {.kind = KIND_HPA, .compare = compare_hpas},
        {.kind = KIND_STATEFULSET, .compare = compare_workloads},
        {.kind = KIND_DEPLOYMENT, .compare = compare_workloads},
        {.kind = KIND_POD, .compare = compare_pods},
        {.kind = KIND_NODE_SCALER, .compare = compare_nodes},
    };
    const Comparison comparison = {.chronicle = chronicle, .before = before, .after = after};
    for (size_t i = 0; i < G_N_ELEMENTS(COMPARISONS); i++)
        compare_kind(&comparison, COMPARISONS[i].kind, COMPARISONS[i].compare);
}
