#include "live/live.h"

#include "live/redis_queue.h"
#include "live/scrape.h"

// Marks the handle of a Redis command, whose other bits are its serial number. There are too many of
// them for a table entry each.
#define REDIS_HANDLE (UINT64_C(1) << 63)

typedef struct {
    Backend backend;
    Arena *arena;
    Api *api;
    Scraper *scraper;
    RedisQueue *redis;
    GHashTable *jobs; // by handle
    Handle last_handle;
} Live;

// A request, a scrape or a timer.
typedef struct {
    Handle handle;
    Live *live;
    Sink sink;
    Call *call;
    ev_timer timer;
    void (*fire)(void *context);
} Job;

static Job *new_job(Backend *backend, Sink sink)
{
    Live *live = (Live *)backend;
    Job *job = g_new(Job, 1);
    *job = (Job){.handle = ++live->last_handle, .live = live, .sink = sink};
    g_hash_table_insert(live->jobs, &job->handle, job);
    return job;
}

static void free_job(void *data)
{
    Job *job = data;
    if (job->call)
        job->call->cancel(job->call);
    ev_timer_stop(net_loop(job->live->api->net), &job->timer);
    g_free(job);
}

// Before the last callback, so that a cancel from inside it finds nothing.
static Job retire(Job *job)
{
    job->call = NULL;
    const Job copy = *job;
    g_hash_table_remove(copy.live->jobs, &copy.handle);
    return copy;
}

static void on_data(void *context, const char *bytes, size_t size)
{
    const Job *job = context;
    if (job->sink.data)
        job->sink.data(job->sink.context, bytes, size);
}

static void on_done(void *context, const Outcome *outcome)
{
    const Sink sink = retire(context).sink;
    sink.done(sink.context, outcome);
}

static void on_timer(struct ev_loop *loop UNUSED, ev_timer *timer, int events UNUSED)
{
    const Job job = retire(timer->data);
    job.fire(job.sink.context);
}

static Handle live_request(Backend *backend, const ApiRequest *request, Sink sink)
{
    Job *job = new_job(backend, sink);
    job->call = api_request(job->live->api, request, (Sink){on_data, on_done, job});
    return job->handle;
}

static Handle live_scrape(Backend *backend, const PodPort *pod, Sink sink)
{
    Job *job = new_job(backend, sink);
    job->call = scraper_start(job->live->scraper, pod, (Sink){on_data, on_done, job});
    return job->handle;
}

static void live_redis_aim(Backend *backend, const RedisTarget *target)
{
    redis_queue_aim(((Live *)backend)->redis, target);
}

static Handle live_redis(Backend *backend, const RedisCommand *command, RedisDone *done, void *context)
{
    return REDIS_HANDLE | redis_queue_add(((Live *)backend)->redis, command, done, context);
}

static Handle live_after(Backend *backend, double seconds, void (*fire)(void *context), void *context)
{
    Job *job = new_job(backend, (Sink){.context = context});
    job->fire = fire;
    net_init_timer(&job->timer, on_timer, job);
    net_set_timer(job->live->api->net, &job->timer, fmax(seconds, 0));
    return job->handle;
}

static void live_cancel(Backend *backend, Handle handle)
{
    const Live *live = (Live *)backend;
    if (handle & REDIS_HANDLE)
        redis_queue_cancel(live->redis, handle & ~REDIS_HANDLE);
    else
        g_hash_table_remove(live->jobs, &handle);
}

static double live_now(const Backend *backend)
{
    return ev_time() + ((const Live *)backend)->api->clock_offset;
}

static void live_close(Backend *backend)
{
    const Live *live = (Live *)backend;
    Net *net = live->api->net;
    g_hash_table_unref(live->jobs);
    redis_queue_free(live->redis);
    arena_free(live->arena);
    net_free(net);
}

static const BackendOps LIVE_OPS = {
    .request = live_request,
    .scrape = live_scrape,
    .redis_aim = live_redis_aim,
    .redis = live_redis,
    .after = live_after,
    .cancel = live_cancel,
    .now = live_now,
    .close = live_close,
};

Backend *live_open(struct ev_loop *loop, const LiveOptions *options, GError **error)
{
    Arena *arena = arena_new(4 * KIB);
    const Config *config = config_load(arena, options, error);
    if (!config) {
        arena_free(arena);
        return NULL;
    }
    Api *api = api_new(arena, net_new(loop), config, options);
    Live *live = ARENA_NEW(arena, Live, 1);
    *live = (Live){
        .backend = {.ops = &LIVE_OPS,
                    .context = config->context,
                    .server = config->server.url,
                    .namespace = config->namespace,
                    .service_account = config->service_account,
                    .contexts = (const char *const *)config->contexts->pdata},
        .arena = arena,
        .api = api,
        .scraper = scraper_new(arena, api),
        .redis = redis_queue_new(api),
        .jobs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_job),
    };
    return &live->backend;
}
