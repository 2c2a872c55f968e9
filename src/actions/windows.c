// Which windows apply to an app, and whether they let a manual sync start.
#include "actions/windows.h"

#include "actions/cron.h"
#include "analysis/fleet/settings.h"
#include "util/text.h"
#include "util/units.h"
#include "util/yaml_read.h"

typedef struct {
    Arena *arena;
    const App *app;
    const char *resolved_server; // old versions match an app that names its cluster by the URL too
    double now;
    const SyncWindow *unreadable, *blocking_deny, *blocking_allow;
    bool deny_active, allow_active;
} Check;

static bool any_glob(const GPtrArray *globs, const char *text)
{
    EACH (const char, glob, globs)
        if (text_is(glob, "*") ? text != NULL : !text_is_empty(text) && text_glob(glob, text))
            return true;
    return false;
}

static bool applies(const Check *check, const SyncWindow *window)
{
    const App *app = check->app;
    const GPtrArray *lists[] = {window->applications, window->namespaces, window->clusters};
    const bool matches[] = {
        any_glob(window->applications, app->record.name),
        any_glob(window->namespaces, text_or(app->target_namespace, "")),
        any_glob(window->clusters, app->server) || any_glob(window->clusters, app->cluster_name) ||
            any_glob(window->clusters, check->resolved_server),
    };
    int set = 0, matched = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        set += lists[i]->len > 0;
        matched += matches[i];
    }
    return matched && (!window->match_all || matched == set);
}

// GLib reads "+03:00" and "UTC+3" as offsets. Go knows no such zone, and Argo CD then goes by UTC.
static const char *zone_name(const SyncWindow *window)
{
    const char *name = text_or(window->time_zone, "UTC");
    return g_regex_match_simple("^[A-Za-z]*[+-][0-9]", name, 0, 0) ? "UTC" : name;
}

static void consider(Check *check, const SyncWindow *window)
{
    Cron cron;
    const double duration = parse_duration(window->duration);
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(zone_name(window));
    if (!zone || isnan(duration) || !cron_parse(&cron, window->schedule)) {
        check->unreadable = window;
        return;
    }
    const int64_t now = (int64_t)check->now;
    const int64_t local =
        now + g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, now));
    const bool active = cron_fired(&cron, local - whole(duration), local);
    if (text_is(window->kind, "deny") && active) {
        check->deny_active = true;
        check->blocking_deny = window->manual_sync ? check->blocking_deny : window;
    } else if (text_is(window->kind, "allow")) {
        check->allow_active |= active;
        check->blocking_allow = window->manual_sync ? check->blocking_allow : window;
    }
}

static void consider_project(Check *check, const Project *project)
{
    EACH (const SyncWindow, window, project->windows)
        if (applies(check, window))
            consider(check, window);
}

static bool label_is(const char *labels, const char *key, const char *value)
{
    size_t size = 0;
    const char *found = key ? labels_find(labels, key, strlen(key), &size) : NULL;
    return found && (!value || (strlen(value) == size && memcmp(found, value, size) == 0));
}

static bool selects(const cJSON *selector, const char *labels)
{
    JSON_EACH (pair, selector, "matchLabels")
        if (!label_is(labels, pair->string, text_or(yaml_text(pair), "")))
            return false;
    JSON_EACH (term, selector, "matchExpressions") {
        const char *relation = text_or(json_text(term, "operator"), ""), *key = json_text(term, "key");
        bool holds = text_has(relation, "Exist") && label_is(labels, key, NULL);
        JSON_EACH (value, term, "values")
            holds |= label_is(labels, key, text_or(yaml_text(value), ""));
        if (holds == text_has(relation, "Not"))
            return false;
    }
    return true;
}

static const char *consider_global_projects(Check *check, const Snapshot *snapshot, const Project *project)
{
    const char *text = key_value(snapshot_get_named(snapshot, KIND_CONFIGMAP, "argocd-cm"), "globalProjects");
    const cJSON *globals = text ? yaml_parse(check->arena, text, strlen(text), NULL) : NULL;
    if (text && !globals)
        return "the sync windows cannot be read: globalProjects in argocd-cm is not valid YAML";
    JSON_EACH (entry, globals, "") {
        const Project *global = snapshot_get_named(snapshot, KIND_PROJECT, json_text(entry, "projectName"));
        if (global && global != project && selects(json_at(entry, "labelSelector"), project->labels))
            consider_project(check, global);
    }
    return NULL;
}

static const char *resolve_server(const Snapshot *snapshot, const App *app)
{
    const Container *spec = find_controller_spec(snapshot);
    if (!spec || version_at_least(spec->version, 2, 14) || text_is_empty(app->cluster_name))
        return NULL;
    EACH (const ClusterSecret, cluster, snapshot_list(snapshot, KIND_CLUSTER))
        if (text_is(cluster->name, app->cluster_name))
            return cluster->server;
    return text_is(app->cluster_name, IN_CLUSTER_NAME) ? IN_CLUSTER_SERVER : NULL;
}

static const char *describe(Arena *arena, const SyncWindow *window)
{
    return arena_printf(arena, "\"%s\" for %s, %s", window->schedule, window->duration, zone_name(window));
}

const char *windows_refusal(Arena *arena, const Snapshot *snapshot, const App *app, double now)
{
    static const Kind NEEDED[] = {KIND_PROJECT, KIND_CONFIGMAP};
    for (size_t i = 0; i < G_N_ELEMENTS(NEEDED); i++)
        if (!snapshot_knows(snapshot, NEEDED[i]))
            return arena_printf(arena, "the sync windows cannot be read: %s",
                                text_or(snapshot->sources[NEEDED[i]].error, "still loading"));
    const char *name = text_or(app->project, "default");
    const Project *project = snapshot_get_named(snapshot, KIND_PROJECT, name);
    if (!project)
        return arena_printf(arena, "the sync windows cannot be read: there is no project %s", name);

    Check check = {.arena = arena, .app = app, .resolved_server = resolve_server(snapshot, app), .now = now};
    consider_project(&check, project);
    const char *failure = consider_global_projects(&check, snapshot, project);
    if (failure)
        return failure;
    if (check.unreadable)
        return arena_printf(arena, "a sync window of project %s cannot be read (%s)", name,
                            describe(arena, check.unreadable));
    if (check.blocking_deny)
        return arena_printf(arena, "a deny sync window of project %s is active (%s)", name,
                            describe(arena, check.blocking_deny));
    if (!check.deny_active && !check.allow_active && check.blocking_allow)
        return arena_printf(arena, "project %s allows syncs only in a sync window (%s)", name,
                            describe(arena, check.blocking_allow));
    return NULL;
}
