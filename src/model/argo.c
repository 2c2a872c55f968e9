// Labels, the names of apps and resources, and the cause within an error.
#include "model/argo.h"

#include "util/text.h"

#include <stdlib.h>

constexpr int SHORT_SIZE = 7;

const char *labels_find(const char *labels, const char *key, size_t key_size, size_t *size)
{
    for (const char *pair = labels, *end; pair && *pair; pair = end + (*end == ',')) {
        end = pair + strcspn(pair, ",");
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
        end = pair + strcspn(pair, ",");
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
    // Two groups may have a kind of the same name, as Knative has a Service.
    const bool custom = text_has(resource->group, ".") && !g_str_has_suffix(resource->group, ".k8s.io");
    return arena_printf(arena, "%s %s%s%s%s%s%s", resource->kind, resource->namespace,
                        *resource->namespace ? "/" : "", resource->name, custom ? " (" : "",
                        custom ? resource->group : "", custom ? ")" : "");
}

const char *resource_id(Arena *arena, const ResourceRef *resource)
{
    return arena_printf(arena, "%s/%s/%s/%s", resource->group, resource->kind, resource->namespace,
                        resource->name);
}

int app_outline_rank(const App *app)
{
    return text_is(app->sync, "Unknown")      ? 0
           : text_is(app->health, "Degraded") ? 1
           : !text_is(app->sync, "Synced")    ? OUTLINE_RANK_QUIET
           : !text_is(app->health, "Healthy") ? OUTLINE_RANK_QUIET + 1
                                              : OUTLINE_RANK_CALM;
}

bool app_awaits_approval(const App *app)
{
    return app->operation_requested && text_is(app->phase, "Running") &&
           text_has(app->operation_message, "waiting for pruning confirmation");
}

bool phase_is_running(const char *phase)
{
    return text_is(phase, "Running") || text_is(phase, "Terminating");
}

bool phase_has_failed(const char *phase)
{
    return text_is(phase, "Failed") || text_is(phase, "Error");
}

const char *comma_item(Arena *arena, const char *list, int index)
{
    for (; list && index; index--)
        list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL;
    return list && strchr(list, ',') ? arena_strndup(arena, list, strcspn(list, ",")) : list;
}

GPtrArray *comma_items(Arena *arena, const char *list)
{
    GPtrArray *items = arena_list(arena);
    for (char *rest = arena_strdup(arena, list); rest;)
        g_ptr_array_add(items, strsep(&rest, ","));
    return items;
}

bool revision_is_commit(const char *revision, size_t size)
{
    constexpr int COMMIT_SIZE = 40;
    return size >= COMMIT_SIZE && strspn(revision, "0123456789abcdef") == size;
}

static int compare_progress(const void *app, const void *item)
{
    return strcmp(app, (*(const SetProgress *const *)item)->app);
}

const SetProgress *set_progress(const AppSet *set, const char *app)
{
    const SetProgress *const *found =
        set && set->progress->len
            ? bsearch(app, set->progress->pdata, set->progress->len, sizeof(void *), compare_progress)
            : NULL;
    return found ? *found : NULL;
}

const char *short_revisions(Arena *arena, const char *revisions)
{
    char *result = arena_strdup(arena, revisions), *out = result;
    for (const char *rest = revisions; rest && *rest;) {
        const size_t size = strcspn(rest, ",");
        const size_t kept = revision_is_commit(rest, size) ? SHORT_SIZE : size;
        memcpy(out, rest, kept);
        out += kept;
        rest += size;
        *out++ = *rest;
        rest += *rest == ',';
    }
    return result;
}

// How Argo CD ends the command line in the error of a tool that it ran.
#define COMMAND_END "` failed "

const char *error_keep(Arena *arena, const char *message)
{
    constexpr int COMMAND_KEPT = 200;
    g_autoptr(Arena) scratch = arena_new(0);
    const char *safe = text_keep_up_to(scratch, message, MESSAGE_LIMIT);
    const char *command = safe && strlen(safe) > TEXT_LIMIT ? strchr(safe, '`') : NULL;
    const char *end = command ? strstr(command, COMMAND_END) : NULL;
    if (end && end - command > COMMAND_KEPT)
        safe = arena_printf(scratch, "%.*s…%s",
                            (int)(g_utf8_find_prev_char(command, command + COMMAND_KEPT) - safe), safe, end);
    return text_clean(arena, safe, TEXT_LIMIT);
}

// What follows the last `marker`; else all of the text.
static const char *after_last(const char *text, const char *marker)
{
    const char *last = g_strrstr(text, marker);
    return last ? last + strlen(marker) : text;
}

const char *error_essence(const char *message)
{
    const char *essence = after_last(after_last(message, "desc = "), "Manifest generation error (cached): ");
    const char *ending = strstr(essence, COMMAND_END);
    if (!ending)
        return essence;
    // What the tool wrote follows its exit status, and warnings may come before its error.
    const char *output = strstr(ending, ": "), *error = output ? strstr(output, " Error: ") : NULL;
    return error ? error + strlen(" Error: ") : output ? output + strlen(": ") : ending + strlen("` ");
}
