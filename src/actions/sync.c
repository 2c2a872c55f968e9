// The steps of a sync and of a rollback: check, refresh, ask, check again, write and follow.
#include "actions/aim.h"
#include "actions/checks.h"
#include "actions/comparison.h"
#include "actions/effects.h"
#include "actions/steps.h"
#include "collect/redis/redis.h"
#include "decode/objects.h"
#include "util/text.h"

#include <hiredis.h>

constexpr int REDIS_WAIT_SECONDS = 10;

static void resume_with(JobRun *run, GHashTable *options, const char *error)
{
    run->options = options;
    run->job.doubt = text_keep(job_arena(run), error);
    job_resume(run);
}

static void on_resources(void *context, const redisReply *reply, const Outcome *outcome)
{
    JobRun *run = context;
    g_autoptr(Arena) scratch = arena_new(0);
    const RedisValue value = redis_value(scratch, reply, outcome);
    resume_with(run, value.error ? NULL : decode_resource_options(job_arena(run), value.json), value.error);
}

// A resource's own sync options are not in the Application, only in Redis. A sync can do without them.
static void read_options(JobRun *run, const Reading *reading)
{
    const Snapshot *snapshot = reading->snapshot;
    if (snapshot_knows(snapshot, KIND_REDIS)) {
        const char *name = app_cache_name(reading->scratch, &reading->app->record, snapshot->namespace);
        run->request = redis_ask_value(run->context->connection, FAMILY_RESOURCES, name, on_resources, run);
    } else if (snapshot_settled(snapshot, KIND(REDIS)) || reading->now - run->sent_at > REDIS_WAIT_SECONDS) {
        resume_with(run, NULL, text_or(snapshot->sources[KIND_REDIS].error, "Redis has not answered"));
    }
}

static void read_options_then(JobRun *run, const Reading *reading, JobStep *then)
{
    run->step = read_options;
    run->resume = then;
    read_options(run, reading);
}

// Of another revision than the target, nothing says which resources it has left behind.
static const GArray *effects_of(Arena *arena, const JobRun *run, const Reading *reading, const Aim *aim)
{
    GPtrArray *compared = arena_list(reading->scratch);
    EACH (cJSON, resource, aim->resources)
        if (!aim->off_target || !json_is_true(resource, "requiresPruning"))
            g_ptr_array_add(compared, resource);
    return sync_effects(arena, reading->object, compared, run->options, argocd_version(reading->snapshot),
                        reading->now);
}

// Differs when anything that the user's yes rests on has changed.
static const char *basis_of(const JobRun *run, const Reading *reading, const Aim *aim)
{
    Arena *arena = reading->scratch;
    GString *basis = arena_string(arena);
    g_string_printf(basis, "%s\n%s\n%s\n%s\n", json_print(arena, json_at(reading->object, "metadata.uid")),
                    json_print(arena, json_at(reading->object, "spec")), aim->revisions,
                    json_print(arena, aim->deployment));
    for (guint i = 0; aim->partial && i < aim->resources->len; i++)
        g_string_append_printf(basis, "%s\n", decode_resource_title(arena, aim->resources->pdata[i]));
    const GArray *effects = effects_of(arena, run, reading, aim);
    for (guint i = 0; i < effects->len; i++) {
        const Effect *effect = &g_array_index(effects, Effect, i);
        g_string_append_printf(basis, "%u %s\n", effect->fate, effect->resource);
    }
    return basis->str;
}

static void note_aim(JobRun *run, const Reading *reading, const Aim *aim)
{
    Arena *arena = reading->scratch;
    const App *app = reading->app;
    if (aim->deployment)
        job_note(run, false, "deployment %d of %s, without its hooks", json_int(aim->deployment, "id", 0),
                 text_or(json_text(aim->deployment, "deployedAt"), "an unknown time"));
    if (aim->repeats)
        job_note(run, true, "that is what it deployed last, so nothing is taken back; an ID goes further");
    if (aim->off_target)
        job_note(run, false, "it runs %s now, and its target stays %s",
                 text_or(short_revisions(arena, app->deployed), "nothing"),
                 text_or(short_revisions(arena, app->revision), "unknown"));
    if (aim->pauses)
        job_note(run, true,
                 "auto-sync is on and would undo this, so it is turned OFF first, except in a dry run");
    if (aim->pauses && run->warning)
        job_note(run, true, "%s", run->warning);
    for (guint i = 0; aim->partial && i < aim->resources->len; i++)
        job_note(run, false, "only %s", decode_resource_title(arena, aim->resources->pdata[i]));
}

static void offer(JobRun *run, const Reading *reading)
{
    const Aim aim = aim_of(run, reading);
    const bool same_values = job_is_held_to(run, helm_values(reading->scratch, reading->object));
    if (job_refuse_if(run, aim.refusal) || job_refuse_if(run, same_values ? NULL : SPEC_CHANGED))
        return;
    note_aim(run, reading, &aim);
    run->job.effects = effects_of(job_arena(run), run, reading, &aim);
    run->job.unforeseen = aim.off_target ? (int)aim.resources->len : 0;
    run->job.replaces_all = app_has_sync_option(reading->object, "Replace=true");
    run->job.may_lose_nulls = aim.deployment
                                  ? spec_has_null_value(json_at(reading->object, "spec"))
                                  : sync_may_lose_nulls(reading->object, argocd_version(reading->snapshot));
    job_hold_to(run, basis_of(run, reading, &aim));
    job_offer(run, reading->app, aim.revisions);
}

static void check_then(JobRun *run, const Reading *reading, JobStep *then)
{
    const Aim aim = aim_of(run, reading);
    if (job_refuse_if(run, aim.refusal))
        return;
    if (aim.pauses)
        check_keepers_then(run, reading, then);
    else
        then(run, reading);
}

static void read_options_and_offer(JobRun *run, const Reading *reading)
{
    read_options_then(run, reading, offer);
}

static void check_and_offer(JobRun *run, const Reading *reading)
{
    check_then(run, reading, read_options_and_offer);
}

static void on_references(void *context, const redisReply *reply, const Outcome *outcome)
{
    JobRun *run = context;
    g_autoptr(Arena) scratch = arena_new(0);
    const cJSON *references = redis_value(scratch, reply, outcome).json;
    run->revision = text_keep(job_arena(run), reference_commit(references, run->batch->state.terms.revision));
    job_resume(run);
}

// The refresh has just had the repository's references listed, unless the app is pinned to a commit. A name
// that cannot be resolved here goes to the controller, which resolves it as it starts.
static void resolve_revision(JobRun *run, const Reading *reading)
{
    const App *app = reading->app;
    const char *named = run->batch->state.terms.revision, *target = text_or(app->target, "HEAD");
    if (!named || text_is(named, target) || revision_is_commit(named, strlen(named)) ||
        revision_is_commit(target, strlen(target)) || app->comparison_error || app->spec_error ||
        json_has(reading->object, "spec.sources") || !snapshot_knows(reading->snapshot, KIND_REDIS)) {
        check_and_offer(run, reading);
        return;
    }
    run->resume = check_and_offer;
    run->request =
        redis_ask_value(run->context->connection, FAMILY_GIT_REFS,
                        text_or(json_text(reading->object, "spec.source.repoURL"), ""), on_references, run);
}

void sync_prepare(JobRun *run, const Reading *reading)
{
    if (job_refuse_if(run, sync_refusal(reading)))
        return;
    // The status cannot show whether a null among them was compared, so they must stand through the refresh.
    job_hold_to(run, helm_values(reading->scratch, reading->object));
    refresh_first(run, reading, resolve_revision);
}

// It takes nothing from Git's newest state, and must work while that is broken.
void rollback_prepare(JobRun *run, const Reading *reading)
{
    job_hold_to(run, helm_values(reading->scratch, reading->object));
    check_and_offer(run, reading);
}

// The operation's own message only says that some task has failed.
static const char *operation_message(Arena *arena, const cJSON *state)
{
    const cJSON *failed = json_find(state, "syncResult.resources", "status", "SyncFailed");
    const char *message = json_text(state, "message"), *detail = json_text(failed, "message");
    return !detail || text_has(message, detail) ? message
                                                : arena_printf(arena, "%s %s: %s", text_or(message, ""),
                                                               decode_resource_title(arena, failed), detail);
}

static JobState state_of_phase(const char *phase)
{
    return phase_is_running(phase) ? JOB_PICKED_UP : text_is(phase, "Succeeded") ? JOB_SUCCEEDED : JOB_FAILED;
}

void report_operation(JobRun *run, const Reading *reading)
{
    if (operation_is_lost(reading->app))
        job_report(run, JOB_FAILED, OPERATION_LOST);
    else
        job_report(run, state_of_phase(reading->app->phase),
                   operation_message(reading->scratch, json_at(reading->object, "status.operationState")));
}

static void follow(JobRun *run, const Reading *reading)
{
    const cJSON *state = json_at(reading->object, "status.operationState");
    const bool started = operation_has_id(json_at(state, "operation"), run->id);
    const bool requested = operation_has_id(json_at(reading->object, "operation"), run->id);
    const char *patience = job_overdue_after(run, reading->scratch);
    run->unconfirmed &= !started && !requested;
    if (started)
        report_operation(run, reading);
    else if (run->unconfirmed)
        job_give_up_if_lost(run);
    else if (!requested)
        job_report(run, JOB_FAILED, "another operation took its place before its outcome was seen");
    else if (patience)
        job_report(
            run, JOB_NOT_PICKED_UP,
            arena_printf(reading->scratch,
                         "no controller started it within %s; it stays on the app and runs when one does",
                         patience));
}

// Time has passed since the user was asked, so everything is checked once more.
static void write_operation(JobRun *run, const Reading *reading)
{
    const char *changed = "its spec, its revision or what would be pruned has changed since it was shown";
    const Aim aim = aim_of(run, reading);
    if (job_refuse_if(run, aim.refusal) ||
        job_refuse_if(run, job_is_held_to(run, basis_of(run, reading, &aim)) ? NULL : changed))
        return;
    run->id = arena_own(job_arena(run), g_uuid_string_random(), g_free);
    const SyncRequest request = {
        .author = author_of(run, reading),
        .aim = aim,
        .id = run->id,
        .prune = run->batch->state.prune,
        .dry_run = run->batch->state.dry_run,
    };
    job_write(run, sync_patch(reading->scratch, reading->object, &request), follow);
}

static void read_options_and_write(JobRun *run, const Reading *reading)
{
    // A question that owned up to not knowing the options has promised nothing about them.
    if (run->options)
        read_options_then(run, reading, write_operation);
    else
        write_operation(run, reading);
}

void sync_send(JobRun *run, const Reading *reading)
{
    check_then(run, reading, read_options_and_write);
}
