// Finds the config file, and checks each of its keys.
#include "cli/preferences.h"

#include "analysis/doctor/ignore.h"
#include "cli/options.h"
#include "util/yaml_read.h"

static bool read_contexts(const cJSON *node, GPtrArray *globs, GError **error)
{
    if (!node || cJSON_IsNull(node))
        return true;
    for (const cJSON *entry = cJSON_IsArray(node) ? node->child : node; entry;
         entry = entry == node ? NULL : entry->next) {
        // Taken for one name, a list without its brackets or dashes would silently protect nothing.
        if (!cJSON_IsString(entry) || strstr(entry->valuestring, ", ") ||
            (entry == node && (strpbrk(entry->valuestring, ", ") || *entry->valuestring == '-')))
            return yaml_fail(error, entry, "%s takes a list of names or globs, such as [prod-*, staging]",
                             node->string);
        g_ptr_array_add(globs, entry->valuestring);
    }
    return true;
}

static bool read_cluster_contexts(const cJSON *node, GHashTable *contexts, GError **error)
{
    static const char USAGE[] = "cluster-contexts takes lines such as \"prod-eu-1: my-context\", with a "
                                "cluster's name or its server's URL";
    if (json_has(node, "") && !cJSON_IsObject(node))
        return yaml_fail(error, node, USAGE);
    JSON_EACH (entry, node, "") {
        if (text_is_empty(yaml_text(entry)))
            return yaml_fail(error, entry, USAGE);
        // Argo CD drops it too.
        if (g_str_has_suffix(entry->string, "/"))
            entry->string[strlen(entry->string) - 1] = '\0';
        g_hash_table_insert(contexts, entry->string, (char *)yaml_text(entry));
    }
    return true;
}

// A scope that is there and empty must not be taken for one that covers everything.
static bool read_glob(const cJSON *entry, const char *key, const char **glob, GError **error)
{
    const cJSON *node = json_member(entry, key);
    *glob = yaml_text(node);
    return !node || !text_is_empty(*glob) ||
           yaml_fail(error, node, "%s takes one name or glob, such as \"dev-*\" or \"{dev,test}-*\"", key);
}

static bool read_ignore(const cJSON *entry, Ignore *ignore, GError **error)
{
    static const char *const KEYS[] = {"rule", "context", "app", "cluster", "project", "subject", NULL};
    if (!yaml_check_keys(entry, KEYS, error))
        return false;
    const cJSON *rule = json_member(entry, "rule");
    if (text_is_empty(yaml_text(rule)))
        return yaml_fail(error, rule ? rule : entry,
                         "each entry of ignore needs one rule; argotop rules lists them");
    g_autoptr(GError) unknown = NULL;
    ignore->rule = rule_named(yaml_text(rule), &unknown);
    if (!ignore->rule)
        return yaml_fail(error, rule, "%s", unknown->message);
    return read_glob(entry, "context", &ignore->context, error) &&
           read_glob(entry, "app", &ignore->app, error) &&
           read_glob(entry, "cluster", &ignore->cluster, error) &&
           read_glob(entry, "project", &ignore->project, error) &&
           read_glob(entry, "subject", &ignore->subject, error);
}

static bool read_ignores(Arena *arena, const cJSON *node, GPtrArray *ignores, GError **error)
{
    if (node && !cJSON_IsNull(node) && !cJSON_IsArray(node))
        return yaml_fail(error, node, "ignore takes a list, whose entries each start with \"- rule: NAME\"");
    JSON_EACH (entry, node, "") {
        Ignore *ignore = ARENA_NEW(arena, Ignore, 1);
        if (!read_ignore(entry, ignore, error))
            return false;
        g_ptr_array_add(ignores, ignore);
    }
    return true;
}

static bool read_config(Preferences *config, Arena *arena, const cJSON *root, GPtrArray *globs,
                        GError **error)
{
    static const char *const KEYS[] = {"version", "theme",  "interval", "read-only-contexts",
                                       "keys",    "ignore", "contexts", "cluster-contexts",
                                       NULL};
    if (!yaml_check_keys(root, KEYS, error) || !yaml_check_version(root, error))
        return false;
    const cJSON *theme = json_at(root, "theme"), *interval = json_at(root, "interval");
    config->theme = yaml_text(theme);
    config->keys = json_at(root, "keys");
    if (json_has(root, "theme") && !config->theme)
        return yaml_fail(error, theme, "theme takes one name");
    config->interval = yaml_text(interval) ? parse_seconds(yaml_text(interval)) : NAN;
    if (json_has(root, "interval") && !(config->interval >= 0.1 && config->interval <= HOUR))
        return yaml_fail(error, interval, "interval takes a time from 100ms to 1h, such as 5s");
    config->theme_line = theme ? yaml_line(theme) : 0;
    return read_contexts(json_at(root, "read-only-contexts"), globs, error) &&
           read_contexts(json_at(root, "contexts"), config->contexts, error) &&
           read_cluster_contexts(json_at(root, "cluster-contexts"), config->cluster_contexts, error) &&
           read_ignores(arena, json_at(root, "ignore"), config->ignores, error);
}

bool preferences_load(Preferences *config, Arena *arena, GError **error)
{
    GPtrArray *globs = arena_list(arena);
    *config = (Preferences){.path = arena_printf(arena, "%s/argotop/config.yaml", g_get_user_config_dir()),
                            .interval = NAN,
                            .read_only = globs,
                            .contexts = arena_list(arena),
                            .cluster_contexts = arena_map(arena),
                            .ignores = arena_list(arena)};
    const char *misnamed = arena_printf(arena, "%s/argotop/config.yml", g_get_user_config_dir());
    if (!g_file_test(config->path, G_FILE_TEST_EXISTS))
        return !g_file_test(misnamed, G_FILE_TEST_EXISTS) ||
               fail(error, "%s: the file must be called config.yaml", misnamed);
    const cJSON *root = yaml_load(arena, config->path, error);
    if (root && !read_config(config, arena, root, globs, error))
        g_prefix_error(error, "%s: ", config->path);
    return !*error;
}
