// Takes each batch from its question to its end, a few jobs at a time.
#include "actions/batches.h"

#include "util/text.h"

enum { STARTS_PER_SECOND = 5, MOST_AT_ONCE = 20, BATCHES_KEPT = 20, USER_ATTEMPTS = 3 };

struct Batches {
    JobContext context;
    const char *user; // NULL until it has been asked for
    Handle user_request;
    int user_failures;
    bool user_is_guess;
    unsigned count;
    double next_start_at;
};

Batches *batches_new(Connection *connection, double patience)
{
    Batches *batches = g_new(Batches, 1);
    *batches = (Batches){.context = {.connection = connection, .patience = patience}};
    return batches;
}

void batches_free(Batches *batches)
{
    g_free((char *)batches->context.user);
    g_free(batches);
}

static void set_state(Batches *batches, Batch *batch, BatchState state)
{
    batch->state = state;
    batches->context.connection->model->changed |= KIND(BATCH);
    connection_wake(batches->context.connection);
}

static void forget_oldest(Model *model)
{
    const GPtrArray *kept = model_list(model, KIND_BATCH);
    const Batch *oldest = kept->len >= BATCHES_KEPT ? kept->pdata[0] : NULL;
    if (oldest && oldest->state == BATCH_DONE)
        model_remove(model, KIND_BATCH, oldest->record.key);
}

Batch *batches_start(Batches *batches, const Action *action, const GPtrArray *apps, bool ask_first)
{
    Connection *connection = batches->context.connection;
    g_autofree char *key = g_strdup_printf("%09u", ++batches->count);
    Batch *batch = RECORD_NEW(Batch, KIB, NULL, key);
    Arena *arena = batch->record.arena;
    GPtrArray *jobs = arena_list(arena);
    EACH (const char, app, apps) {
        JobRun *run = ARENA_NEW(arena, JobRun, 1);
        *run = (JobRun){.job.app = arena_strdup(arena, app), .context = &batches->context, .batch = batch};
        g_ptr_array_add(jobs, run);
    }
    batch->action = action;
    batch->jobs = jobs;
    batch->started_at = connection_now(connection);
    // Whatever kept the server from naming the user may have passed.
    if (batches->user_is_guess && action->names_user)
        batches->user = NULL;
    forget_oldest(connection->model);
    model_put(connection->model, KIND_BATCH, batch);
    set_state(batches, batch, BATCH_PROPOSED);
    // Preparing that only reads can go ahead of the question.
    if (!ask_first || (action->prepare && !action->proposal))
        batches_confirm(batches, batch);
    return batch;
}

void batches_confirm(Batches *batches, Batch *batch)
{
    if (batch_asks(batch))
        set_state(batches, batch,
                  batch->state == BATCH_PROPOSED && batch->action->prepare ? BATCH_PREPARING : BATCH_RUNNING);
}

void batches_stop(Batches *batches, Batch *batch)
{
    if (batch->state == BATCH_DONE)
        return;
    EACH (JobRun, run, batch->jobs)
        job_stop(run);
    set_state(batches, batch, BATCH_RUNNING);
}

// A server before Kubernetes 1.28 cannot say who we are.
static void on_user(void *context, const cJSON *review, const Outcome *outcome)
{
    Batches *batches = context;
    const char *user = json_text(review, "status.userInfo.username");
    batches->user_request = 0;
    if (!user && state_of_failure(outcome) == SOURCE_FAILED && ++batches->user_failures < USER_ATTEMPTS)
        return;
    batches->user_is_guess = !user;
    g_free((char *)batches->context.user);
    batches->context.user = batches->user =
        user ? g_strdup(user)
             : g_strdup_printf("argotop in context %s", batches->context.connection->model->context);
}

static bool knows_user(Batches *batches)
{
    static const ApiRequest REVIEW = {
        .method = HTTP_POST,
        .path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
        .body = "{\"apiVersion\":\"authentication.k8s.io/v1\",\"kind\":\"SelfSubjectReview\"}"};
    if (!batches->user && !batches->user_request)
        batches->user_request = connection_json(batches->context.connection, &REVIEW, on_user, batches);
    return batches->user;
}

static bool is_ready_for(Batches *batches, const Action *action)
{
    return (!action->names_user || knows_user(batches)) &&
           model_settled(batches->context.connection->model, action->needs);
}

static void update_batch(Batches *batches, Batch *batch)
{
    Connection *connection = batches->context.connection;
    const JobState startable =
        batch->state == BATCH_RUNNING && batch->action->prepare ? JOB_READY : JOB_WAITING;
    JobRun *next = NULL;
    int active = 0;
    EACH (JobRun, run, batch->jobs) {
        job_update(run);
        active += run->step != NULL;
        next = !next && run->job.state == startable ? run : next;
    }
    if (!next && !active) {
        set_state(batches, batch, batch_count(batch, JOB_READY) ? BATCH_PREPARED : BATCH_DONE);
    } else if (next && active < MOST_AT_ONCE && is_ready_for(batches, batch->action) &&
               connection_due(connection, batches->next_start_at)) {
        job_advance(next);
        batches->next_start_at = connection_now(connection) + 1.0 / STARTS_PER_SECOND;
        connection_wake(connection);
    }
}

void batches_update(Batches *batches)
{
    EACH (Batch, batch, model_list(batches->context.connection->model, KIND_BATCH))
        if (batch->state == BATCH_PREPARING || batch->state == BATCH_RUNNING)
            update_batch(batches, batch);
}
