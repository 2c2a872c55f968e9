// An app's tree, its diff, and any cache entry, for their pages.
#include "decode/common.h"
#include "decode/details.h"

static Manifest state_of(const cJSON *resource, const char *name)
{
    const char *text = json_text(resource, name);
    return (Manifest){.text = text_is(text, "null") ? NULL : text_or(text, NULL)};
}

// Argo CD compares the live object, less what is to be ignored, with what applying the manifest would leave.
// For a resource that is no longer in Git, it stores no comparison.
const GPtrArray *decode_resource_versions(Arena *arena, const cJSON *resources)
{
    GPtrArray *list = arena_list(arena);
    JSON_EACH (resource, resources, "") {
        const bool in_git = state_of(resource, "targetState").text;
        const Manifest live = state_of(resource, in_git ? "normalizedLiveState" : "liveState");
        const Manifest desired = in_git ? state_of(resource, "predictedLiveState") : (Manifest){};
        if (json_is_true(resource, "hook") || text_is(live.text, desired.text))
            continue;
        ResourceVersions *versions = ARENA_NEW(arena, ResourceVersions, 1);
        *versions =
            (ResourceVersions){.ref = decode_resource(arena, resource), .live = live, .desired = desired};
        g_ptr_array_add(list, versions);
    }
    return list;
}

static const char *read_info(Arena *arena, const cJSON *node)
{
    static const struct {
        const char *name, *lead;
    } SHOWN[] = {{.name = "Status Reason", .lead = ""},
                 {.name = "Containers", .lead = "ready "},
                 {.name = "Restart Count", .lead = "restarts "},
                 {.name = "Revision", .lead = ""}};
    g_autoptr(GString) info = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(SHOWN); i++) {
        const char *value = json_text(json_find(node, "info", "name", SHOWN[i].name), "value");
        if (value)
            g_string_append_printf(info, "%s%s%s", info->len ? " · " : "", SHOWN[i].lead, value);
    }
    return info->len ? text_keep(arena, info->str) : NULL;
}

static const GPtrArray *read_nodes(Arena *arena, const GPtrArray *parts, const char *member)
{
    GPtrArray *nodes = arena_list(arena);
    EACH (const cJSON, part, parts) {
        JSON_EACH (entry, part, member) {
            const ResourceRef ref = decode_resource(arena, entry);
            const ResourceRef parent = decode_resource(arena, json_first(entry, "parentRefs"));
            TreeNode *node = ARENA_NEW(arena, TreeNode, 1);
            *node =
                (TreeNode){.ref = ref,
                           .id = resource_id(arena, &ref),
                           .parent_id = json_first(entry, "parentRefs") ? resource_id(arena, &parent) : NULL,
                           .version = json_keep(arena, entry, "version"),
                           .uid = json_keep(arena, entry, "uid"),
                           .info = read_info(arena, entry),
                           .created_at = json_time(entry, "createdAt"),
                           .health = json_keep(arena, entry, "health.status"),
                           .message = json_keep(arena, entry, "health.message")};
            g_ptr_array_add(nodes, node);
        }
    }
    return nodes;
}

const ResourceTree *decode_tree(Arena *arena, const GPtrArray *parts)
{
    ResourceTree *tree = ARENA_NEW(arena, ResourceTree, 1);
    *tree = (ResourceTree){.nodes = read_nodes(arena, parts, "nodes"),
                           .orphans = read_nodes(arena, parts, "orphanedNodes")};
    return tree;
}

const CacheValue *decode_entry_value(Arena *arena, const Family *family, RedisValue value)
{
    const bool is_rendering = family == FAMILY_MANIFESTS;
    GPtrArray *manifests = arena_list(arena);
    const cJSON *item = is_rendering                ? json_first(value.json, "manifestResponse.manifests")
                        : cJSON_IsArray(value.json) ? value.json->child
                                                    : value.json;
    for (; item; item = item->next) {
        Manifest *manifest = ARENA_NEW(arena, Manifest, 1);
        *manifest = is_rendering ? (Manifest){.text = json_text(item, "")} : (Manifest){.node = item};
        g_ptr_array_add(manifests, manifest);
    }
    CachedError error = {.follow_up.record.arena = arena};
    decode_cached_error(&error, value.json);
    CacheValue *result = ARENA_NEW(arena, CacheValue, 1);
    *result = (CacheValue){
        .is_rendering = is_rendering,
        .has_manifests = json_has(value.json, "manifestResponse"),
        .manifests = manifests,
        .namespace = json_keep(arena, value.json, "manifestResponse.namespace"),
        .error = error.message,
        .whole_error = text_keep_up_to(arena, json_text(value.json, "mostRecentError"), MESSAGE_LIMIT),
        .first_failure_at = error.first_failure_at,
        .failures = error.failures,
        .corrupt = value.corrupt,
    };
    return result;
}
