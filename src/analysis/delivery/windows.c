// Which windows apply to an app, and whether they let a sync start.
#include "analysis/delivery/windows.h"

#include "analysis/delivery/cron.h"
#include "analysis/fleet/settings.h"
#include "util/text.h"
#include "util/units.h"
#include "util/yaml_read.h"

// How far ahead the end of a hold is looked for.
constexpr int HORIZON = 35 * DAY;
constexpr int MOST_RENEWALS = 2000;

struct Windows {
    Arena *arena;
    const Snapshot *snapshot;
    double now;
    bool match_by_url; // old versions match an app that names its cluster by the URL too
    GHashTable *by_project;
};

// A window as it stands now.
typedef struct {
    const SyncWindow *spec;
    const char *project;
    bool readable, active, denies;
    double changed_at; // when it last opened or closed; NAN if not within the horizon
    double changes_at; // when it closes, or next opens; INFINITY if not within the horizon
    const char *until; // the same, in its own zone
} Window;

typedef struct {
    GPtrArray *windows; // its own, and those of its global projects
    const char *failure;
    double changed_at; // when one of them last opened, closed or was edited
} Schedule;

static bool any_glob(const GPtrArray *globs, const char *text)
{
    EACH (const char, glob, globs)
        if (text_is(glob, "*") ? text != NULL : !text_is_empty(text) && text_glob(glob, text))
            return true;
    return false;
}

static bool applies(const SyncWindow *window, const App *app, const char *resolved_server)
{
    const GPtrArray *lists[] = {window->applications, window->namespaces, window->clusters};
    const bool matches[] = {
        any_glob(window->applications, app->record.name),
        any_glob(window->namespaces, text_or(app->target_namespace, "")),
        any_glob(window->clusters, app->server) || any_glob(window->clusters, app->cluster_name) ||
            any_glob(window->clusters, resolved_server),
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

// A window that fires again before it has closed stays open.
static int64_t find_closing(const Cron *cron, int64_t duration, int64_t now)
{
    int64_t time = now;
    for (int renewals = 0; renewals < MOST_RENEWALS && time - now < HORIZON; renewals++) {
        const int64_t fired = cron_last(cron, time - duration, time);
        if (fired == NONE)
            return time;
        time = fired + duration;
    }
    return NONE;
}

static Window *work_out(const Windows *windows, const Project *project, const SyncWindow *spec)
{
    Window *window = ARENA_NEW(windows->arena, Window, 1);
    *window = (Window){.spec = spec, .project = project->record.name, .denies = text_is(spec->kind, "deny")};
    Cron cron;
    const double duration = parse_duration(spec->duration);
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(zone_name(spec));
    window->readable = zone && !isnan(duration) && cron_parse(&cron, spec->schedule);
    if (!window->readable)
        return window;
    const int64_t now = (int64_t)windows->now;
    const int64_t offset =
        g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, now));
    const int64_t local = now + offset, opened = cron_first(&cron, local - whole(duration), local);
    window->active = opened != NONE;
    const int64_t fired =
        window->active ? opened : cron_last(&cron, local - whole(duration) - HORIZON, local);
    window->changed_at = fired == NONE ? NAN : (double)(fired - offset) + (window->active ? 0 : duration);
    const int64_t change = window->active ? find_closing(&cron, whole(duration), local)
                                          : cron_first(&cron, local, local + HORIZON);
    window->changes_at = change == NONE ? INFINITY : (double)(change - offset);
    g_autoptr(GDateTime) clock = change == NONE ? NULL : g_date_time_new_from_unix_utc(change);
    g_autofree char *time =
        clock ? g_date_time_format(clock, change / DAY == local / DAY ? "%H:%M" : "%F %H:%M") : NULL;
    window->until =
        time ? arena_printf(windows->arena, " until %s %s", time, zone_name(spec)) : ", with no end in sight";
    return window;
}

static void add_windows(const Windows *windows, Schedule *schedule, const Project *project)
{
    schedule->changed_at = fmax(schedule->changed_at, project->edited_at);
    EACH (const SyncWindow, spec, project->windows) {
        Window *window = work_out(windows, project, spec);
        schedule->changed_at = fmax(schedule->changed_at, window->changed_at);
        g_ptr_array_add(schedule->windows, window);
    }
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

// Returns why it cannot be filled, or NULL.
static const char *fill_schedule(const Windows *windows, Schedule *schedule, const char *name)
{
    static const Kind NEEDED[] = {KIND_PROJECT, KIND_CONFIGMAP};
    const Snapshot *snapshot = windows->snapshot;
    for (size_t i = 0; i < G_N_ELEMENTS(NEEDED); i++)
        if (!snapshot_knows(snapshot, NEEDED[i]))
            return text_or(snapshot->sources[NEEDED[i]].error, "still loading");
    const Project *project = snapshot_get_named(snapshot, KIND_PROJECT, name);
    if (!project)
        return arena_printf(windows->arena, "there is no project %s", name);
    add_windows(windows, schedule, project);

    const char *text = key_value(snapshot_get_named(snapshot, KIND_CONFIGMAP, "argocd-cm"), "globalProjects");
    const cJSON *globals = text ? yaml_parse(windows->arena, text, strlen(text), NULL) : NULL;
    JSON_EACH (entry, globals, "") {
        const Project *global = snapshot_get_named(snapshot, KIND_PROJECT, json_text(entry, "projectName"));
        if (global && global != project && selects(json_at(entry, "labelSelector"), project->labels))
            add_windows(windows, schedule, global);
    }
    return text && !globals ? "globalProjects in argocd-cm is not valid YAML" : NULL;
}

static const Schedule *schedule_of(Windows *windows, const char *project)
{
    Schedule *schedule = g_hash_table_lookup(windows->by_project, project);
    if (!schedule) {
        schedule = ARENA_NEW(windows->arena, Schedule, 1);
        schedule->windows = arena_list(windows->arena);
        schedule->failure = fill_schedule(windows, schedule, project);
        g_hash_table_insert(windows->by_project, (char *)project, schedule);
    }
    return schedule;
}

static const char *resolve_server(const Windows *windows, const App *app)
{
    if (!windows->match_by_url || text_is_empty(app->cluster_name))
        return NULL;
    EACH (const ClusterSecret, cluster, snapshot_list(windows->snapshot, KIND_CLUSTER))
        if (text_is(cluster->name, app->cluster_name))
            return cluster->server;
    return text_is(app->cluster_name, IN_CLUSTER_NAME) ? IN_CLUSTER_SERVER : NULL;
}

Windows *windows_new(Arena *arena, const Snapshot *snapshot, double now)
{
    const Container *spec = find_controller_spec(snapshot);
    Windows *windows = ARENA_NEW(arena, Windows, 1);
    *windows = (Windows){.arena = arena,
                         .snapshot = snapshot,
                         .now = now,
                         .match_by_url = spec && !version_at_least(spec->version, 2, 14),
                         .by_project = arena_map(arena)};
    return windows;
}

// The window that stands in the way: one that cannot be read, the deny that lasts longest, or the allow that
// opens soonest. Only a sync by hand passes those that have manualSync.
static const Window *find_obstacle(const Windows *windows, const Schedule *schedule, const App *app,
                                   bool by_hand)
{
    const char *server = schedule->windows->len ? resolve_server(windows, app) : NULL;
    const Window *deny = NULL, *allow = NULL;
    bool any_active = false;
    EACH (const Window, window, schedule->windows) {
        if (!applies(window->spec, app, server))
            continue;
        if (!window->readable)
            return window;
        const bool allows = text_is(window->spec->kind, "allow");
        any_active |= window->active && (allows || window->denies);
        if (by_hand && window->spec->manual_sync)
            continue;
        if (window->denies && window->active && (!deny || window->changes_at > deny->changes_at))
            deny = window;
        if (allows && (!allow || window->changes_at < allow->changes_at))
            allow = window;
    }
    return deny ? deny : any_active ? NULL : allow;
}

static const char *describe(Arena *arena, const SyncWindow *window)
{
    return arena_printf(arena, "\"%s\" for %s, %s", window->schedule, window->duration, zone_name(window));
}

// Why the app's windows cannot be judged; else NULL, with the obstacle or NULL in `window`.
static const char *look(Windows *windows, const App *app, bool by_hand, const Window **window)
{
    Arena *arena = windows->arena;
    const Schedule *schedule = schedule_of(windows, text_or(app->project, "default"));
    if (schedule->failure)
        return arena_printf(arena, "the sync windows cannot be read: %s", schedule->failure);
    *window = find_obstacle(windows, schedule, app, by_hand);
    return !*window || (*window)->readable
               ? NULL
               : arena_printf(arena, "a sync window of project %s cannot be read (%s)", (*window)->project,
                              describe(arena, (*window)->spec));
}

const char *windows_refusal(Windows *windows, const App *app)
{
    const Window *window = NULL;
    const char *failure = look(windows, app, true, &window);
    if (failure || !window)
        return failure;
    return arena_printf(windows->arena,
                        window->denies ? "a deny sync window of project %s is active (%s)"
                                       : "project %s allows syncs only in a sync window (%s)",
                        window->project, describe(windows->arena, window->spec));
}

Hold windows_hold(Windows *windows, const App *app)
{
    const Window *window = NULL;
    const char *failure = look(windows, app, false, &window);
    if (failure || !window)
        return (Hold){.reason = failure,
                      .since = schedule_of(windows, text_or(app->project, "default"))->changed_at,
                      .unreadable = failure,
                      .invalid = window};
    return (Hold){.reason = arena_printf(windows->arena, "%s window of project %s%s (%s)",
                                         window->denies ? "deny" : "outside the allow", window->project,
                                         window->until, describe(windows->arena, window->spec)),
                  .since = window->changed_at};
}
