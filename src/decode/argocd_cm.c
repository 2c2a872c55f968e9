// Holds each value against the shape of the Go type that Argo CD reads it into.
#include "decode/argocd_cm.h"

#include "util/text.h"
#include "util/yaml_read.h"

#define CUSTOMIZATIONS "resource.customizations."

typedef struct {
    const char *glob;
    bool is_yaml, is_list;
    const char *lists[3]; // members, of the map or of each item, that must be lists
} Shape;

static const Shape SHAPES[] = {
    {.glob = "resource.{in,ex}clusions",
     .is_yaml = true,
     .is_list = true,
     .lists = {"apiGroups", "kinds", "clusters"}},
    {.glob = "resource.{customizations,compareoptions}", .is_yaml = true},
    {.glob = "globalProjects", .is_yaml = true, .is_list = true},
    {.glob = CUSTOMIZATIONS "ignore{Differences,ResourceUpdates}.*",
     .is_yaml = true,
     .lists = {"jsonPointers", "jqPathExpressions", "managedFieldsManagers"}},
    {.glob = CUSTOMIZATIONS "knownTypeFields.*", .is_yaml = true, .is_list = true},
    {.glob = CUSTOMIZATIONS "{health,actions,useOpenLibs}.*"},
};

static const char *map_flaw(Arena *arena, const Shape *shape, const cJSON *map)
{
    if (json_has(map, "") && !cJSON_IsObject(map))
        return arena_printf(arena, "line %d: a map is wanted", yaml_line(map));
    for (size_t i = 0; i < G_N_ELEMENTS(shape->lists) && shape->lists[i]; i++) {
        const cJSON *member = json_member(map, shape->lists[i]);
        if (json_has(member, "") && !cJSON_IsArray(member))
            return arena_printf(arena, "line %d: %s must be a list", yaml_line(member), shape->lists[i]);
    }
    return NULL;
}

static const char *value_flaw(Arena *arena, const Shape *shape, const char *text)
{
    g_autoptr(GError) error = NULL;
    const cJSON *root = yaml_parse(arena, text, strlen(text), &error);
    if (!root)
        return arena_strdup(arena, error->message);
    if (!shape->is_list)
        return map_flaw(arena, shape, root);
    if (json_has(root, "") && !cJSON_IsArray(root))
        return "a list is wanted";
    const char *flaw = NULL;
    JSON_EACH (item, root, "")
        flaw = flaw ? flaw : map_flaw(arena, shape, item);
    return flaw;
}

static const char *key_flaw(Arena *arena, const char *key, const char *text)
{
    if (text_glob(CUSTOMIZATIONS "*.*_*_*", key))
        return "its name may hold one _ only, between the group and the kind";
    for (const Shape *shape = SHAPES; shape < SHAPES + G_N_ELEMENTS(SHAPES); shape++)
        if (text_glob(shape->glob, key))
            return shape->is_yaml ? value_flaw(arena, shape, text) : NULL;
    return text_glob(CUSTOMIZATIONS "*.*", key) ? "there is no such type of customization" : NULL;
}

void decode_config_flaw(KeyValues *values, const cJSON *data)
{
    JSON_EACH (entry, data, "") {
        g_autoptr(Arena) scratch = arena_new(KIB);
        const char *flaw = entry->string && cJSON_IsString(entry)
                               ? key_flaw(scratch, entry->string, entry->valuestring)
                               : NULL;
        if (flaw) {
            values->bad_key = text_keep(values->record.arena, entry->string);
            values->flaw = text_keep(values->record.arena, flaw);
            return;
        }
    }
}
