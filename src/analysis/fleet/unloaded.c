// Holds the edits of each ConfigMap against the variables of a pod and its start.
#include "analysis/fleet/unloaded.h"

#include "util/text.h"

static bool reads_key(const Container *container, const char *object, const char *key)
{
    EACH (const Variable, variable, container->env)
        if (variable->from.origin == FROM_CONFIGMAP && text_is(variable->from.object, object) &&
            text_is(variable->from.key, key))
            return true;
    EACH (const Variable, whole, container->env_from)
        if (whole->from.origin == FROM_CONFIGMAP && text_is(whole->from.object, object))
            return true;
    return false;
}

Unloaded find_unloaded(Arena *arena, const Snapshot *snapshot, const Pod *pod)
{
    Unloaded found = {.object = NULL};
    EACH (const KeyValues, map, snapshot_list(snapshot, KIND_CONFIGMAP)) {
        EACH (const KeyEdit, edit, map->edits) {
            if (found.certain || !(edit->at > pod->started_at))
                continue;
            GPtrArray *keys = arena_list(arena);
            EACH (char, key, edit->keys)
                if (reads_key(&pod->container, map->record.name, key))
                    g_ptr_array_add(keys, key);
            if (keys->len)
                found = (Unloaded){.object = map->record.name,
                                   .keys = keys,
                                   .edited_at = edit->at,
                                   .certain = keys->len == edit->keys->len};
        }
    }
    return found;
}
