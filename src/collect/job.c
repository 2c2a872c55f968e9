#include "collect/job.h"

#include "analysis/actions.h"
#include "analysis/fleet.h"
#include "collect/documents.h"
#include "decode/objects.h"
#include "util/text.h"
#include "util/units.h"

enum { MOST_CONFLICTS = 5, UNCONFIRMED_SECONDS = 10, HTTP_CONFLICT = 409 };

static double now(const JobRun *run)
{
    return connection_now(run->context->connection);
}

static void set_state(JobRun *run, JobState state, const char *message)
{
    if (run->job.state == state && text_is(run->job.message, message))
        return;
    run->job.state = state;
    run->job.message = text_keep(run->batch->record.arena, message);
    if (job_is_over(&run->job) || state == JOB_READY)
        run->step = NULL;
    run->context->connection->model->changed |= KIND(BATCH);
}

static const App *read_app(const JobRun *run, const cJSON *object, Arena *scratch)
{
    return arena_own(scratch, decode_app(&(Decoding){object, .now = now(run)}), record_free);
}

static bool refuse_if(JobRun *run, const char *reason)
{
    if (reason)
        set_state(run, JOB_REFUSED, reason);
    return reason;
}

static bool is_overdue(const JobRun *run)
{
    return now(run) - run->sent_at > run->context->patience;
}

static JobStep send_confirmed;

static void on_written(void *context, const cJSON *object UNUSED, const Outcome *outcome)
{
    JobRun *run = context;
    run->request = 0;
    run->due_at = now(run) + 0.1;
    run->unconfirmed = outcome->error && (outcome->status < 400 || outcome->status >= 500);
    if (outcome->status == HTTP_CONFLICT && run->basis && ++run->conflicts <= MOST_CONFLICTS)
        run->step = send_confirmed;
    else if (outcome->error && !run->unconfirmed)
        set_state(run, outcome->status == 403 ? JOB_REFUSED : JOB_FAILED, outcome->error);
}

static void write_patch(JobRun *run, const char *patch, JobStep *then, Arena *scratch)
{
    const char *path = arena_printf(scratch, "%s?fieldManager=argotop", app_path(scratch, run->job.app));
    run->step = then;
    run->sent_at = now(run);
    run->request =
        connection_json(run->context->connection, &(ApiRequest){HTTP_PATCH, path, patch}, on_written, run);
}

// A write that got no answer is looked for, never sent again.
static void give_up_if_lost(JobRun *run)
{
    if (now(run) - run->sent_at > UNCONFIRMED_SECONDS)
        set_state(run, JOB_FAILED, "the write got no answer and has not shown up; it was not repeated");
}

static void offer(JobRun *run, const App *app, const char *basis, const char *revision)
{
    Arena *arena = run->batch->record.arena;
    run->basis = arena_own(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, basis, -1), g_free);
    run->job.revision = arena_strdup(arena, revision);
    run->job.destination =
        arena_printf(arena, "%s, namespace %s", text_or(app->cluster_name, text_or(app->server, "?")),
                     text_or(app->target_namespace, "-"));
    set_state(run, JOB_READY, NULL);
}

static void finish_refresh(JobRun *run, const App *app, const cJSON *object, Arena *scratch)
{
    if (run->batch->action != ACTION_SYNC) {
        const char *status = arena_printf(scratch, "%s, %s", text_or(app->sync, "Unknown"),
                                          text_or(app_health(app), "Unknown"));
        set_state(run, app->comparison_error ? JOB_FAILED : JOB_SUCCEEDED,
                  app->comparison_error ? app->error : status);
    } else if (!refuse_if(run, sync_refusal(scratch, run->context->connection->model, app, now(run))) &&
               !refuse_if(run, revision_refusal(scratch, app, object))) {
        run->job.prunable = sync_prunable(run->batch->record.arena, object);
        offer(run, app, sync_basis(scratch, object), app->revision);
    }
}

static void await_refresh(JobRun *run, const cJSON *object, Arena *scratch)
{
    const App *app = read_app(run, object, scratch);
    const bool reconciled = app->reconciled_at > fmax(run->reconciled_at, 0);
    run->unconfirmed &= !app->refresh_requested;
    if (run->unconfirmed && !reconciled) {
        give_up_if_lost(run);
    } else if (!app->refresh_requested) {
        finish_refresh(run, app, object, scratch);
    } else if (is_overdue(run)) {
        const bool sync = run->batch->action == ACTION_SYNC;
        set_state(run, sync ? JOB_REFUSED : JOB_NOT_PICKED_UP,
                  arena_printf(scratch, "no controller picked up the refresh%s within %s",
                               sync ? " that a sync needs" : "",
                               format_duration(scratch, run->context->patience)));
    }
}

static void begin(JobRun *run, const cJSON *object, Arena *scratch)
{
    const App *app = read_app(run, object, scratch);
    const Action action = run->batch->action;
    if (action == ACTION_TERMINATE) {
        if (!refuse_if(run, terminate_refusal(app)))
            offer(run, app, terminate_basis(scratch, object),
                  decode_revisions(scratch, json_at(object, "status.operationState.syncResult")));
        return;
    }
    if (refuse_if(run, action == ACTION_SYNC
                           ? sync_refusal(scratch, run->context->connection->model, app, now(run))
                           : refresh_refusal(app)))
        return;
    run->reconciled_at = app->reconciled_at;
    set_state(run, action == ACTION_SYNC ? JOB_PREPARING : JOB_SENT,
              action == ACTION_SYNC ? "refreshing first" : NULL);
    write_patch(run, refresh_patch(scratch, object, action == ACTION_HARD_REFRESH), await_refresh, scratch);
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

static void follow_sync(JobRun *run, const cJSON *object, Arena *scratch)
{
    const cJSON *state = json_at(object, "status.operationState");
    const char *phase = json_text(state, "phase"), *message = operation_message(scratch, state);
    if (operation_has_id(json_at(state, "operation"), run->id)) {
        run->unconfirmed = false;
        set_state(run,
                  phase_is_running(phase)       ? JOB_PICKED_UP
                  : text_is(phase, "Succeeded") ? JOB_SUCCEEDED
                                                : JOB_FAILED,
                  message);
    } else if (operation_has_id(json_at(object, "operation"), run->id)) {
        run->unconfirmed = false;
        if (is_overdue(run))
            set_state(
                run, JOB_NOT_PICKED_UP,
                arena_printf(scratch,
                             "no controller started it within %s; it stays on the app and runs when one does",
                             format_duration(scratch, run->context->patience)));
    } else if (run->unconfirmed) {
        give_up_if_lost(run);
    } else {
        set_state(run, JOB_FAILED, "another operation took its place before its outcome was seen");
    }
}

static bool has_basis(const JobRun *run, const char *basis)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, basis, -1);
    return text_is(digest, run->basis);
}

static void follow_termination(JobRun *run, const cJSON *object, Arena *scratch)
{
    const App *app = read_app(run, object, scratch);
    const bool same_operation = has_basis(run, terminate_basis(scratch, object));
    if (!same_operation || !phase_is_running(app->phase))
        set_state(run, JOB_SUCCEEDED,
                  same_operation ? text_or(app->operation_message, "it ended by itself") : "it has ended");
    else if (run->unconfirmed && text_is(app->phase, "Running"))
        give_up_if_lost(run);
    else if (is_overdue(run))
        set_state(run, JOB_NOT_PICKED_UP,
                  arena_printf(scratch, "no controller ended it within %s",
                               format_duration(scratch, run->context->patience)));
}

// Time has passed since the user was asked, so everything is checked once more.
static void send_confirmed(JobRun *run, const cJSON *object, Arena *scratch)
{
    const App *app = read_app(run, object, scratch);
    if (run->batch->action == ACTION_TERMINATE) {
        if (!refuse_if(run, terminate_refusal(app)) &&
            !refuse_if(run, has_basis(run, terminate_basis(scratch, object))
                                ? NULL
                                : "the operation that was shown has ended, and another runs"))
            write_patch(run, terminate_patch(scratch, object), follow_termination, scratch);
        return;
    }
    if (refuse_if(run, sync_refusal(scratch, run->context->connection->model, app, now(run))) ||
        refuse_if(run,
                  has_basis(run, sync_basis(scratch, object))
                      ? NULL
                      : "its spec, its revision or what would be pruned has changed since it was shown") ||
        refuse_if(run, revision_refusal(scratch, app, object)))
        return;
    run->id = arena_own(run->batch->record.arena, g_uuid_string_random(), g_free);
    const SyncRequest request = {run->context->user, run->id, run->batch->prune, run->batch->dry_run};
    write_patch(run, sync_patch(scratch, object, &request), follow_sync, scratch);
}

static void on_app(void *context, const cJSON *object, const Outcome *outcome)
{
    JobRun *run = context;
    g_autoptr(Arena) scratch = arena_new(0);
    const bool written = run->step != begin && run->step != send_confirmed;
    run->request = 0;
    run->due_at = now(run) + CLAMP((now(run) - run->sent_at) / 5, 0.2, 3);
    if (!text_is_empty(json_text(object, "metadata.name")))
        run->step(run, object, scratch);
    else if (!written || outcome->status == 404)
        set_state(run, JOB_FAILED, text_or(outcome->error, "the answer is not an Application"));
    else if (now(run) - run->heard_at > run->context->patience)
        set_state(run, JOB_FAILED,
                  arena_printf(scratch, "it was sent, but its outcome cannot be read: %s",
                               text_or(outcome->error, "no Application")));
    if (object)
        run->heard_at = now(run);
}

void job_advance(JobRun *run)
{
    const bool confirmed = run->job.state == JOB_READY;
    set_state(run, confirmed ? JOB_SENT : JOB_PREPARING, NULL);
    run->step = confirmed ? send_confirmed : begin;
    run->due_at = 0;
}

void job_update(JobRun *run)
{
    Connection *connection = run->context->connection;
    if (!run->step || run->request || !connection_due(connection, run->due_at))
        return;
    g_autoptr(Arena) scratch = arena_new(256);
    run->request =
        connection_json(connection, &(ApiRequest){HTTP_GET, app_path(scratch, run->job.app)}, on_app, run);
}

void job_stop(JobRun *run)
{
    if (run->job.state >= JOB_SENT && run->step != send_confirmed)
        return;
    connection_cancel(run->context->connection, &run->request);
    set_state(run, JOB_STOPPED, NULL);
}
