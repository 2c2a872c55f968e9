// What ignoreDifferences rules cover.
#include "decode/ignore_rules.h"

#include "decode/common.h"
#include "util/yaml_read.h"

#define COMBINED_KEY "resource.customizations"
#define SPLIT_PREFIX COMBINED_KEY ".ignoreDifferences."

bool mentions_replicas(const cJSON *rule)
{
    JSON_EACH (pointer, rule, "jsonPointers")
        if (text_is(json_text(pointer, ""), "/spec/replicas"))
            return true;
    JSON_EACH (expression, rule, "jqPathExpressions")
        if (text_has(json_text(expression, ""), ".spec.replicas"))
            return true;
    return json_find(rule, "managedFieldsManagers", "", "kube-controller-manager");
}

static void add_field(Arena *arena, const cJSON *rule, const char *pointer, GPtrArray *fields)
{
    IgnoredField *field = ARENA_NEW(arena, IgnoredField, 1);
    *field = (IgnoredField){.app = text_or(json_keep(arena, rule, "name"), NULL), .field = pointer};
    g_ptr_array_add(fields, field);
}

void decode_ignored_fields(Arena *arena, const cJSON *rule, GPtrArray *fields)
{
    JSON_EACH (pointer, rule, "jsonPointers")
        if (json_text(pointer, ""))
            add_field(arena, rule, json_keep(arena, pointer, ""), fields);
    JSON_EACH (path, rule, "jqPathExpressions")
        if (json_text(path, ""))
            add_field(arena, rule, g_strdelimit(g_strstrip((char *)json_keep(arena, path, "")), ".", '/'),
                      fields);
}

static const cJSON *parse_setting(Arena *arena, const char *text)
{
    return text ? yaml_parse(arena, text, strlen(text), NULL) : NULL;
}

// By "group/kind" or "kind". A split key replaces what the combined one says of its kind.
static GHashTable *gather_rules(Arena *arena, const cJSON *data)
{
    GHashTable *rules = arena_map(arena);
    JSON_EACH (entry, parse_setting(arena, json_member_text(data, COMBINED_KEY)), "")
        if (entry->string)
            g_hash_table_insert(rules, entry->string, (char *)json_text(entry, "ignoreDifferences"));
    JSON_EACH (entry, data, "") {
        if (!entry->string || !g_str_has_prefix(entry->string, SPLIT_PREFIX))
            continue;
        const char *scope = entry->string + strlen(SPLIT_PREFIX);
        g_hash_table_insert(
            rules, g_strdelimit(arena_strdup(arena, text_is(scope, "all") ? "*/*" : scope), "_", '/'),
            (char *)json_text(entry, ""));
    }
    return rules;
}

const ResourceRef *decode_replica_ignores(Arena *arena, const cJSON *data)
{
    g_autoptr(Arena) scratch = arena_new(0);
    const ResourceRef *ignores = NULL;
    GHashTableIter rules;
    g_hash_table_iter_init(&rules, gather_rules(scratch, data));
    for (void *scope, *rule; g_hash_table_iter_next(&rules, &scope, &rule);) {
        const char *group = scope, *slash = strchr(group, '/');
        if (mentions_replicas(parse_setting(scratch, rule)))
            decode_prepend(
                arena, &ignores,
                (ResourceRef){.group = slash ? text_keep_sized(arena, group, (size_t)(slash - group)) : "",
                              .kind = text_keep(arena, slash ? slash + 1 : scope),
                              .namespace = "",
                              .name = ""});
    }
    return ignores;
}

const GPtrArray *decode_ignored_app_fields(Arena *arena, const cJSON *data)
{
    g_autoptr(Arena) scratch = arena_new(0);
    GPtrArray *fields = arena_list(arena);
    const char *rule = g_hash_table_lookup(gather_rules(scratch, data), "argoproj.io/Application");
    decode_ignored_fields(arena, parse_setting(scratch, rule), fields);
    return fields;
}
