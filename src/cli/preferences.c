// Finds the config file, and checks each of its keys.
#include "cli/preferences.h"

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
            return yaml_fail(error, entry,
                             "read-only-contexts takes a list of names or globs, such as [prod-*, staging]");
        g_ptr_array_add(globs, entry->valuestring);
    }
    return true;
}

static bool read_config(Preferences *config, const cJSON *root, GPtrArray *globs, GError **error)
{
    static const char *const KEYS[] = {"version", "theme", "interval", "read-only-contexts", "keys", NULL};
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
    return read_contexts(json_at(root, "read-only-contexts"), globs, error);
}

bool preferences_load(Preferences *config, Arena *arena, GError **error)
{
    GPtrArray *globs = arena_list(arena);
    *config = (Preferences){.path = arena_printf(arena, "%s/argotop/config.yaml", g_get_user_config_dir()),
                            .interval = NAN,
                            .read_only = globs};
    const char *misnamed = arena_printf(arena, "%s/argotop/config.yml", g_get_user_config_dir());
    if (!g_file_test(config->path, G_FILE_TEST_EXISTS))
        return !g_file_test(misnamed, G_FILE_TEST_EXISTS) ||
               fail(error, "%s: the file must be called config.yaml", misnamed);
    const cJSON *root = yaml_load(arena, config->path, error);
    if (root && !read_config(config, root, globs, error))
        g_prefix_error(error, "%s: ", config->path);
    return !*error;
}
