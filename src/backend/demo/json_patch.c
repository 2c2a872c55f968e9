// Applies a JSON Patch as strictly as the API server does: what a path leads through must exist.
#include "backend/demo/json_patch.h"

#include "util/text.h"

static const char *unescape(char *name)
{
    char *to = name;
    for (const char *from = name; *from; from++) {
        if (*from == '~' && from[1]) {
            from++;
            *to++ = *from == '1' ? '/' : '~';
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return name;
}

static bool apply_change(cJSON *parent, const cJSON *change)
{
    g_autofree char *path = g_strdup(text_or(json_text(change, "path"), ""));
    if (*path != '/')
        return false;
    char *rest = path + 1;
    const char *name = unescape(strsep(&rest, "/"));
    for (; rest; name = unescape(strsep(&rest, "/")))
        parent = json_member(parent, name);
    const char *verb = json_text(change, "op");
    const cJSON *value = json_member(change, "value"), *old = json_member(parent, name);
    if (text_is(verb, "test"))
        return cJSON_Compare(old, value, true);
    const bool sets = text_is(verb, "add") || (old && text_is(verb, "replace"));
    const bool removes = old && text_is(verb, "remove");
    if (!cJSON_IsObject(parent) || !((sets && value) || removes))
        return false;
    cJSON_DeleteItemFromObjectCaseSensitive(parent, name);
    if (sets)
        cJSON_AddItemToObject(parent, name, cJSON_Duplicate(value, true));
    return true;
}

bool json_patch_apply(cJSON *target, const cJSON *changes)
{
    JSON_EACH (change, changes, "")
        if (!apply_change(target, change))
            return false;
    return true;
}
