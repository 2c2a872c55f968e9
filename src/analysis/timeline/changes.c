// Walks two fleets side by side: their apps, and who owns their clusters.
#include "analysis/timeline/changes.h"

#include "analysis/delivery/verdict.h"
#include "util/text.h"

Changes *changes_begin(Arena *arena)
{
    Changes *changes = ARENA_NEW(arena, Changes, 1);
    *changes = (Changes){.chronicle = chronicle_new(arena), .owners = arena_map(arena)};
    return changes;
}

static void note_commits(Chronicle *chronicle, const App *old, const App *app, double now)
{
    Arena *arena = chronicle->arena;
    // An app that cannot be compared names its branch for a revision.
    if (text_is(old->revision, app->revision) || !old->revision || text_is(app->sync, "Unknown"))
        return;
    const GPtrArray *revisions = comma_items(arena, app->revision);
    EACH (const char, revision, revisions) {
        if (text_is(revision, comma_item(arena, old->revision, (int)revision_index)) ||
            (text_is(old->sync, "Unknown") &&
             text_is(revision, comma_item(arena, old->deployed, (int)revision_index))))
            continue;
        const char *brief = short_revisions(arena, revision);
        chronicle_add(chronicle,
                      CHANGE(HAPPENED_COMMIT, now, .id = revision, .subject = brief,
                             .lead = arena_printf(arena, "%s became the target of ", brief), .tail = ""),
                      app->record.key);
    }
}

static void note_sync(Chronicle *chronicle, const App *app)
{
    Arena *arena = chronicle->arena;
    const char *lead = arena_printf(arena, "%s started a %s of ",
                                    app->healing ? "self-heal" : text_or(app->initiator, "somebody"),
                                    app->dry_run ? "dry run" : "sync");
    const char *tail = app->tried_revision || app->revision
                           ? arena_printf(arena, " to %s",
                                          short_revisions(arena, text_or(app->tried_revision, app->revision)))
                           : "";
    chronicle_add(chronicle,
                  CHANGE(HAPPENED_SYNC, app->operation_started_at,
                         .id = arena_printf(arena, "%s%s", lead, tail), .lead = lead, .tail = tail),
                  app->record.key);
}

void note_failed_sync(Chronicle *chronicle, const App *app, bool inferred)
{
    Arena *arena = chronicle->arena;
    const char *tail =
        arena_printf(arena, " failed: %s", error_essence(text_or(app->operation_message, "no message")));
    chronicle_add(chronicle,
                  CHANGE(HAPPENED_SYNC, app->operation_finished_at, .id = tail, .lead = "the sync of ",
                         .tail = tail, .gravity = GRAVITY_WARNING, .inferred = inferred),
                  app->record.key);
}

void note_state(Chronicle *chronicle, const FleetApp *row, double at, bool inferred)
{
    Arena *arena = chronicle->arena;
    const Verdict *verdict = &row->verdict;
    const char *name = app_state_name(verdict->state);
    const bool grave =
        verdict->state == APP_FROZEN || verdict->state == APP_BROKEN || verdict->state == APP_FAILING;
    chronicle_add(chronicle,
                  CHANGE(HAPPENED_STATE, at,
                         .id = arena_printf(arena, "%s %u %u %s", name, verdict->trouble, verdict->likeness,
                                            verdict->trouble == TROUBLE_CONTROLLER ? verdict->reason : ""),
                         .lead = "",
                         .tail = arena_printf(arena, " became %s%s%s", name, verdict->trouble ? ": " : "",
                                              verdict->trouble ? verdict->reason : ""),
                         .gravity = !verdict->trouble ? GRAVITY_PLAIN
                                    : grave           ? GRAVITY_CRITICAL
                                                      : GRAVITY_WARNING,
                         .inferred = inferred),
                  row->app->record.key);
}

// A recovery is another matter than the end of a rollout, and must not be lost among those.
static void note_new_state(Chronicle *chronicle, const FleetApp *old, const FleetApp *new, double now)
{
    const AppState was = old->verdict.state;
    if (new->verdict.state != APP_OK) {
        note_state(chronicle, new, now, false);
        return;
    }
    const char *tail = arena_printf(chronicle->arena, " went from %s to ok", app_state_name(was));
    chronicle_add(chronicle,
                  CHANGE(HAPPENED_STATE, now, .id = tail, .lead = "", .tail = tail, .gravity = GRAVITY_GOOD),
                  new->app->record.key);
}

static void note_autosync(Chronicle *chronicle, const App *app, double now)
{
    const char *paused = app->notes->paused, *end = paused ? g_strrstr(paused, " at ") : NULL;
    const char *tail =
        app->automated ? " was turned on"
        : end          ? arena_printf(chronicle->arena, " was turned off %.*s", (int)(end - paused), paused)
                       : " was turned off";
    chronicle_add(chronicle, CHANGE(HAPPENED_SETTING, now, .id = tail, .lead = "auto-sync of ", .tail = tail),
                  app->record.key);
}

static void note_presence(Chronicle *chronicle, const FleetApp *row, const char *tail, double now)
{
    chronicle_add(chronicle, CHANGE(HAPPENED_APP, now, .id = tail, .lead = "", .tail = tail),
                  arena_strdup(chronicle->arena, row->app->record.key));
}

static void note_app_changes(Chronicle *chronicle, const FleetApp *old, const FleetApp *new, double now)
{
    const App *was = old->app, *app = new->app;
    const AppState state = new->verdict.state;
    // That an app is deploying is said by its sync.
    const bool under_way = state == APP_DEPLOYING || (state == APP_WAITING && !new->verdict.trouble);
    const bool differs = old->verdict.state != state || (state == APP_WAITING && !old->verdict.trouble);
    if (differs && !under_way && state != APP_UNKNOWN && !was->outline)
        note_new_state(chronicle, old, new, now);
    if (was == app || was->outline || app->outline)
        return;
    const bool started = app->operation_started_at > fmax(was->operation_started_at, 0);
    // The comparison that found a commit came before the sync that it led to.
    const double compared_at = app->reconciled_at > was->reconciled_at ? app->reconciled_at : now;
    note_commits(chronicle, was, app,
                 fmin(fmin(now, compared_at), started ? app->operation_started_at : NAN));
    if (started)
        note_sync(chronicle, app);
    if (phase_has_failed(app->phase) && !isnan(app->operation_finished_at) &&
        (started || !phase_has_failed(was->phase)))
        note_failed_sync(chronicle, app, false);
    if (was->automated != app->automated)
        note_autosync(chronicle, app, now);
}

// NULL while it cannot be seen.
static const char *describe_owners(Arena *arena, const Cluster *cluster)
{
    GPtrArray *shards = arena_list(arena);
    for (const Owner *owner = cluster->owners; owner; owner = owner->next)
        g_ptr_array_add(shards, arena_printf(arena, "%d", owner->controller->shard));
    g_ptr_array_sort(shards, text_compare_items);
    if (shards->len)
        return arena_printf(arena, "shard%s %s", shards->len > 1 ? "s" : "",
                            text_join(arena, shards, shards->len));
    return cluster->state == OWNERSHIP_UNOWNED ? "no controller" : NULL;
}

static void note_owners(Changes *changes, const Changes *earlier, const Fleet *fleet)
{
    Arena *arena = changes->chronicle->arena;
    EACH (const Cluster, cluster, fleet->clusters) {
        const char *was = earlier ? g_hash_table_lookup(earlier->owners, cluster->server) : NULL;
        const char *is = describe_owners(arena, cluster);
        g_hash_table_insert(changes->owners, (char *)cluster->server,
                            is ? (char *)is : arena_strdup(arena, was));
        if (!was || !is || text_is(was, is))
            continue;
        const char *tail = arena_printf(arena, " went from %s to %s", was, is);
        Happening *entry = chronicle_add(
            changes->chronicle,
            CHANGE(HAPPENED_OWNER, fleet->now, .id = tail, .lead = "", .tail = tail, .about_clusters = true,
                   .gravity = cluster->owners && !cluster->owners->next ? GRAVITY_PLAIN : GRAVITY_WARNING),
            cluster->server);
        // The shard that has them now is known by its clusters.
        entry->shard = g_str_has_prefix(was, "shard ") ? text_to_int(was + strlen("shard ")) : NONE;
    }
}

// While a list is being read, what is not in it yet has neither come nor gone.
static bool has_whole_list(const Fleet *fleet)
{
    return snapshot_has(fleet->snapshot, KIND_APP) && snapshot_settled(fleet->snapshot, KINDS_APPS);
}

static bool walk_apps(Changes *changes, const Fleet *before, const Fleet *after, Deadline deadline)
{
    for (guint steps = 1; changes->next_old < before->apps->len || changes->next_new < after->apps->len;
         steps++) {
        const FleetApp *old = changes->next_old < before->apps->len ? before->apps->pdata[changes->next_old]
                                                                    : NULL,
                       *new = changes->next_new < after->apps->len ? after->apps->pdata[changes->next_new]
                                                                   : NULL;
        const int order = !old                   ? 1
                          : !new                 ? -1
                          : old->app == new->app ? 0
                                                 : strcmp(old->app->record.key, new->app->record.key);
        changes->next_old += order <= 0;
        changes->next_new += order >= 0;
        if (old && order < 0)
            note_presence(changes->chronicle, old, " went", after->now);
        else if (new && order > 0)
            note_presence(changes->chronicle, new, " appeared", after->now);
        else if (old && new)
            note_app_changes(changes->chronicle, old, new, after->now);
        if (deadline_passed_at(steps, deadline))
            return false;
    }
    return true;
}

bool changes_work(Changes *changes, const Fleet *before, const Changes *earlier, const Fleet *after,
                  Deadline deadline)
{
    if (changes->whole)
        return true;
    // A verdict that changes because more has been read is no news.
    const bool comparable = before && has_whole_list(before) && has_whole_list(after) &&
                            snapshot_settled(before->snapshot, KINDS_FLEET | KIND(PROJECT));
    if (comparable && !walk_apps(changes, before, after, deadline))
        return false;
    note_owners(changes, earlier, after);
    if (before)
        note_plane_changes(changes->chronicle, before, after);
    return changes->whole = true;
}
