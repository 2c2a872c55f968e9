// Takes each batch from its question to its end, a few jobs at a time.
#include "actions/batches.h"

#include "actions/job.h"
#include "util/text.h"

constexpr int STARTS_PER_SECOND = 5;
constexpr int MOST_AT_ONCE = 20;
constexpr int USER_ATTEMPTS = 3;

struct Batches {
    JobContext context;
    GPtrArray *runs;  // oldest first
    const char *user; // NULL until it has been asked for
    Handle user_request;
    int user_failures;
    bool user_is_guess;
    unsigned count;
    double next_start_at;
};

static void run_unref(void *data)
{
    BatchRun *run = data;
    if (--run->references == 0)
        arena_free(run->arena);
}

Batches *batches_new(Connection *connection, double patience)
{
    Batches *batches = g_new(Batches, 1);
    *batches = (Batches){.context = {.connection = connection, .patience = patience},
                         .runs = g_ptr_array_new_with_free_func(run_unref)};
    return batches;
}

void batches_free(Batches *batches)
{
    g_ptr_array_unref(batches->runs);
    g_free((char *)batches->context.user);
    g_free(batches);
}

static void publish(Batches *batches, BatchRun *run)
{
    const GPtrArray *job_runs = run->state.jobs;
    Batch *copy = RECORD_NEW(Batch, 0, NULL, run->state.record.key);
    const Record record = copy->record;
    Job *jobs = ARENA_NEW(record.arena, Job, job_runs->len);
    GPtrArray *list = arena_list(record.arena);
    for (guint i = 0; i < job_runs->len; i++) {
        jobs[i] = ((const JobRun *)job_runs->pdata[i])->job;
        g_ptr_array_add(list, &jobs[i]);
    }
    *copy = run->state;
    copy->record = record;
    copy->jobs = list;
    run->references++;
    arena_own(record.arena, run, run_unref);
    run->changed = false;
    connection_put(batches->context.connection, KIND_BATCH, copy);
}

static void set_state(Batches *batches, BatchRun *run, BatchState state)
{
    run->state.state = state;
    publish(batches, run);
    connection_wake(batches->context.connection);
}

static BatchRun *find_run(const Batches *batches, const char *key)
{
    EACH (BatchRun, run, batches->runs)
        if (text_is(run->state.record.key, key))
            return run;
    return NULL;
}

KindSet batches_needs(const Batches *batches)
{
    KindSet needs = 0;
    EACH (const BatchRun, run, batches->runs)
        needs |= run->state.state == BATCH_DONE ? 0 : run->state.action->needs | run->state.action->wants;
    return needs;
}

static void forget_oldest(Batches *batches)
{
    const BatchRun *oldest = batches->runs->len >= BATCHES_KEPT ? batches->runs->pdata[0] : NULL;
    if (oldest && oldest->state.state == BATCH_DONE) {
        connection_remove(batches->context.connection, KIND_BATCH, oldest->state.record.key);
        g_ptr_array_remove_index(batches->runs, 0);
    }
}

const char *batches_start(Batches *batches, const Action *action, const GPtrArray *apps, Terms terms)
{
    Arena *arena = arena_new(KIB);
    BatchRun *run = ARENA_NEW(arena, BatchRun, 1);
    GPtrArray *jobs = arena_list(arena);
    EACH (const char, app, apps) {
        JobRun *job = ARENA_NEW(arena, JobRun, 1);
        *job = (JobRun){.job.app = arena_strdup(arena, app), .context = &batches->context, .batch = run};
        g_ptr_array_add(jobs, job);
    }
    GPtrArray *resources = arena_list(arena);
    for (guint i = 0; terms.resources && i < terms.resources->len; i++)
        g_ptr_array_add(resources, arena_strdup(arena, terms.resources->pdata[i]));
    terms.resources = resources;
    terms.revision = arena_strdup(arena, terms.revision);
    terms.from = arena_strdup(arena, terms.from);
    const char *key = arena_printf(arena, "%09u", ++batches->count);
    *run = (BatchRun){.state = {.record.key = key,
                                .action = action,
                                .terms = terms,
                                .started_at = connection_now(batches->context.connection),
                                .jobs = jobs},
                      .arena = arena,
                      .references = 1};
    // Whatever kept the server from naming the user may have passed.
    if (batches->user_is_guess && action->names_user)
        batches->user = NULL;
    forget_oldest(batches);
    g_ptr_array_add(batches->runs, run);
    set_state(batches, run, BATCH_PROPOSED);
    // Preparing that only reads can go ahead of the question.
    if (!terms.ask_first || (action->prepare && !action->proposal))
        batches_confirm(batches, key);
    return key;
}

void batches_set_options(Batches *batches, const char *key, bool prune, bool dry_run)
{
    BatchRun *run = find_run(batches, key);
    run->state.prune = prune;
    run->state.dry_run = dry_run;
    publish(batches, run);
}

void batches_confirm(Batches *batches, const char *key)
{
    BatchRun *run = find_run(batches, key);
    const Batch *batch = &run->state;
    if (batch_asks(batch))
        set_state(batches, run,
                  batch->state == BATCH_PROPOSED && batch->action->prepare ? BATCH_PREPARING : BATCH_RUNNING);
}

void batches_stop(Batches *batches, const char *key)
{
    BatchRun *run = find_run(batches, key);
    if (run->state.state == BATCH_DONE)
        return;
    EACH (JobRun, job_run, run->state.jobs)
        job_stop(job_run);
    set_state(batches, run, BATCH_RUNNING);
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
        user
            ? g_strdup(user)
            : g_strdup_printf("argotop in context %s", connection_peek(batches->context.connection)->context);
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
           snapshot_settled(connection_peek(batches->context.connection), action->needs);
}

static void update_batch(Batches *batches, BatchRun *batch_run)
{
    const Batch *batch = &batch_run->state;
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
        set_state(batches, batch_run, batch_count(batch, JOB_READY) ? BATCH_PREPARED : BATCH_DONE);
    } else if (next && active < MOST_AT_ONCE && is_ready_for(batches, batch->action) &&
               connection_due(connection, batches->next_start_at)) {
        job_advance(next);
        batches->next_start_at = connection_now(connection) + 1.0 / STARTS_PER_SECOND;
        connection_wake(connection);
    }
}

void batches_update(Batches *batches)
{
    EACH (BatchRun, run, batches->runs) {
        if (run->state.state == BATCH_PREPARING || run->state.state == BATCH_RUNNING)
            update_batch(batches, run);
        if (run->changed)
            publish(batches, run);
    }
}
