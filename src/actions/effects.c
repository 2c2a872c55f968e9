// Follows pruneObject, applyObject and runTasks in Argo CD's gitops-engine.
#include "actions/effects.h"

#include "analysis/fleet/settings.h"
#include "decode/cache.h"
#include "decode/common.h"
#include "util/units.h"

#define PRUNE_PREFIX "Prune="

// Each list ends with NULL.
typedef struct {
    const char *const *live, *const *target;
    bool exists;
} ResourceOptions;

static const char *const NO_OPTIONS[] = {NULL};

typedef struct {
    const cJSON *object;
    const char *version;
    double now;
} Sync;

// The title leaves the group out.
static char *resource_key(Arena *arena, const cJSON *resource)
{
    return arena_printf(arena, "%s/%s", text_or(json_text(resource, "group"), ""),
                        decode_resource_title(arena, resource));
}

static const char *const *decode_options(Arena *arena, const cJSON *resource, const char *state)
{
    if (!text_has(json_text(resource, state), OPTIONS_ANNOTATION))
        return NO_OPTIONS;
    g_autoptr(Arena) scratch = arena_new(0);
    const char *text =
        decode_annotation(decode_embedded(scratch, json_text(resource, state)), OPTIONS_ANNOTATION);
    char **options = arena_own(arena, g_strsplit(text_or(text, ""), ",", -1), (GDestroyNotify)g_strfreev);
    for (char **option = options; *option; option++)
        g_strstrip(*option);
    return (const char *const *)options;
}

GHashTable *decode_resource_options(Arena *arena, const cJSON *resources)
{
    GHashTable *by_key = arena_map(arena);
    JSON_EACH (resource, resources, "") {
        ResourceOptions *options = ARENA_NEW(arena, ResourceOptions, 1);
        *options = (ResourceOptions){
            .live = decode_options(arena, resource, "liveState"),
            .target = decode_options(arena, resource, "targetState"),
            .exists = !text_is(text_or(json_text(resource, "liveState"), "null"), "null"),
        };
        g_hash_table_insert(by_key, resource_key(arena, resource), options);
    }
    return by_key;
}

bool app_has_sync_option(const cJSON *object, const char *option)
{
    return json_find(object, "spec.syncPolicy.syncOptions", "", option);
}

static const char *own_prune_option(const ResourceOptions *options)
{
    for (const char *const *option = options->live; *option; option++)
        if (g_str_has_prefix(*option, PRUNE_PREFIX))
            return *option;
    return NULL;
}

static const char *app_prune_option(const Sync *sync)
{
    JSON_EACH (option, sync->object, "spec.syncPolicy.syncOptions")
        if (g_str_has_prefix(text_or(json_text(option, ""), ""), PRUNE_PREFIX))
            return option->valuestring;
    return NULL;
}

// An approval holds for every operation that starts before the time in it.
static bool is_approved(const Sync *sync)
{
    return parse_time(decode_annotation(sync->object, APPROVAL_ANNOTATION)) > sync->now;
}

static Fate fate_of_leftover(const Sync *sync, const ResourceOptions *options)
{
    if (!options)
        return FATE_UNKNOWN;
    const char *own = own_prune_option(options);
    const char *option = own || !version_at_least(sync->version, 3, 4) ? own : app_prune_option(sync);
    const bool protected = text_is(option, "Prune=false");
    const bool asks =
        text_is(option, "Prune=confirm") && version_at_least(sync->version, 2, 14) && !is_approved(sync);
    const bool rests_on_version = asks || (protected && !own);
    if (rests_on_version && !version_is_known(sync->version))
        return FATE_UNKNOWN;
    return protected ? FATE_PROTECTED : asks ? FATE_NEEDS_APPROVAL : FATE_PRUNED;
}

static bool asks_for(const Sync *sync, const ResourceOptions *options, const char *option)
{
    return g_strv_contains(options->target, option) ||
           (version_at_least(sync->version, 3, 3) && g_strv_contains(options->live, option));
}

static Fate fate_of_applied(const Sync *sync, const cJSON *resource, const ResourceOptions *options)
{
    const bool skipped = app_has_sync_option(sync->object, "ApplyOutOfSyncOnly=true") &&
                         text_is(json_text(resource, "status"), "Synced");
    if (!options || !options->exists || skipped)
        return FATE_APPLIED;
    const bool replace = asks_for(sync, options, "Replace=true"),
               force = asks_for(sync, options, "Force=true");
    if (!replace && !app_has_sync_option(sync->object, "Replace=true"))
        return force ? FATE_FORCED : FATE_APPLIED;
    // These two are never deleted for it, since all that they hold would go with them.
    const char *kind = json_text(resource, "kind");
    if (force && !text_is(kind, "Namespace") && !text_is(kind, "CustomResourceDefinition"))
        return FATE_RECREATED;
    return replace ? FATE_REPLACED : FATE_APPLIED;
}

const GArray *sync_effects(Arena *arena, const cJSON *object, const GPtrArray *resources, GHashTable *options,
                           const char *version, double now)
{
    const Sync sync = {.object = object, .version = version, .now = now};
    g_autoptr(Arena) scratch = arena_new(0);
    GArray *effects = arena_array(arena, sizeof(Effect));
    EACH (const cJSON, resource, resources) {
        const ResourceOptions *own =
            options ? g_hash_table_lookup(options, resource_key(scratch, resource)) : NULL;
        const Fate fate = json_is_true(resource, "requiresPruning") ? fate_of_leftover(&sync, own)
                                                                    : fate_of_applied(&sync, resource, own);
        if (fate == FATE_APPLIED || json_is_true(resource, "hook"))
            continue;
        const Effect effect = {.resource = decode_resource_title(arena, resource), .fate = fate};
        g_array_append_val(effects, effect);
    }
    return effects;
}
