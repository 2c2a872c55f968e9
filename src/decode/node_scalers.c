// The Cluster Autoscaler's status ConfigMap.
#include "decode/common.h"
#include "util/units.h"
#include "util/yaml_read.h"

#define LEGACY_HEADING "Cluster-autoscaler status at "

static NodeGroup empty_group(Arena *arena, const char *name)
{
    // On GCE a group is named by a long URL.
    const char *slash = strrchr(name, '/');
    return (NodeGroup){.name = text_keep(arena, slash && slash[1] ? slash + 1 : name),
                       .manager = "Cluster Autoscaler"};
}

static NodeGroup *add_group(NodeScaler *scaler, GPtrArray *groups, const char *name)
{
    NodeGroup *group = ARENA_NEW(scaler->record.arena, NodeGroup, 1);
    *group = empty_group(scaler->record.arena, name);
    g_ptr_array_add(groups, group);
    return group;
}

// The writer leaves zeros out.
static int yaml_count(const cJSON *node, const char *path)
{
    return MAX(0, text_to_int(json_text(node, path)));
}

static void read_yaml_group(Arena *arena, NodeGroup *group, const cJSON *node)
{
    const char *code = json_text(node, "scaleUp.backoffInfo.errorCode");
    const char *message = json_text(node, "scaleUp.backoffInfo.errorMessage");
    group->health = json_keep(arena, node, "health.status");
    group->scale_up = json_keep(arena, node, "scaleUp.status");
    group->scale_down = json_keep(arena, node, "scaleDown.status");
    group->ready = yaml_count(node, "health.nodeCounts.registered.ready");
    group->target = yaml_count(node, "health.cloudProviderTarget");
    group->min = yaml_count(node, "health.minSize");
    group->max = yaml_count(node, "health.maxSize");
    group->candidates = yaml_count(node, "scaleDown.candidates");
    if (code || message)
        group->note =
            text_keep(arena, arena_printf(arena, "%s: %s", text_or(code, "error"), text_or(message, "")));
}

static void read_yaml(NodeScaler *scaler, GPtrArray *groups, const char *text)
{
    Arena *arena = scaler->record.arena;
    g_autoptr(Arena) scratch = arena_new(0);
    const cJSON *root = yaml_parse(scratch, text, strlen(text), NULL);
    scaler->status = json_keep(arena, root, json_text(root, "message") ? "message" : "autoscalerStatus");
    scaler->written_at = json_time(root, "time");
    read_yaml_group(arena, &scaler->cluster, json_at(root, "clusterWide"));
    JSON_EACH (node, root, "nodeGroups")
        read_yaml_group(arena, add_group(scaler, groups, text_or(json_text(node, "name"), "?")), node);
}

// The number after "key=", where `key` starts a word: "unready=" holds "ready=" too.
static int legacy_count(const char *line, const char *key)
{
    for (const char *found = line; (found = strstr(found, key)); found++)
        if (found > line && !g_ascii_isalpha(found[-1]))
            return whole(g_ascii_strtod(found + strlen(key), NULL));
    return 0;
}

static void read_legacy_line(Arena *arena, NodeGroup *group, const char *label, const char *value)
{
    const char *word = text_keep_sized(arena, value, strcspn(value, " "));
    if (text_is(label, "Health")) {
        group->health = word;
        group->ready = legacy_count(value, "ready=");
        group->target = legacy_count(value, "cloudProviderTarget=");
        group->min = legacy_count(value, "minSize=");
        group->max = legacy_count(value, "maxSize=");
    } else if (text_is(label, "ScaleUp")) {
        group->scale_up = word;
    } else if (text_is(label, "ScaleDown")) {
        group->scale_down = word;
        group->candidates = legacy_count(value, "candidates=");
    }
}

static void read_legacy(NodeScaler *scaler, GPtrArray *groups, const char *text)
{
    Arena *arena = scaler->record.arena;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    scaler->written_at = parse_time(text + strlen(LEGACY_HEADING));
    NodeGroup *group = &scaler->cluster;
    for (char **line = lines + 1; *line; line++) {
        char *colon = strchr(g_strstrip(*line), ':');
        if (text_is_empty(scaler->status))
            scaler->status = g_str_has_prefix(*line, "Cluster-wide:") ? "Running" : text_keep(arena, *line);
        if (!colon)
            continue;
        *colon = '\0';
        const char *value = g_strchug(colon + 1);
        if (text_is(*line, "Name"))
            group = add_group(scaler, groups, value);
        else
            read_legacy_line(arena, group, *line, value);
    }
}

void *decode_node_scaler(const Decoding *decoding)
{
    NodeScaler *scaler = DECODE_RECORD(NodeScaler, KIB, decoding->object);
    if (!scaler)
        return NULL;
    const char *text = text_or(json_text(decoding->object, "data.status"), "");
    GPtrArray *groups = arena_list(scaler->record.arena);
    scaler->cluster = empty_group(scaler->record.arena, "cluster");
    const char *first_word = text + strspn(text, " \t\r\n");
    if (g_str_has_prefix(first_word, LEGACY_HEADING))
        read_legacy(scaler, groups, first_word);
    else
        read_yaml(scaler, groups, text);
    EACH (NodeGroup, group, groups)
        group->at_limit = group->target >= group->max;
    scaler->groups = groups;
    scaler->readable = !text_is_empty(scaler->status);
    const char *updated =
        decode_annotation(decoding->object, "cluster-autoscaler.kubernetes.io/last-updated");
    scaler->written_at = fmax(scaler->written_at, parse_time(updated));
    return scaler;
}
