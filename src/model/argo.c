#include "model/argo.h"

#include "util/text.h"

const char *labels_find(const char *labels, const char *key, size_t key_size, size_t *size)
{
    for (const char *pair = labels, *end; pair && *pair; pair = end + (*end == ',')) {
        end = strchrnul(pair, ',');
        if (strncmp(pair, key, key_size) == 0 && pair[key_size] == '=' && pair + key_size < end) {
            *size = (size_t)(end - pair) - key_size - 1;
            return pair + key_size + 1;
        }
    }
    return NULL;
}

bool labels_select(const char *selector, const char *labels)
{
    for (const char *pair = selector, *end; pair && *pair; pair = end + (*end == ',')) {
        end = strchrnul(pair, ',');
        const size_t key_size = strcspn(pair, "=,");
        size_t size = 0;
        const char *value = labels_find(labels, pair, key_size, &size);
        if (!value || pair + key_size + 1 + size != end || memcmp(value, pair + key_size + 1, size) != 0)
            return false;
    }
    return !text_is_empty(selector);
}

const char *app_cache_name(Arena *arena, const Record *app, const char *installation)
{
    return text_is(app->namespace, installation) ? app->name
                                                 : arena_printf(arena, "%s_%s", app->namespace, app->name);
}

const char *app_key_of_cache_name(Arena *arena, const char *name, const char *installation)
{
    return app_key(arena, g_strdelimit(arena_strdup(arena, name), "_", '/'), installation);
}

Record app_names(Arena *arena, const char *key)
{
    const size_t size = strcspn(key, "/");
    return (Record){
        .key = key, .namespace = arena_strndup(arena, key, size), .name = key + size + (key[size] == '/')};
}

const char *app_title(const Record *app, const char *installation)
{
    return text_is(app->namespace, installation) ? app->name : app->key;
}

const char *app_key(Arena *arena, const char *title, const char *installation)
{
    return strchr(title, '/') ? title : arena_printf(arena, "%s/%s", installation, title);
}

const char *resource_title(Arena *arena, const ResourceRef *resource)
{
    return arena_printf(arena, "%s %s%s%s", resource->kind, resource->namespace,
                        *resource->namespace ? "/" : "", resource->name);
}

bool phase_is_running(const char *phase)
{
    return text_is(phase, "Running") || text_is(phase, "Terminating");
}

const char *error_essence(const char *message)
{
    const char *last = g_strrstr(message, "desc = ");
    return last ? last + strlen("desc = ") : message;
}
