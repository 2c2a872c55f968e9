// The life of a job, whatever its action.
#include "actions/job.h"

#include "actions/actions.h"
#include "collect/details.h"
#include "decode/objects.h"
#include "util/text.h"
#include "util/units.h"

constexpr int MOST_CONFLICTS = 5;
constexpr int UNCONFIRMED_SECONDS = 10;

static double now(const JobRun *run)
{
    return connection_now(run->context->connection);
}

Arena *job_arena(const JobRun *run)
{
    return run->batch->arena;
}

void job_report(JobRun *run, JobState state, const char *message)
{
    if (run->job.state == state && text_is(run->job.message, message))
        return;
    run->job.state = state;
    run->job.message = text_keep(job_arena(run), message);
    if (job_is_over(&run->job) || state == JOB_READY)
        run->step = NULL;
    run->batch->changed = true;
    connection_wake(run->context->connection);
}

bool job_refuse_if(JobRun *run, const char *reason)
{
    if (reason)
        job_report(run, JOB_REFUSED, reason);
    return reason;
}

void job_note(JobRun *run, bool grave, const char *format, ...)
{
    Arena *arena = job_arena(run);
    Note *note = ARENA_NEW(arena, Note, 1);
    va_list arguments;
    va_start(arguments, format);
    *note = (Note){.text = text_keep(arena, arena_vprintf(arena, format, arguments)), .grave = grave};
    va_end(arguments);
    run->job.notes = run->job.notes ? run->job.notes : arena_list(arena);
    g_ptr_array_add((GPtrArray *)run->job.notes, note);
}

void job_resume(JobRun *run)
{
    run->request = 0;
    run->step = run->resume;
    run->due_at = 0;
    connection_wake(run->context->connection);
}

void job_offer(JobRun *run, const App *app, const char *revision)
{
    run->job.revision = arena_strdup(job_arena(run), revision);
    run->job.destination = arena_printf(job_arena(run), "%s, namespace %s",
                                        text_or(app->cluster_name, text_or(app->server, "?")),
                                        text_or(app->target_namespace, "-"));
    job_report(run, JOB_READY, NULL);
}

static char *digest_of(const char *text)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

void job_hold_to(JobRun *run, const char *basis)
{
    run->basis = arena_own(job_arena(run), digest_of(basis), g_free);
}

bool job_is_held_to(const JobRun *run, const char *basis)
{
    g_autofree char *digest = digest_of(basis);
    return text_is(digest, run->basis);
}

static void start_at(JobRun *run, JobStep *step)
{
    run->step = step;
    run->written = false;
}

static void on_written(void *context, const cJSON *, const Outcome *outcome)
{
    JobRun *run = context;
    const Action *action = run->batch->state.action;
    run->request = 0;
    run->due_at = now(run) + 0.1;
    run->unconfirmed = outcome->error && (outcome->status < 400 || outcome->status >= 500);
    if (outcome->kind == ERROR_CONFLICT && ++run->conflicts <= MOST_CONFLICTS)
        start_at(run, run->job.state == JOB_PREPARING ? action->prepare : action->send);
    else if (outcome->error && !run->unconfirmed)
        job_report(run, outcome->kind == ERROR_FORBIDDEN ? JOB_REFUSED : JOB_FAILED, outcome->error);
}

void job_write(JobRun *run, Patch patch, JobStep *then)
{
    g_autoptr(Arena) scratch = arena_new(256);
    const ApiRequest request = {
        .method = HTTP_PATCH,
        .path = arena_printf(scratch, "%s?fieldManager=argotop", app_path(scratch, run->job.app)),
        .body = patch.body,
        .patch_type = patch.type,
    };
    run->step = then;
    run->written = true;
    run->sent_at = now(run);
    run->request = connection_json(run->context->connection, &request, on_written, run);
}

void job_give_up_if_lost(JobRun *run)
{
    if (now(run) - run->sent_at > UNCONFIRMED_SECONDS)
        job_report(run, JOB_FAILED, "the write got no answer and has not shown up; it was not repeated");
}

const char *job_overdue_after(const JobRun *run, Arena *arena)
{
    const double patience = run->context->patience;
    return now(run) - run->sent_at > patience ? format_duration(arena, patience) : NULL;
}

static void take_step(JobRun *run, const cJSON *object, Arena *scratch)
{
    const Reading reading = {
        .scratch = scratch,
        .snapshot = connection_peek(run->context->connection),
        .object = object,
        .app = arena_own(scratch, decode_app(&(Decoding){.object = object, .now = now(run)}), record_free),
        .now = now(run),
    };
    run->step(run, &reading);
}

static void on_app(void *context, const cJSON *object, const Outcome *outcome)
{
    JobRun *run = context;
    g_autoptr(Arena) scratch = arena_new(0);
    run->request = 0;
    run->due_at = now(run) + CLAMP((now(run) - run->sent_at) / 5, 0.2, 3);
    if (!text_is_empty(json_text(object, "metadata.name")))
        take_step(run, object, scratch);
    else if (!run->written || outcome->kind == ERROR_NOT_FOUND)
        job_report(run, JOB_FAILED, text_or(outcome->error, "the answer is not an Application"));
    else if (now(run) - run->heard_at > run->context->patience)
        job_report(run, JOB_FAILED,
                   arena_printf(scratch, "it was sent, but its outcome cannot be read: %s",
                                text_or(outcome->error, "no Application")));
    if (object)
        run->heard_at = now(run);
}

void job_advance(JobRun *run)
{
    const Action *action = run->batch->state.action;
    const bool confirmed = run->job.state == JOB_READY;
    job_report(run, confirmed ? JOB_SENT : JOB_PREPARING, NULL);
    start_at(run, confirmed || !action->prepare ? action->send : action->prepare);
    run->due_at = 0;
    run->sent_at = now(run); // until there is a write, waiting counts from here
}

void job_update(JobRun *run)
{
    Connection *connection = run->context->connection;
    if (!run->step || run->request || !connection_due(connection, run->due_at))
        return;
    g_autoptr(Arena) scratch = arena_new(256);
    const ApiRequest request = {.method = HTTP_GET, .path = app_path(scratch, run->job.app)};
    run->request = connection_json(connection, &request, on_app, run);
}

void job_stop(JobRun *run)
{
    if (job_is_over(&run->job) || (run->job.state >= JOB_SENT && run->written))
        return;
    connection_cancel(run->context->connection, &run->request);
    job_report(run, JOB_STOPPED, NULL);
}
