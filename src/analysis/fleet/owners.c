// Follows the owner references and the resource tracking of Argo CD.
#include "analysis/fleet/owners.h"

#include "analysis/fleet/settings.h"
#include "util/text.h"

const char *app_set_key(Arena *arena, const App *app)
{
    return app->set ? arena_printf(arena, "%s/%s", app->record.namespace, app->set) : NULL;
}

const AppSet *app_set(const Snapshot *snapshot, const App *app)
{
    if (!app->set)
        return NULL;
    g_autoptr(Arena) scratch = arena_new(256);
    return snapshot_get(snapshot, KIND_APPSET, app_set_key(scratch, app));
}

const GPtrArray *watched_namespaces(Arena *arena, const Snapshot *snapshot)
{
    return setting_app_namespaces(
        &(Lookup){.arena = arena, .snapshot = snapshot, .container = find_controller_spec(snapshot)});
}

bool set_is_ours(const Snapshot *snapshot, const GPtrArray *namespaces, const AppSet *set)
{
    return text_is(set->record.namespace, snapshot->namespace) || !isnan(set->unseen_since) ||
           app_namespace_matches(namespaces, set->record.namespace);
}

const char *tracking_label(const Snapshot *snapshot)
{
    const KeyValues *settings = snapshot_get_named(snapshot, KIND_CONFIGMAP, "argocd-cm");
    const Container *controller = find_controller_spec(snapshot);
    const char *usual =
        version_at_least(controller ? controller->version : NULL, 3, 0) ? "annotation" : "label";
    return text_is(text_or(key_value(settings, "application.resourceTrackingMethod"), usual), "label")
               ? text_or(key_value(settings, "application.instanceLabelKey"), "app.kubernetes.io/instance")
               : NULL;
}

const char *app_claimed_parent(Arena *arena, const Snapshot *snapshot, const App *app, const char *label)
{
    size_t size = 0;
    const char *value = label ? labels_find(app->labels, label, strlen(label), &size) : NULL;
    const char *name = text_or(app->tracked_by, value ? text_keep_sized(arena, value, size) : NULL);
    const char *key = text_is_empty(name) ? NULL : app_key_of_cache_name(arena, name, snapshot->namespace);
    return text_is(key, app->record.key) ? NULL : key;
}
