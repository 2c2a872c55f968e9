// Lists contexts, and compares them by what their clusters and users hold, whatever those are named.
#include "backend/live/auth/contexts.h"

#include "util/text.h"
#include "util/yaml_read.h"

// The same text is another file in another folder.
static const char *const PATH_FIELDS[] = {"certificate-authority", "client-certificate", "client-key",
                                          "tokenFile", NULL};

GPtrArray *contexts_all(Arena *arena, const Kubeconfig *kubeconfig)
{
    GPtrArray *names = arena_list(arena);
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, kubeconfig->contexts);
    // To ask for the empty name is to ask for the current context.
    for (void *name; g_hash_table_iter_next(&entries, &name, NULL);)
        if (!text_is_empty(name))
            g_ptr_array_add(names, arena_strdup(arena, name));
    g_ptr_array_sort(names, text_compare_items);
    return names;
}

// `kind` is "cluster" or "user". One that is missing has no fields.
static KubeconfigEntry part_of(const Kubeconfig *kubeconfig, const char *context, const char *kind)
{
    const KubeconfigEntry *entry = g_hash_table_lookup(kubeconfig->contexts, context);
    GHashTable *parts = text_is(kind, "user") ? kubeconfig->users : kubeconfig->clusters;
    const KubeconfigEntry *part =
        g_hash_table_lookup(parts, text_or(yaml_text(json_at(entry->fields, kind)), ""));
    return part ? *part : (KubeconfigEntry){};
}

static bool same_value(const cJSON *a, const cJSON *b)
{
    return json_has(a, "") ? cJSON_Compare(a, b, true) : !json_has(b, "");
}

static bool same_field(const KubeconfigEntry *a, const KubeconfigEntry *b, const char *name)
{
    const cJSON *ours = json_member(a->fields, name), *theirs = json_member(b->fields, name);
    if (text_is(name, "server"))
        return true;
    if (text_is(name, "extensions"))
        return same_value(kubeconfig_exec_extension(a), kubeconfig_exec_extension(b));
    if (g_strv_contains(PATH_FIELDS, name) && yaml_text(ours) && yaml_text(theirs))
        return text_is(kubeconfig_path(a, yaml_text(ours)), kubeconfig_path(b, yaml_text(theirs)));
    if (!same_value(ours, theirs))
        return false;
    const char *command = text_is(name, "exec") ? json_text(ours, "command") : NULL;
    return !text_has(command, "/") || text_is(kubeconfig_path(a, command), kubeconfig_path(b, command));
}

static bool same_part(const Kubeconfig *kubeconfig, const char *one, const char *other, const char *kind)
{
    const KubeconfigEntry a = part_of(kubeconfig, one, kind), b = part_of(kubeconfig, other, kind);
    JSON_EACH (field, a.fields, "")
        if (!same_field(&a, &b, field->string))
            return false;
    JSON_EACH (field, b.fields, "")
        if (!json_member(a.fields, field->string) && !same_field(&a, &b, field->string))
            return false;
    return true;
}

static bool has_twin(const Kubeconfig *kubeconfig, const GPtrArray *names, const char *name)
{
    EACH (const char, other, names)
        if (same_part(kubeconfig, name, other, "cluster") && same_part(kubeconfig, name, other, "user"))
            return true;
    return false;
}

GPtrArray *contexts_of_server(Arena *arena, const Kubeconfig *kubeconfig, const char *server)
{
    Arena *scratch = kubeconfig->arena;
    const char *wanted = address_canonical(scratch, server);
    const GPtrArray *all = contexts_all(scratch, kubeconfig);
    GPtrArray *names = arena_list(arena);
    EACH (const char, name, all) {
        const char *url = json_text(part_of(kubeconfig, name, "cluster").fields, "server");
        if (wanted && text_is(address_canonical(scratch, url), wanted) && !has_twin(kubeconfig, names, name))
            g_ptr_array_add(names, arena_strdup(arena, name));
    }
    return names;
}
