// The verdicts on a sync that fails, that waits, or that does not begin.
#include "analysis/delivery/judge.h"
#include "analysis/fleet/owners.h"

// Self-heal backs off to five minutes at most.
constexpr int HEALS_OF_A_LOOP = 3;
constexpr int LONGEST_BACKOFF = 6 * MINUTE;
// The comparison that sees a sync's work follows within this time.
constexpr int SETTLING_SECONDS = 10;

// "ConfigMap/settings is part of applications argocd/share-a and share-b". Only the app that has lost the
// resource has the warning, and the next heal turns that round.
void index_rivals(Delivery *delivery)
{
    delivery->rivals = arena_map(delivery->arena);
    EACH (App, app, snapshot_list(delivery->snapshot, KIND_APP)) {
        const char *other = app->notes->shared ? strrchr(app->notes->shared, ' ') : NULL;
        if (other)
            g_hash_table_insert(
                delivery->rivals,
                (char *)app_key_of_cache_name(delivery->arena, other + 1, delivery->snapshot->namespace),
                app);
    }
}

// Without the layers that every failed apply is wrapped in.
static const char *sync_essence(const char *message)
{
    const char *reason = strstr(message, ", reason: ");
    return error_essence(reason ? reason + strlen(", reason: ") : message);
}

static Verdict judge_fight(const Delivery *delivery, const App *app)
{
    // Where both have the warning, both go by the same words.
    const App *rival =
        app_may_fight(app, delivery->now) ? g_hash_table_lookup(delivery->rivals, app->record.key) : NULL;
    const App *loser =
        app->notes->shared && (!rival || strcmp(app->record.key, rival->record.key) < 0) ? app : rival;
    if (loser)
        return troubled(delivery, APP_FAILING, TROUBLE_SHARED_RESOURCE, NAN, "", loser->notes->shared);
    const bool seen = app->heals >= HEALS_OF_A_LOOP && delivery->now - app->healed_at < HEAL_WINDOW;
    const bool undone_again = app->self_heal && app->healing && app->heal_attempts >= HEALS_OF_A_LOOP &&
                              text_is(app->sync, "OutOfSync") &&
                              text_is(app->tried_revision, app->revision) &&
                              delivery->now - app->operation_finished_at < LONGEST_BACKOFF;
    if (!seen && !undone_again)
        return NO_VERDICT;
    return troubled(delivery, APP_FAILING, TROUBLE_HEAL_LOOP, NAN, "",
                    arena_printf(delivery->arena, "self-healed %d times in a row at one revision",
                                 seen ? app->heals : app->heal_attempts));
}

static Verdict judge_failed(const Delivery *delivery, const App *app)
{
    const bool given_up = app->automated && app->sync_error;
    const bool at_target = text_is(app->tried_revision, app->revision) ||
                           (!app->tried_revision && !text_is(app->sync, "Synced"));
    const bool called_off =
        g_str_has_prefix(text_or(app->operation_message, ""), "Operation terminated") && !app->automated;
    if (!given_up && (!at_target || app->dry_run || called_off))
        return NO_VERDICT;
    return troubled(delivery, APP_FAILING, given_up ? TROUBLE_GIVEN_UP : TROUBLE_SYNC,
                    app->operation_started_at, given_up ? "auto-sync has given up: " : "the sync failed: ",
                    sync_essence(text_or(app->operation_message, "no message")));
}

Verdict judge_failing(const Delivery *delivery, const FleetApp *row)
{
    const App *app = row->app;
    const double since = app->operation_started_at;
    if (phase_is_running(app->phase) && !app->operation_requested)
        return troubled(delivery, APP_FAILING, TROUBLE_LOST_OPERATION, since, "",
                        "the status shows a sync that no controller works on: .operation is gone");
    const bool lasts = app->retries > 1 || delivery->now - fmax(since, app->operation_changed_at) > PATIENCE;
    if (text_is(app->phase, "Running") && app->retries)
        return troubled(
            delivery, APP_FAILING, lasts ? TROUBLE_SYNC : TROUBLE_NONE, since,
            arena_printf(delivery->arena, "attempt %d: ", app->retries),
            sync_essence(text_or(app->notes->failure, text_or(app->operation_message, "no message"))));
    const Verdict failed =
        phase_has_failed(app->phase) && !app->operation_requested ? judge_failed(delivery, app) : NO_VERDICT;
    return failed.reason ? failed : judge_fight(delivery, app);
}

static Verdict judge_window(const Delivery *delivery, const App *app)
{
    const Hold hold = windows_hold(delivery->windows, app);
    return calm(APP_HELD, fmax(hold.since, app->operation_started_at),
                hold.reason && !hold.unreadable ? hold.reason : app->operation_message);
}

Verdict judge_operation(const Delivery *delivery, const FleetApp *row)
{
    const App *app = row->app;
    const char *message = text_or(app->operation_message, "");
    if (!phase_is_running(app->phase))
        return NO_VERDICT;
    const bool terminating = text_is(app->phase, "Terminating");
    if (!terminating && text_has(message, "blocked by sync window"))
        return judge_window(delivery, app);
    const double since = fmax(app->operation_started_at, app->operation_changed_at);
    if (app_awaits_approval(app))
        return troubled(delivery, APP_WAITING, TROUBLE_APPROVAL, since, "", message);
    const char *logged = app_is_mute(app, delivery->now) ? app_logged(delivery->snapshot, app) : NULL;
    const Trouble trouble = delivery->now - since > PATIENCE || logged ? TROUBLE_STUCK : TROUBLE_NONE;
    const char *culprit =
        g_str_has_prefix(message, "waiting for healthy state") ? culprit_of(delivery, app) : NULL;
    if (logged)
        return troubled(delivery, APP_WAITING, trouble, since,
                        "the sync reports nothing, and the controller logs: ", logged);
    if (terminating)
        return troubled(delivery, APP_WAITING, trouble, since, "", "terminating");
    if (!trouble && !g_str_has_prefix(message, "waiting for"))
        return NO_VERDICT;
    return troubled(delivery, APP_WAITING, trouble, since, "",
                    text_has(culprit, ": ") ? arena_printf(delivery->arena, "%s; %s", message, culprit)
                                            : text_or(message, "the sync reports nothing"));
}

// A progressive sync turns auto-sync off, and syncs each app when its step has come.
static Verdict judge_step(const Delivery *delivery, const App *app)
{
    const AppSet *set = app_set(delivery->snapshot, app);
    const SetProgress *progress = set_progress(set, app->record.name);
    if (!progress || progress->step == NONE ||
        !(text_is(progress->status, "Waiting") || text_is(progress->status, "Pending")))
        return NO_VERDICT;
    return calm(APP_HELD, progress->since,
                progress->step > set->current_step
                    ? arena_printf(delivery->arena, "step %d of the ApplicationSet %s waits for step %d",
                                   progress->step, app->set, set->current_step)
                    : arena_printf(delivery->arena, "waits for its turn in step %d of the ApplicationSet %s",
                                   progress->step, app->set));
}

static Verdict judge_drift(const Delivery *delivery, const App *app)
{
    const int others = app->differing - app->prunable - 1;
    Verdict verdict =
        calm(APP_HELD, app->sync_changed_at,
             arena_printf(delivery->arena, "drift, and self-heal is off: %s%s",
                          text_or(app->notes->drifted, "see the diff"),
                          others > 0 ? arena_printf(delivery->arena, " and %d more", others) : ""));
    verdict.drifted = app->notes->drifted;
    return verdict;
}

Verdict judge_held(const Delivery *delivery, const FleetApp *row)
{
    const App *app = row->app;
    if (app->error && !app->operation_requested && !text_is(app->sync, "Synced"))
        return troubled(delivery, APP_HELD, TROUBLE_HELD, app->error_since, "", error_essence(app->error));
    if (!text_is(app->sync, "OutOfSync") || app->operation_requested)
        return NO_VERDICT;
    if (!app->automated)
        return judge_step(delivery, app);
    const Hold hold = windows_hold(delivery->windows, app);
    const double since = app->sync_changed_at;
    if (hold.reason && !hold.unreadable)
        return calm(APP_HELD, fmax(fmax(since, hold.since), app->operation_finished_at), hold.reason);
    if (app->differing && app->prunable == app->differing && !app->prunes)
        return calm(APP_HELD, since,
                    arena_printf(delivery->arena, "%s left Git, and auto-sync does not prune",
                                 text_count(delivery->arena, app->prunable, "resource")));
    // With manifest-generate-paths, a commit that touches none of them is no new revision.
    const bool tried = text_is(app->tried_revision, app->revision) ||
                       (app->watches_paths && text_is(app->phase, "Succeeded"));
    if (tried && !app->self_heal)
        return delivery->now - app->operation_finished_at < SETTLING_SECONDS ? NO_VERDICT
                                                                             : judge_drift(delivery, app);
    // A comparison starts an auto-sync at once. One that did not is telling only if nothing stood in its way.
    const double free_at =
        fmax(hold.since, app->operation_finished_at + (tried ? HEAL_WINDOW : SETTLING_SECONDS));
    if (app->reconciled_at <= free_at || isnan(app->reconciled_at))
        return NO_VERDICT;
    const char *what = tried ? "self-heal" : "auto-sync";
    return troubled(delivery, APP_HELD, hold.unreadable && !hold.invalid ? TROUBLE_NONE : TROUBLE_HELD, since,
                    "",
                    arena_printf(delivery->arena, "%s has not begun, and %s", what,
                                 text_or(hold.reason, "Argo CD gives no reason")));
}
