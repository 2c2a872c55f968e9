// Fills the times that were not watched from Events, apps' history and pods' times.
#include "analysis/timeline/timeline.h"

#include "analysis/timeline/changes.h"
#include "util/sorter.h"
#include "util/text.h"

constexpr int MOST_KEYS_NAMED = 4;

struct Timeline {
    Chronicle *chronicle;
    const Fleet *fleet;
    double from, to;
    GPtrArray *watches; // the Happenings that say when we watched
    Concern concern;
    guint next_app, next_entry;
    Sorter *sorter; // NULL until all is pieced together
};

static bool is_watch(const Happening *entry)
{
    return entry->kind == HAPPENED_WATCHING && entry->gravity == GRAVITY_PLAIN;
}

double timeline_watched_since(const Snapshot *snapshot)
{
    double since = NAN;
    EACH (const Happening, entry, snapshot_list(snapshot, KIND_HAPPENING))
        since = is_watch(entry) ? fmin(since, entry->at) : since;
    return since;
}

double timeline_dropped_until(const Snapshot *snapshot)
{
    EACH (const Happening, entry, snapshot_list(snapshot, KIND_HAPPENING))
        if (text_is(entry->id, DROPPED_ID))
            return entry->at;
    return NAN;
}

// The cluster's times are whole seconds.
static bool wants(const Timeline *timeline, double at)
{
    if (!(at >= timeline->from && at <= timeline->to))
        return false;
    EACH (const Happening, watch, timeline->watches)
        if (at > watch->at && !(at > watch->ended_at))
            return false;
    return true;
}

static void fill_from_app(const Timeline *timeline, const FleetApp *row)
{
    Chronicle *chronicle = timeline->chronicle;
    const App *app = row->app;
    for (const char *past = app->past, *end; past && (end = strchr(past, '|')); past = end + 1) {
        char digits[PAST_TIME_DIGITS + 1];
        g_strlcpy(digits, past, sizeof digits);
        const double at = (double)g_ascii_strtoull(digits, NULL, 16);
        if (at < timeline->from || end - past < PAST_TIME_DIGITS)
            break;
        if (!wants(timeline, at))
            continue;
        const char *revision = past + PAST_TIME_DIGITS;
        const int size = (int)strcspn(revision, " |");
        const bool named = revision[size] == ' ';
        const char *user = named ? revision + size + 1 : AUTO_SYNC;
        const char *lead = arena_printf(chronicle->arena, "%.*s deployed %.*s to ", (int)strcspn(user, "|"),
                                        user, size, revision);
        chronicle_add(chronicle,
                      CHANGE(HAPPENED_SYNC, at, .id = lead, .lead = lead, .tail = "", .inferred = true),
                      app->record.key);
    }
    if (row->verdict.state == APP_OK)
        return;
    if (phase_has_failed(app->phase) && wants(timeline, app->operation_finished_at))
        note_failed_sync(chronicle, app, true);
    // When an app was last reconciled does not say when it lost its controller.
    if (row->verdict.trouble > TROUBLE_CONTROLLER && wants(timeline, row->verdict.since))
        note_state(chronicle, row, row->verdict.since, true);
}

static const char *with_short_commits(Arena *arena, const char *message)
{
    static GRegex *commit;
    commit = commit ? commit : g_regex_new("\\b([0-9a-f]{7})[0-9a-f]{33}\\b", 0, 0, NULL);
    return arena_own(arena, g_regex_replace(commit, message, -1, 0, "\\1", 0, NULL), g_free);
}

// The history tells of the syncs that went well, and an app that is on its way is no news.
static void fill_from_app_event(const Timeline *timeline, const PastEvent *event)
{
    Arena *arena = timeline->chronicle->arena;
    const bool updated = text_is(event->reason, "ResourceUpdated");
    if ((text_is(event->reason, "OperationCompleted") && !event->warning) ||
        g_str_has_suffix(event->message, "-> Progressing") ||
        g_str_has_suffix(event->message, "Progressing -> Healthy") ||
        g_str_has_suffix(event->message, "OutOfSync -> Synced"))
        return;
    const bool bad = event->warning || g_str_has_suffix(event->message, "-> Degraded") ||
                     g_str_has_suffix(event->message, "-> Unknown");
    const char *tail = arena_printf(arena, ": %s", with_short_commits(arena, event->message));
    chronicle_add(timeline->chronicle,
                  CHANGE(g_str_has_prefix(event->reason, "Operation") ? HAPPENED_SYNC
                         : updated                                    ? HAPPENED_STATE
                                                                      : HAPPENED_APP,
                         event->at, .id = tail, .lead = "", .tail = tail,
                         .gravity = bad ? GRAVITY_WARNING : GRAVITY_PLAIN, .inferred = true),
                  arena_printf(arena, "%s/%s", event->record.namespace, event->object));
}

static int by_object_and_time(const void *a, const void *b)
{
    const PastEvent *one = *(const PastEvent *const *)a, *other = *(const PastEvent *const *)b;
    return strcmp(one->object, other->object) ? strcmp(one->object, other->object)
                                              : compare_numbers(one->at, other->at);
}

static void fill_from_events(const Timeline *timeline)
{
    GPtrArray *events = arena_list(timeline->chronicle->arena);
    EACH (PastEvent, event, snapshot_list(timeline->fleet->snapshot, KIND_PAST_EVENT))
        if (wants(timeline, event->at))
            g_ptr_array_add(events, event);
    g_ptr_array_sort(events, by_object_and_time);
    EACH (const PastEvent, event, events) {
        const bool of_pod = text_is(event->kind, "Pod");
        if (text_is(event->kind, "Application"))
            fill_from_app_event(timeline, event);
        else if (of_pod ? event->warning || text_is(event->reason, "Killing")
                        : !text_is(event->reason, "SuccessfulCreate"))
            chronicle_note(timeline->chronicle,
                           CHANGE(of_pod ? HAPPENED_POD : HAPPENED_SCALE, event->at, .subject = event->object,
                                  .gravity = event->warning ? GRAVITY_WARNING : GRAVITY_PLAIN,
                                  .inferred = true),
                           "%s: %s", event->object, event->message);
    }
}

static void fill_from_plane(const Timeline *timeline)
{
    const Snapshot *snapshot = timeline->fleet->snapshot;
    Chronicle *chronicle = timeline->chronicle;
    EACH (const Pod, pod, snapshot_list(snapshot, KIND_POD)) {
        if (wants(timeline, pod->created_at))
            note_pod_start(chronicle, timeline->fleet, pod, true);
        if (pod->restarts && wants(timeline, pod->last_ended_at))
            note_pod_end(chronicle, timeline->fleet, pod, pod->last_ended_at, true);
    }
    EACH (const KeyValues, settings, snapshot_list(snapshot, KIND_CONFIGMAP))
        EACH (const KeyEdit, edit, settings->edits)
            if (is_argo_setting(settings) && edit->keys->len && wants(timeline, edit->at))
                chronicle_note(
                    chronicle,
                    CHANGE(HAPPENED_SETTING, edit->at, .subject = settings->record.name, .inferred = true),
                    "%s: %s %s", settings->record.name, edit->keys->len > 1 ? "some of" : "the key",
                    text_join(chronicle->arena, edit->keys, MOST_KEYS_NAMED));
    EACH (const Project, project, snapshot_list(snapshot, KIND_PROJECT))
        if (wants(timeline, project->edited_at))
            chronicle_note(chronicle,
                           CHANGE(HAPPENED_SETTING, project->edited_at, .subject = project->record.name,
                                  .inferred = true),
                           "the project %s was edited", project->record.name);
}

static bool cluster_is_concerned(const Cluster *cluster, const Fleet *fleet, Concern concern)
{
    const FleetApp *app = fleet_app(fleet, concern.app);
    if (!cluster || concern.shard == NONE)
        return cluster && (text_is(cluster->server, concern.server) || (app && app->cluster == cluster));
    for (const Owner *owner = cluster->owners; owner; owner = owner->next)
        if (owner->controller->shard == concern.shard)
            return true;
    return !cluster->owners && cluster->placement.shard == concern.shard;
}

static bool member_is_concerned(const Fleet *fleet, const Happening *entry, const char *member,
                                Concern concern)
{
    if (entry->about_clusters)
        return text_is(member, concern.server) ||
               cluster_is_concerned(fleet_cluster(fleet, member), fleet, concern);
    const FleetApp *app = concern.app ? NULL : fleet_app(fleet, member);
    return text_is(member, concern.app) || (app && cluster_is_concerned(app->cluster, fleet, concern));
}

// An entry that has had to drop members may be about anyone. The size of the controllers is every shard's.
static bool is_concerned(const Fleet *fleet, const Happening *entry, Concern concern)
{
    if ((!concern.app && !concern.server && concern.shard == NONE) || entry->kind == HAPPENED_WATCHING ||
        entry->count > (int)entry->members->len)
        return true;
    if (concern.shard != NONE && (entry->shard == concern.shard ||
                                  (fleet->workload && text_is(entry->subject, fleet->workload->record.name))))
        return true;
    EACH (const char, member, entry->members)
        if (member_is_concerned(fleet, entry, member, concern))
            return true;
    return false;
}

// Within one second, causes stand before what they lead to.
static double place_in_time(const Happening *entry)
{
    static const int ORDER[HAPPENED_COUNT] = {
        [HAPPENED_REQUEST] = 1, [HAPPENED_SETTING] = 2, [HAPPENED_SCALE] = 3, [HAPPENED_POD] = 4,
        [HAPPENED_APP] = 5,     [HAPPENED_COMMIT] = 6,  [HAPPENED_SYNC] = 7,  [HAPPENED_OWNER] = 8,
        [HAPPENED_STATE] = 9,   [HAPPENED_FINDING] = 10};
    return floor(entry->at) * HAPPENED_COUNT + ORDER[entry->kind];
}

Timeline *timeline_begin(Arena *arena, const Fleet *fleet, double from, double to, Concern concern)
{
    Timeline *timeline = ARENA_NEW(arena, Timeline, 1);
    *timeline = (Timeline){.chronicle = chronicle_new(arena),
                           .fleet = fleet,
                           .from = from,
                           .to = to,
                           .watches = arena_list(arena),
                           .concern = concern};
    EACH (Happening, entry, snapshot_list(fleet->snapshot, KIND_HAPPENING))
        if (is_watch(entry))
            g_ptr_array_add(timeline->watches, entry);
    return timeline;
}

static bool is_within(const Timeline *timeline, const Happening *entry)
{
    return entry->at <= timeline->to &&
           (entry->lasts ? !(entry->ended_at < timeline->from) : entry->last_at >= timeline->from);
}

const GPtrArray *timeline_work(Timeline *timeline, Deadline deadline)
{
    const Fleet *fleet = timeline->fleet;
    while (timeline->next_app < fleet->apps->len) {
        fill_from_app(timeline, fleet->apps->pdata[timeline->next_app++]);
        if (deadline_passed_at(timeline->next_app, deadline))
            return NULL;
    }
    const GPtrArray *inferred = timeline->chronicle->entries,
                    *seen = snapshot_list(fleet->snapshot, KIND_HAPPENING);
    if (!timeline->sorter) {
        fill_from_events(timeline);
        fill_from_plane(timeline);
        timeline->sorter = sorter_new(timeline->chronicle->arena, inferred->len + seen->len, false);
    }
    while (timeline->next_entry < inferred->len + seen->len) {
        const guint index = timeline->next_entry++;
        Happening *entry =
            index < inferred->len ? inferred->pdata[index] : seen->pdata[index - inferred->len];
        if (is_within(timeline, entry) && is_concerned(fleet, entry, timeline->concern))
            sorter_add(timeline->sorter, (SortKey){.number = place_in_time(entry), .item = entry});
        if (deadline_passed_at(timeline->next_entry, deadline))
            return NULL;
    }
    return sorter_work(timeline->sorter, deadline);
}
