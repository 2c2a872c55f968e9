// The steps of turning auto-sync off, and on again.
#include "actions/checks.h"
#include "actions/steps.h"
#include "decode/objects.h"
#include "util/text.h"

// Long enough for an owner that we know nothing of to have put it back.
constexpr int SETTLING_SECONDS = 2;

static bool turns_on(const JobRun *run)
{
    return job_is(run, ACTION_RESUME);
}

// Somebody has turned it on by other means.
static bool only_removes_note(const JobRun *run, const Reading *reading)
{
    return turns_on(run) && reading->app->automated && decode_any_pause_note(reading->object);
}

// What is deployed at once counts too, when auto-sync goes on.
static const char *basis_of(const JobRun *run, const Reading *reading)
{
    Arena *arena = reading->scratch;
    const App *app = reading->app;
    return arena_printf(arena, "%s\n%s\n%s %d", json_print(arena, json_at(reading->object, "metadata.uid")),
                        json_print(arena, json_at(reading->object, "spec.syncPolicy")),
                        turns_on(run) ? text_or(app->revision, "") : "", turns_on(run) ? app->prunable : 0);
}

static void note_resumption(JobRun *run, const Reading *reading)
{
    Arena *arena = reading->scratch;
    const App *app = reading->app;
    const cJSON *settings = resumed_settings(arena, reading->object);
    const bool prunes = json_is_true(settings, "prune");
    job_note(run, false, "with prune %s and self-heal %s", prunes ? "ON" : "off",
             json_is_true(settings, "selfHeal") ? "ON" : "off");
    if (app->notes->paused)
        job_note(run, false, "it was paused %s", app->notes->paused);
    if (!text_is(app->sync, "Synced"))
        job_note(run, true, "it runs %s, and auto-sync will deploy %s",
                 text_or(short_revisions(arena, app->deployed), "nothing"),
                 text_or(short_revisions(arena, app->revision), "its target"));
    if (prunes && app->prunable && !app->comparison_error)
        job_note(run, true, "and DELETES up to %s", text_count(arena, app->prunable, "resource"));
}

static void offer(JobRun *run, const Reading *reading)
{
    if (only_removes_note(run, reading))
        job_note(run, false, "it is on already, so only the note of argotop's pause is removed");
    else if (turns_on(run))
        note_resumption(run, reading);
    else
        job_note(run, false, "its settings are kept for when it is turned on again");
    if (!turns_on(run) && reading->app->operation_requested)
        job_note(run, true, "the sync that is running goes on; terminate ends it");
    if (run->warning)
        job_note(run, true, "%s", run->warning);
    job_hold_to(run, basis_of(run, reading));
    job_offer(run, reading->app, NULL);
}

// Going back to how it was before our pause is nothing that an owner would undo.
static void check_then(JobRun *run, const Reading *reading, JobStep *then)
{
    const App *app = reading->app;
    const bool unpaused = turns_on(run) && !app->notes->paused && !only_removes_note(run, reading);
    if (job_refuse_if(run, autosync_refusal(reading)))
        return;
    if (app->automated == turns_on(run) && !only_removes_note(run, reading))
        job_report(run, JOB_SUCCEEDED, app->automated ? "it is on already" : "it is off already");
    else if (unpaused && run->batch->state.terms.selected)
        job_refuse_if(run,
                      "argotop has not paused it, so it may be meant to be manual; name it to turn it on");
    else if (turns_on(run) && !unpaused)
        then(run, reading);
    else
        check_keepers_then(run, reading, then);
}

void autosync_prepare(JobRun *run, const Reading *reading)
{
    check_then(run, reading, offer);
}

static void follow(JobRun *run, const Reading *reading)
{
    const App *app = reading->app;
    const bool done = app->automated == turns_on(run);
    run->unconfirmed &= !done;
    if (run->unconfirmed)
        job_give_up_if_lost(run);
    else if (!done)
        job_report(run, JOB_FAILED, "the change was written, and something has undone it");
    else if (!(app->set || app->tracked_by) || reading->now - run->sent_at > SETTLING_SECONDS)
        job_report(run, JOB_SUCCEEDED, app->automated ? "auto-sync is on" : "auto-sync is off");
}

static void write_change(JobRun *run, const Reading *reading)
{
    const Author author = author_of(run, reading);
    if (!job_is_held_to(run, basis_of(run, reading)))
        job_refuse_if(run, "its sync policy, or what that would deploy, has changed since it was shown");
    else if (only_removes_note(run, reading))
        job_write(run, unnote_patch(reading->scratch, reading->object), follow);
    else if (turns_on(run))
        job_write(run, resume_patch(reading->scratch, reading->object), follow);
    else
        job_write(run, pause_patch(reading->scratch, reading->object, &author), follow);
}

void autosync_send(JobRun *run, const Reading *reading)
{
    check_then(run, reading, write_change);
}
