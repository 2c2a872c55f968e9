#include "view/requests.h"

#include "view/pages.h"

typedef struct {
    const Batch *batch;
    const Job *job;
} Request;

static Role job_role(JobState state)
{
    return state == JOB_SUCCEEDED                         ? ROLE_GOOD
           : state == JOB_STOPPED || state == JOB_WAITING ? ROLE_DIM
           : state > JOB_SUCCEEDED                        ? ROLE_BAD
                                                          : ROLE_ACCENT;
}

static const char *job_title(const View *view, const Job *job)
{
    const Record app = app_names(view->arena, job->app);
    return app_title(&app, view->model->namespace);
}

static const char *verb(const View *view, const Batch *batch)
{
    return arena_printf(view->arena, "%s%s", action_name(batch->action), batch->dry_run ? " (dry run)" : "");
}

static void write_prepared_job(const View *view, Doc *doc, const Batch *batch, const Job *job)
{
    doc_add(doc, ROLE_TITLE, "%s", job_title(view, job));
    doc_line(doc, ROLE_PLAIN, " on %s", job->destination);
    doc_line(doc, ROLE_PLAIN, "  %s %s", batch->action == ACTION_SYNC ? "to revision" : "now syncing to",
             text_or(job->revision, "-"));
    for (guint i = 0; job->prunable && i < job->prunable->len; i++)
        doc_line(
            doc, batch->prune ? ROLE_BAD : ROLE_DIM, "  %s %s",
            batch->prune ? "✖ DELETES" : "keeps, as prune is off:", (const char *)job->prunable->pdata[i]);
}

void write_question(const View *view, Doc *doc, const Batch *batch)
{
    const bool prepared = batch->state == BATCH_PREPARED;
    const char *apps = text_count(view->arena, batch_count(batch, prepared ? JOB_READY : JOB_WAITING), "app");
    if (!prepared && batch->action == ACTION_SYNC)
        doc_add(doc, ROLE_TITLE, "Refresh %s to prepare their sync", apps);
    else
        doc_add(doc, ROLE_TITLE, "%c%s %s", g_ascii_toupper(*verb(view, batch)), verb(view, batch) + 1, apps);
    doc_add(doc, ROLE_TITLE, " in context ");
    doc_add(doc, ROLE_BADGE, " %s ", view->model->context);
    doc_line(doc, ROLE_TITLE, "?");
    if (batch->action == ACTION_SYNC && prepared) {
        int prunable = 0;
        EACH (const Job, job, batch->jobs)
            prunable += job->state == JOB_READY ? (int)job->prunable->len : 0;
        doc_line(doc, batch->prune && prunable ? ROLE_BAD : ROLE_PLAIN,
                 "Prune is %s: %s would be deleted%s. Dry run is %s.", batch->prune ? "ON" : "off",
                 batch->prune && prunable ? text_count(view->arena, prunable, "resource") : "nothing",
                 !batch->prune && prunable ? arena_printf(view->arena, " (%d with it)", prunable) : "",
                 batch->dry_run ? "ON" : "off");
    }
    doc_end(doc, 0);
    EACH (const Job, job, batch->jobs) {
        if (job->state == JOB_READY)
            write_prepared_job(view, doc, batch, job);
        else if (job->state == JOB_WAITING)
            doc_line(doc, ROLE_PLAIN, "%s", job_title(view, job));
    }
    EACH (const Job, job, batch->jobs)
        if (job_is_over(job))
            doc_line(doc, ROLE_WARNING, "not %s: %s", job_title(view, job),
                     text_or(job->message, job_state_name(job->state)));
}

Span batch_progress(const View *view, const Batch *batch)
{
    const Job *only = batch->jobs->len == 1 ? batch->jobs->pdata[0] : NULL;
    if (only)
        return (Span){job_role(only->state),
                      arena_printf(view->arena, "%s %s: %s%s%s", verb(view, batch), job_title(view, only),
                                   job_state_name(only->state), only->message ? ": " : "",
                                   only->message ? error_essence(only->message) : "")};
    GPtrArray *counts = arena_list(view->arena);
    Role role = batch->state == BATCH_DONE ? ROLE_GOOD : ROLE_ACCENT;
    for (JobState state = JOB_STOPPED + 1; state-- > JOB_WAITING;) {
        const int count = batch_count(batch, state);
        if (count)
            g_ptr_array_add(counts, arena_printf(view->arena, "%d %s", count, job_state_name(state)));
        role = count && job_role(state) == ROLE_BAD ? ROLE_BAD : role;
    }
    return (Span){role, arena_printf(view->arena, "%s of %u apps: %s", verb(view, batch), batch->jobs->len,
                                     text_join(view->arena, counts, counts->len))};
}

static Cell request_action(const View *view, const void *row)
{
    return text_cell(verb(view, ((const Request *)row)->batch), ROLE_PLAIN);
}

static Cell request_app(const View *view, const void *row)
{
    return text_cell(job_title(view, ((const Request *)row)->job), ROLE_PLAIN);
}

static Cell request_state(const View *view UNUSED, const void *row)
{
    const JobState state = ((const Request *)row)->job->state;
    return text_cell(job_state_name(state), job_role(state));
}

static const Column REQUEST_COLUMNS[] = {
    {"action", "action", AS_TEXT, request_action, .searched = true},
    {"app", "app", AS_TEXT, request_app, .least = 16, .searched = true},
    {"state", "state", AS_TEXT, request_state, .searched = true, .marked = true},
    {"requestedAt", "asked", AS_AGE, VIA(Request, batch, Batch, started_at), .spare = 1},
    {"revision", NULL, AS_TEXT, VIA(Request, job, Job, revision)},
    {"message", "message", AS_TEXT, VIA(Request, job, Job, message), .least = 20, .searched = true},
    {0},
};

static void list_requests(const View *view, GPtrArray *rows)
{
    const GPtrArray *batches = model_list(view->model, KIND_BATCH);
    for (guint i = batches->len; i-- > 0;) {
        const Batch *batch = batches->pdata[i];
        EACH (const Job, job, batch->jobs) {
            Request *request = ARENA_NEW(view->arena, Request, 1);
            *request = (Request){batch, job};
            g_ptr_array_add(rows, request);
        }
    }
}

static const char *request_id(const View *view, const void *row)
{
    const Request *request = row;
    return arena_printf(view->arena, "%s, request %d", request->job->app,
                        text_to_int(request->batch->record.key));
}

static const Table REQUESTS_TABLE = {"requests",    "Requests", REQUEST_COLUMNS,
                                     list_requests, request_id, .empty = "You have asked for nothing yet."};

const Page REQUESTS_PAGE = {"requests", "Requests", {{&REQUESTS_TABLE, .grows = true}}};
