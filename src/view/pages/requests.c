// The question before an action, and the table of requests.
#include "view/pages/requests.h"

#include "actions/actions.h"
#include "view/pages/pages.h"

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

static const char *verb(const View *view, const Batch *batch)
{
    return arena_printf(view->arena, "%s%s", batch->action->name, batch->dry_run ? " (dry run)" : "");
}

typedef struct {
    int sure, possible;
} Deletions;

static void count_deletion(Deletions *deletions, Fate fate, bool prune)
{
    deletions->sure +=
        fate == FATE_RECREATED || (prune && (fate == FATE_PRUNED || fate == FATE_NEEDS_APPROVAL));
    deletions->possible += fate == FATE_FORCED || (prune && fate == FATE_UNKNOWN);
}

static Deletions count_deletions(const Batch *batch, bool prune)
{
    Deletions deletions = {};
    EACH (const Job, job, batch->jobs) {
        if (job->state != JOB_READY || !job->effects)
            continue;
        for (guint i = 0; !(prune && job->unforeseen) && i < job->effects->len; i++)
            count_deletion(&deletions, g_array_index(job->effects, Effect, i).fate, prune);
        deletions.possible += prune ? job->unforeseen : 0;
    }
    return deletions;
}

static int most_of(Deletions deletions)
{
    return deletions.sure + deletions.possible;
}

static const char *bound_of(Deletions deletions)
{
    return deletions.possible ? "up to " : "";
}

static void write_options(const View *view, Doc *doc, const Batch *batch)
{
    const Deletions chosen = count_deletions(batch, batch->prune), pruning = count_deletions(batch, true);
    const bool deletes = most_of(chosen) && !batch->dry_run;
    const Role role = deletes ? ROLE_BAD : ROLE_PLAIN;
    doc_add(doc, role, "Prune is %s: %s%s would be deleted", batch->prune ? "ON" : "off",
            deletes ? bound_of(chosen) : "",
            deletes ? text_count(view->arena, most_of(chosen), "resource") : "nothing");
    if (batch->dry_run && most_of(chosen))
        doc_add(doc, role, " (%s%d without dry run)", bound_of(chosen), most_of(chosen));
    else if (!batch->dry_run && most_of(pruning) > most_of(chosen))
        doc_add(doc, role, " (%s%d with it)", bound_of(pruning), most_of(pruning));
    doc_line(doc, role, ". Dry run is %s.", batch->dry_run ? "ON" : "off");
}

// The controller waits for an approval even where it would then delete nothing.
static Span describe_fate(const Batch *batch, Fate fate)
{
    static const Span WITH_PRUNE[] = {
        [FATE_FORCED] = {.role = ROLE_WARNING,
                         .text = "deletes and recreates, if a patch fails (Force=true):"},
        [FATE_REPLACED] = {.role = ROLE_WARNING, .text = "replaces whole (Replace=true):"},
        [FATE_RECREATED] = {.role = ROLE_BAD, .text = "✖ DELETES and recreates (Replace=true, Force=true):"},
        [FATE_PRUNED] = {.role = ROLE_BAD, .text = "✖ DELETES"},
        [FATE_NEEDS_APPROVAL] = {.role = ROLE_BAD,
                                 .text = "✖ waits for approval (Prune=confirm), then DELETES"},
        [FATE_PROTECTED] = {.role = ROLE_DIM, .text = "keeps, as it has Prune=false:"},
        [FATE_UNKNOWN] = {.role = ROLE_BAD, .text = "✖ may delete"},
    };
    const bool kept = !batch->prune && fate >= FATE_PRUNED;
    if (fate == FATE_PROTECTED || (!kept && !batch->dry_run))
        return WITH_PRUNE[fate];
    if (fate == FATE_NEEDS_APPROVAL)
        return (Span){.role = ROLE_WARNING, .text = "waits for approval (Prune=confirm), then keeps"};
    return (Span){.role = ROLE_DIM,
                  .text = kept ? "keeps, as prune is off:" : "keeps, as this is a dry run:"};
}

static void write_effects(const View *view, Doc *doc, const Batch *batch, const Job *job)
{
    bool waits = false, unknown = false;
    if (job->unforeseen && batch->prune && !batch->dry_run)
        doc_line(doc, ROLE_BAD, "  ✖ DELETES whichever of its resources that revision does not have");
    if (job->replaces_all && !batch->dry_run)
        doc_line(doc, ROLE_WARNING, "  replaces its resources whole (Replace=true)");
    for (guint i = 0; i < job->effects->len; i++) {
        const Effect *effect = &g_array_index(job->effects, Effect, i);
        const Span fate = describe_fate(batch, effect->fate);
        doc_line(doc, fate.role, "  %s %s", fate.text, effect->resource);
        waits |= effect->fate == FATE_NEEDS_APPROVAL;
        unknown |= effect->fate == FATE_UNKNOWN;
    }
    if (waits)
        doc_line(doc, ROLE_DIM, "  to approve, once the sync runs: argotop approve %s, or its key",
                 key_title(view, job->app));
    if (job->may_lose_nulls)
        doc_line(doc, ROLE_WARNING,
                 "  Argo CD loses the nulls in its Helm values after a hook, a wave or a retry");
    if (job->doubt)
        doc_line(doc, ROLE_WARNING,
                 "  cannot tell which resources have Prune=false, Prune=confirm or Replace=true: %s",
                 job->doubt);
    else if (unknown)
        doc_line(
            doc, ROLE_WARNING,
            "  cannot tell whether Prune=false or Prune=confirm holds: Argo CD's version is unknown, or its "
            "cache lacks the resource");
}

static void write_prepared_job(const View *view, Doc *doc, const Batch *batch, const Job *job)
{
    doc_add(doc, ROLE_TITLE, "%s", key_title(view, job->app));
    doc_line(doc, ROLE_PLAIN, " on %s", job->destination);
    if (batch->action->revision_label)
        doc_line(doc, ROLE_PLAIN, "  %s %s", batch->action->revision_label, text_or(job->revision, "-"));
    for (guint i = 0; job->notes && i < job->notes->len; i++) {
        const Note *note = job->notes->pdata[i];
        const Role role = note->grave ? ROLE_WARNING : ROLE_PLAIN;
        doc_line(doc, role, "  %s%s", role_mark(role), note->text);
    }
    if (job->effects)
        write_effects(view, doc, batch, job);
}

void write_question(const View *view, Doc *doc, const Batch *batch)
{
    const bool prepared = batch->state == BATCH_PREPARED;
    const char *apps = text_count(view->arena, batch_count(batch, prepared ? JOB_READY : JOB_WAITING), "app");
    const char *phrase = text_or(batch->action->phrase, batch->action->name);
    if (!prepared && batch->action->proposal)
        doc_add(doc, ROLE_TITLE, "Refresh %s to %s", apps, batch->action->proposal);
    else
        doc_add(doc, ROLE_TITLE, "%c%s%s %s", g_ascii_toupper(*phrase), phrase + 1,
                batch->dry_run ? " (dry run)" : "", apps);
    doc_add(doc, ROLE_TITLE, " in context ");
    doc_add(doc, ROLE_BADGE, " %s ", view->snapshot->context);
    doc_line(doc, ROLE_TITLE, "?");
    if (batch_offers_options(batch))
        write_options(view, doc, batch);
    doc_end(doc, 0);
    EACH (const Job, job, batch->jobs) {
        if (job->state == JOB_READY)
            write_prepared_job(view, doc, batch, job);
        else if (job->state == JOB_WAITING)
            doc_line(doc, ROLE_PLAIN, "%s", key_title(view, job->app));
    }
    EACH (const Job, job, batch->jobs)
        if (job_is_over(job))
            doc_line(doc, ROLE_WARNING, "not %s: %s", key_title(view, job->app),
                     text_or(job->message, job_state_name(job->state)));
}

Span batch_progress(const View *view, const Batch *batch)
{
    const Job *only = batch->jobs->len == 1 ? batch->jobs->pdata[0] : NULL;
    if (only)
        return (Span){.role = job_role(only->state),
                      .text = arena_printf(view->arena, "%s %s: %s%s%s", verb(view, batch),
                                           key_title(view, only->app), job_state_name(only->state),
                                           only->message ? ": " : "",
                                           only->message ? error_essence(only->message) : "")};
    GPtrArray *counts = arena_list(view->arena);
    Role role = batch->state == BATCH_DONE ? ROLE_GOOD : ROLE_ACCENT;
    for (JobState state = JOB_STOPPED + 1; state-- > JOB_WAITING;) {
        const int count = batch_count(batch, state);
        if (count)
            g_ptr_array_add(counts, arena_printf(view->arena, "%d %s", count, job_state_name(state)));
        role = count && job_role(state) == ROLE_BAD ? ROLE_BAD : role;
    }
    return (Span){.role = role,
                  .text = arena_printf(view->arena, "%s of %u apps: %s", verb(view, batch), batch->jobs->len,
                                       text_join(view->arena, counts, counts->len))};
}

static Cell request_action(const View *view, const void *row)
{
    return text_cell(verb(view, ((const Request *)row)->batch), ROLE_PLAIN);
}

static Cell request_app(const View *view, const void *row)
{
    return text_cell(key_title(view, ((const Request *)row)->job->app), ROLE_PLAIN);
}

static Cell request_state(const View *, const void *row)
{
    const JobState state = ((const Request *)row)->job->state;
    return text_cell(job_state_name(state), job_role(state));
}

static const Column REQUEST_COLUMNS[] = {
    {.key = "action", .title = "action", .get = request_action, .searched = true},
    {.key = "app", .title = "app", .get = request_app, .least = 16, .searched = true},
    {.key = "state", .title = "state", .get = request_state, .searched = true, .marked = true},
    {.key = "requestedAt",
     .title = "asked",
     .format = AS_AGE,
     VIA(Request, batch, Batch, started_at),
     .spare = 1},
    {.key = "revision", VIA(Request, job, Job, revision)},
    {.key = "message", .title = "message", VIA(Request, job, Job, message), .least = 20, .searched = true},
    {},
};

static void list_requests(const View *view, GPtrArray *rows)
{
    const GPtrArray *batches = snapshot_list(view->snapshot, KIND_BATCH);
    for (guint i = batches->len; i-- > 0;) {
        const Batch *batch = batches->pdata[i];
        EACH (const Job, job, batch->jobs) {
            Request *request = ARENA_NEW(view->arena, Request, 1);
            *request = (Request){.batch = batch, .job = job};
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

static const char *requests_caption(const View *view, const GPtrArray *)
{
    const GPtrArray *batches = snapshot_list(view->snapshot, KIND_BATCH);
    return batches->len < BATCHES_KEPT ? NULL : arena_printf(view->arena, "the last %u", batches->len);
}

static const Table REQUESTS_TABLE = {.key = "requests",
                                     .title = "Requests",
                                     .columns = REQUEST_COLUMNS,
                                     .list = list_requests,
                                     .id = request_id,
                                     .caption = requests_caption,
                                     .empty = "You have asked for nothing yet."};

const Page REQUESTS_PAGE = {
    .name = "requests", .title = "Requests", .panels = {{.table = &REQUESTS_TABLE, .grows = true}}};
