// The steps of a sync: check, refresh, ask, check again, write and follow.
#include "actions/checks.h"
#include "actions/comparison.h"
#include "actions/effects.h"
#include "actions/steps.h"
#include "collect/redis/redis.h"
#include "decode/objects.h"
#include "util/text.h"

#include <hiredis.h>

enum { REDIS_WAIT_SECONDS = 10 };

static void resume_with(JobRun *run, GHashTable *options, const char *error)
{
    run->options = options;
    run->job.doubt = text_keep(job_arena(run), error);
    run->step = run->resume;
    run->due_at = 0;
    connection_wake(run->context->connection);
}

static void on_resources(void *context, const redisReply *reply, const Outcome *outcome)
{
    JobRun *run = context;
    g_autoptr(Arena) scratch = arena_new(0);
    const RedisValue value = redis_value(scratch, reply, outcome);
    run->request = 0;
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

static const GArray *effects_of(Arena *arena, const JobRun *run, const Reading *reading)
{
    return sync_effects(arena, reading->object, run->options, argocd_version(reading->snapshot),
                        reading->now);
}

// Differs when anything that the user's yes rests on has changed.
static const char *basis_of(const JobRun *run, const Reading *reading)
{
    static const char *const PATHS[] = {"metadata.uid", "spec", "status.sync.revision",
                                        "status.sync.revisions"};
    GString *basis = arena_string(reading->scratch);
    for (size_t i = 0; i < G_N_ELEMENTS(PATHS); i++)
        g_string_append_printf(basis, "%s\n",
                               json_print(reading->scratch, json_at(reading->object, PATHS[i])));
    const GArray *effects = effects_of(reading->scratch, run, reading);
    for (guint i = 0; i < effects->len; i++) {
        const Effect *effect = &g_array_index(effects, Effect, i);
        g_string_append_printf(basis, "%u %s\n", effect->fate, effect->resource);
    }
    return basis->str;
}

static bool refuse_unless_ready(JobRun *run, const Reading *reading)
{
    return job_refuse_if(run, sync_refusal(reading)) ||
           job_refuse_if(run, comparison_refusal(reading->scratch, reading->app, reading->object));
}

static void offer(JobRun *run, const Reading *reading)
{
    const bool same_values = job_is_held_to(run, helm_values(reading->scratch, reading->object));
    if (refuse_unless_ready(run, reading) || job_refuse_if(run, same_values ? NULL : SPEC_CHANGED))
        return;
    run->job.effects = effects_of(job_arena(run), run, reading);
    run->job.replaces_all = app_has_sync_option(reading->object, "Replace=true");
    run->job.may_lose_nulls = sync_may_lose_nulls(reading->object, argocd_version(reading->snapshot));
    job_hold_to(run, basis_of(run, reading));
    job_offer(run, reading->app, reading->app->revision);
}

static void after_refresh(JobRun *run, const Reading *reading)
{
    if (!refuse_unless_ready(run, reading))
        read_options_then(run, reading, offer);
}

void sync_prepare(JobRun *run, const Reading *reading)
{
    if (job_refuse_if(run, sync_refusal(reading)))
        return;
    // The status cannot show whether a null among them was compared, so they must stand through the refresh.
    job_hold_to(run, helm_values(reading->scratch, reading->object));
    refresh_first(run, reading, after_refresh);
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

static void follow(JobRun *run, const Reading *reading)
{
    const cJSON *state = json_at(reading->object, "status.operationState");
    const bool started = operation_has_id(json_at(state, "operation"), run->id);
    const bool requested = operation_has_id(json_at(reading->object, "operation"), run->id);
    const char *patience = job_overdue_after(run, reading->scratch);
    run->unconfirmed &= !started && !requested;
    if (started && operation_is_lost(reading->app))
        job_report(run, JOB_FAILED, OPERATION_LOST);
    else if (started)
        job_report(run, state_of_phase(reading->app->phase), operation_message(reading->scratch, state));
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
    if (job_refuse_if(run, sync_refusal(reading)) ||
        job_refuse_if(run, job_is_held_to(run, basis_of(run, reading)) ? NULL : changed) ||
        job_refuse_if(run, comparison_refusal(reading->scratch, reading->app, reading->object)))
        return;
    run->id = arena_own(job_arena(run), g_uuid_string_random(), g_free);
    const SyncRequest request = {
        .version = argocd_version(reading->snapshot),
        .user = run->context->user,
        .id = run->id,
        .prune = run->batch->state.prune,
        .dry_run = run->batch->state.dry_run,
    };
    job_write(run, sync_patch(reading->scratch, reading->object, &request), follow);
}

void sync_send(JobRun *run, const Reading *reading)
{
    // A question that owned up to not knowing the options has promised nothing about them.
    if (run->options)
        read_options_then(run, reading, write_operation);
    else
        write_operation(run, reading);
}
