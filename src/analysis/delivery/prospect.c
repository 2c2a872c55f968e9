// Reads an app's verdict as an answer to whether waiting for it is of any use.
#include "analysis/delivery/prospect.h"

#include "analysis/delivery/verdict.h"
#include "analysis/delivery/windows.h"
#include "analysis/fleet/owners.h"
#include "analysis/fleet/settings.h"
#include "util/text.h"

constexpr int SHORTEST_COMMIT = 4;
constexpr int WINDOW_SAMPLES = 20;

static bool names_revision(const char *name, const char *revision)
{
    return text_is(name, revision) ||
           (revision_is_commit(revision, strlen(revision)) && strlen(name) >= SHORTEST_COMMIT &&
            g_ascii_strncasecmp(revision, name, strlen(name)) == 0);
}

bool revisions_have(const char *revisions, const char *alias, const char *named)
{
    g_autoptr(Arena) scratch = arena_new(512);
    const GPtrArray *names = comma_items(scratch, named), *targets = comma_items(scratch, revisions);
    EACH (const char, name, names) {
        bool found = !*name || text_is(name, alias);
        EACH (const char, target, targets)
            found |= names_revision(name, target);
        if (!found)
            return false;
    }
    return true;
}

// The branch or the tag that its first source follows will do, too.
bool app_targets(const App *app, const char *revision)
{
    return revisions_have(app->revision, app->target, revision);
}

// A window that has ended by the deadline, or a set's step, lets it go on by itself.
static Outlook outlook_of_hold(const Fleet *fleet, const FleetApp *row, double deadline)
{
    const App *app = row->app;
    g_autoptr(Arena) scratch = arena_new(KIB);
    const bool in_window = windows_hold(windows_new(scratch, fleet->snapshot, fleet->now), app).reason;
    if (!app->automated && set_progress(app_set(fleet->snapshot, app), app->record.name))
        return PROSPECT_UNDER_WAY;
    if (!in_window)
        return PROSPECT_DOUBTFUL;
    const double step = fmax(MINUTE, (deadline - fleet->now) / WINDOW_SAMPLES);
    for (int i = 0; deadline - i * step > fleet->now; i++)
        if (!windows_hold(windows_new(scratch, fleet->snapshot, deadline - i * step), app).reason)
            return PROSPECT_UNDER_WAY;
    return PROSPECT_HOPELESS;
}

static Outlook outlook_at_target(const Fleet *fleet, const FleetApp *row, double deadline)
{
    const Verdict *verdict = &row->verdict;
    switch (verdict->state) {
    case APP_OK:
        return PROSPECT_ARRIVED;
    case APP_DELETING:
        return PROSPECT_HOPELESS;
    case APP_FROZEN:
        return row->state == OWNERSHIP_SKIPPED ? PROSPECT_HOPELESS
               : verdict->trouble              ? PROSPECT_DOUBTFUL
                                               : PROSPECT_UNDER_WAY;
    case APP_FAILING:
        return !verdict->trouble                      ? PROSPECT_UNDER_WAY
               : verdict->trouble == TROUBLE_GIVEN_UP ? PROSPECT_HOPELESS
                                                      : PROSPECT_DOUBTFUL;
    case APP_HELD:
        return outlook_of_hold(fleet, row, deadline);
    case APP_MANUAL:
        return text_is(row->app->sync, "OutOfSync") ? PROSPECT_DOUBTFUL : PROSPECT_UNDER_WAY;
    case APP_BROKEN:
    case APP_DEGRADED:
        return row->app->operation_requested ? PROSPECT_UNDER_WAY : PROSPECT_DOUBTFUL;
    default:
        return PROSPECT_UNDER_WAY;
    }
}

// An app stays ok for minutes while no change can reach it.
static const char *why_cut_off(Arena *arena, const Snapshot *snapshot, const App *app)
{
    const Workload *repo_server = find_workload(snapshot, COMPONENT_REPO_SERVER);
    const AppSet *set = app_set(snapshot, app);
    if (repo_server && repo_server->ready <= 0)
        return "it looks ok, but the repo-server is down, so no commit reaches it";
    const Workload *set_controller = app->set ? find_workload(snapshot, COMPONENT_SET_CONTROLLER) : NULL;
    if (set_controller && set_controller->ready <= 0)
        return "it looks ok, but the ApplicationSet controller is down, so no change to its set reaches it";
    return set && set->error
               ? arena_printf(arena, "it looks ok, but its ApplicationSet %s cannot update it: %s", app->set,
                              error_essence(set->error))
               : NULL;
}

Prospect app_prospect(Arena *arena, const Fleet *fleet, const FleetApp *row, const char *revision,
                      double deadline)
{
    if (!row)
        return (Prospect){.outlook = PROSPECT_HOPELESS, .reason = "there is no such app"};
    const App *app = row->app;
    const AppState state = row->verdict.state;
    const bool stuck = state == APP_FROZEN || state == APP_DELETING;
    // What is wrong with an older commit says nothing of the one that is to come. An app that cannot be
    // compared names none, and has had its chance once it was compared again.
    const bool tried = state == APP_BROKEN && app->reconciled_at >= fleet->snapshot->watching_since;
    if (!stuck && !tried && !app_targets(app, revision))
        return (Prospect){.outlook = PROSPECT_UNDER_WAY,
                          .reason = arena_printf(arena, "its target is still %s%s%s",
                                                 text_or(short_revisions(arena, app->revision), "unknown"),
                                                 state == APP_BROKEN ? ", and it is broken: " : "",
                                                 state == APP_BROKEN ? row->verdict.reason : "")};
    if (!stuck && app->refresh_requested)
        return (Prospect){.outlook = PROSPECT_UNDER_WAY, .reason = "it is being refreshed"};
    const bool proven = revision && revisions_have(app->revision, NULL, revision);
    const char *doubt = state == APP_OK && !proven ? why_cut_off(arena, fleet->snapshot, app) : NULL;
    if (doubt)
        return (Prospect){.outlook = PROSPECT_DOUBTFUL, .reason = doubt};
    // A controller that has just started says the same for half a minute.
    if (state == APP_OK && !proven && row->cluster && row->cluster->metrics &&
        row->cluster->metrics->connected == 0)
        return (Prospect){.outlook = PROSPECT_UNDER_WAY,
                          .reason = "it looks ok, but its controller is not connected to its cluster"};
    return (Prospect){.outlook = outlook_at_target(fleet, row, deadline),
                      .reason = row->verdict.reason ? arena_printf(arena, "%s: %s", app_state_name(state),
                                                                   row->verdict.reason)
                                                    : NULL};
}
