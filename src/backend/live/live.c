// BackendOps for a real cluster: gives each call a handle, and passes it to http/ or redis/.
#include "backend/live/live.h"

#include "backend/live/http/scrape.h"
#include "backend/live/redis/queue.h"

// Marks the handle of a Redis command, whose other bits are its serial number. There are too many of
// them for a table entry each.
constexpr uint64_t REDIS_HANDLE = UINT64_C(1) << 63;

typedef struct {
    Backend backend;
    Arena *arena;
    Api *api;
    Scraper *scraper;
    RedisQueue *redis;
    GHashTable *pending; // by handle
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
} Pending;

static Pending *new_pending(Backend *backend, Sink sink)
{
    Live *live = (Live *)backend;
    Pending *pending = g_new(Pending, 1);
    *pending = (Pending){.handle = ++live->last_handle, .live = live, .sink = sink};
    g_hash_table_insert(live->pending, &pending->handle, pending);
    return pending;
}

static void free_pending(void *data)
{
    Pending *pending = data;
    if (pending->call)
        pending->call->cancel(pending->call);
    ev_timer_stop(net_loop(pending->live->api->net), &pending->timer);
    g_free(pending);
}

// Before the last callback, so that a cancel from inside it finds nothing.
static Pending retire(Pending *pending)
{
    pending->call = NULL;
    const Pending copy = *pending;
    g_hash_table_remove(copy.live->pending, &copy.handle);
    return copy;
}

static void on_data(void *context, const char *bytes, size_t size)
{
    const Pending *pending = context;
    if (pending->sink.data)
        pending->sink.data(pending->sink.context, bytes, size);
}

static void on_done(void *context, const Outcome *outcome)
{
    const Sink sink = retire(context).sink;
    sink.done(sink.context, outcome);
}

static void on_timer(struct ev_loop *, ev_timer *timer, int)
{
    const Pending pending = retire(timer->data);
    pending.fire(pending.sink.context);
}

static Handle live_request(Backend *backend, const ApiRequest *request, Sink sink)
{
    Pending *pending = new_pending(backend, sink);
    pending->call = api_request(pending->live->api, request,
                                (Sink){.data = on_data, .done = on_done, .context = pending});
    return pending->handle;
}

static Handle live_scrape(Backend *backend, const PodPort *pod, Sink sink)
{
    Pending *pending = new_pending(backend, sink);
    pending->call = scraper_start(pending->live->scraper, pod,
                                  (Sink){.data = on_data, .done = on_done, .context = pending});
    return pending->handle;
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
    Pending *pending = new_pending(backend, (Sink){.context = context});
    pending->fire = fire;
    net_init_timer(&pending->timer, on_timer, pending);
    net_set_timer(pending->live->api->net, &pending->timer, fmax(seconds, 0));
    return pending->handle;
}

static void live_cancel(Backend *backend, Handle handle)
{
    const Live *live = (Live *)backend;
    if (handle & REDIS_HANDLE)
        redis_queue_cancel(live->redis, handle & ~REDIS_HANDLE);
    else
        g_hash_table_remove(live->pending, &handle);
}

static double live_now(const Backend *backend)
{
    return ev_time() + ((const Live *)backend)->api->clock_offset;
}

static void live_close(Backend *backend)
{
    const Live *live = (Live *)backend;
    Net *net = live->api->net;
    g_hash_table_unref(live->pending);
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
        .pending = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_pending),
    };
    return &live->backend;
}

void live_set_background(Backend *backend, bool background)
{
    credentials_set_background(((Live *)backend)->api->credentials, background);
}

const GPtrArray *live_contexts(Arena *arena, const LiveOptions *options, GError **error)
{
    return config_contexts(arena, options, NULL, error);
}

const GPtrArray *live_contexts_of_server(Arena *arena, const LiveOptions *options, const char *server,
                                         GError **error)
{
    return config_contexts(arena, options, server ? server : "", error);
}
