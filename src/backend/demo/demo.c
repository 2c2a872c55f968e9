// BackendOps for the demo: keeps the open calls, and answers them from the simulated world.
#include "backend/demo/demo.h"

#include "backend/demo/changes.h"
#include "backend/demo/contexts.h"
#include "backend/demo/director.h"
#include "backend/demo/keyspace.h"
#include "backend/demo/reply.h"
#include "backend/outcome.h"

// How much time passes on a pinned clock. A request that nobody takes has to outlast the user's patience.
constexpr int APPLY_SECONDS = MINUTE;
constexpr int PATCH_SECONDS = 25;
constexpr int UNANSWERED_SECONDS = 150;

// How often the watches get their news.
constexpr double TICK_SECONDS = 0.5;

typedef struct Demo Demo;

// What a Backend of the demo is: the way to one cluster.
typedef struct {
    Backend backend;
    Demo *demo;
    const SimCluster *cluster;
} Door;

struct Demo {
    Door home;
    const DemoContext *context;
    Arena *arena;
    Director director;
    GHashTable *calls; // by handle
    GArray *pipeline;  // the handles of the Redis commands that have not been answered
};

// A request, a scrape, a Redis command, or a managed cluster's timer. It lives in its own arena.
typedef struct {
    Handle handle;
    Demo *demo;
    const Backend *owner;
    Arena *arena;
    Handle timer; // 0 while a watch waits for news
    Reply *reply;
    Sink sink;
    char **words;
    RedisDone *on_redis;
    void (*fire)(void *context);
} DemoCall;

static Demo *demo_of(const Backend *backend)
{
    return ((const Door *)backend)->demo;
}

static void free_call(void *call)
{
    arena_free(((DemoCall *)call)->arena);
}

static Handle after(Backend *backend, double seconds, void (*fire)(void *context), void *context)
{
    return sim_clock_after(&demo_of(backend)->director.clock, seconds, fire, context);
}

static DemoCall *new_call(Backend *backend, Sink sink)
{
    Demo *demo = demo_of(backend);
    Arena *arena = arena_new(512);
    DemoCall *call = ARENA_NEW(arena, DemoCall, 1);
    *call = (DemoCall){.handle = timer_queue_reserve(demo->director.clock.timers),
                       .demo = demo,
                       .owner = backend,
                       .arena = arena,
                       .sink = sink};
    g_hash_table_insert(demo->calls, &call->handle, call);
    return call;
}

static void cancel(Backend *backend, Handle handle)
{
    Demo *demo = demo_of(backend);
    const DemoCall *call = g_hash_table_lookup(demo->calls, &handle);
    timer_queue_cancel(demo->director.clock.timers, call ? call->timer : handle);
    g_hash_table_remove(demo->calls, &handle);
}

static void send_piece(void *context)
{
    DemoCall *call = context;
    Demo *demo = call->demo;
    const Handle handle = call->handle;
    g_autoptr(Arena) scratch = arena_new(0);
    Emitter out = emitter_new(scratch);
    director_world(&demo->director);
    const ReplyProgress progress = call->reply->write ? call->reply->write(&out, call->reply) : REPLY_DONE;
    call->timer = progress == REPLY_MORE ? after(&demo->home.backend, 0, send_piece, call) : 0;
    if (out.text->len)
        call->sink.data(call->sink.context, out.text->str, out.text->len);
    // The reader may have cancelled.
    if (progress != REPLY_DONE || !g_hash_table_steal(demo->calls, &handle))
        return;
    call->sink.done(call->sink.context, &call->reply->outcome);
    free_call(call);
}

static Handle send_reply(DemoCall *call, Reply *reply)
{
    call->reply = reply;
    call->timer = after(&call->demo->home.backend, 0, send_piece, call);
    return call->handle;
}

static void wake_if_news(void *, void *value, void *)
{
    DemoCall *call = value;
    if (call->reply && !call->timer && call->reply->has_news && call->reply->has_news(call->reply))
        send_reply(call, call->reply);
}

static void tick(void *context)
{
    Demo *demo = context;
    director_world(&demo->director);
    g_hash_table_foreach(demo->calls, wake_if_news, NULL);
    after(&demo->home.backend, TICK_SECONDS, tick, demo);
}

static Handle request(Backend *backend, const ApiRequest *request, Sink sink)
{
    Demo *demo = demo_of(backend);
    DemoCall *call = new_call(backend, sink);
    const SimCluster *cluster = ((const Door *)backend)->cluster;
    if (demo->context->refuses)
        return send_reply(call,
                          reply_refusal(call->arena, 0,
                                        arena_printf(call->arena, "cannot connect to %s: connection refused",
                                                     backend->server)));
    Reply *reply = apiserver_reply(director_world(&demo->director), call->arena, cluster, request);
    if (request->method == HTTP_PATCH)
        director_allow(&demo->director, reply->unattended ? UNANSWERED_SECONDS : PATCH_SECONDS);
    return send_reply(call, reply);
}

static Handle scrape(Backend *backend, const PodPort *pod, Sink sink)
{
    Demo *demo = demo_of(backend);
    DemoCall *call = new_call(backend, sink);
    return send_reply(call, exporter_reply(director_world(&demo->director), call->arena, pod));
}

// There is only one Redis to reach.
static void redis_aim(Backend *, const RedisTarget *)
{
}

static void answer_pipeline(void *context)
{
    Demo *demo = context;
    World *world = director_world(&demo->director);
    g_autoptr(GArray) handles = demo->pipeline;
    demo->pipeline = g_array_new(FALSE, FALSE, sizeof(Handle));
    for (guint i = 0; i < handles->len; i++) {
        void *found = NULL;
        if (!g_hash_table_steal_extended(demo->calls, &g_array_index(handles, Handle, i), NULL, &found))
            continue;
        DemoCall *call = found;
        const bool reaches = call->owner == &demo->home.backend && !demo->context->refuses;
        const struct redisReply *reply = reaches ? keyspace_answer(world, call->arena, call->words) : NULL;
        const Outcome outcome = reply ? outcome_of_redis_reply(reply)
                                      : outcome_of_failure("argocd-redis:6379: connection refused");
        call->on_redis(call->sink.context, reply, &outcome);
        free_call(call);
    }
}

static Handle redis(Backend *backend, const RedisCommand *command, RedisDone *done, void *context)
{
    Demo *demo = demo_of(backend);
    DemoCall *call = new_call(backend, (Sink){.context = context});
    call->on_redis = done;
    call->words = ARENA_NEW(call->arena, char *, command->count + 1);
    for (int i = 0; i < command->count; i++)
        call->words[i] = arena_strndup(call->arena, command->words[i], command->sizes[i]);
    if (!demo->pipeline->len)
        after(backend, director_redis_latency(&demo->director), answer_pipeline, demo);
    g_array_append_val(demo->pipeline, call->handle);
    return call->handle;
}

static double now(const Backend *backend)
{
    return sim_clock_now(&demo_of(backend)->director.clock);
}

static void close_demo(Backend *backend)
{
    Demo *demo = demo_of(backend);
    g_hash_table_unref(demo->calls);
    g_array_unref(demo->pipeline);
    director_stop(&demo->director);
    arena_free(demo->arena);
}

static StageState stage_state(const Backend *backend)
{
    return director_state(&demo_of(backend)->director);
}

static void stage_toggle_pause(Backend *backend)
{
    director_toggle_pause(&demo_of(backend)->director);
}

static void stage_step(Backend *backend)
{
    director_step(&demo_of(backend)->director);
}

static void stage_apply(Backend *backend, const StageChange *change)
{
    Director *director = &demo_of(backend)->director;
    changes_apply(director_world(director), change);
    director_allow(director, APPLY_SECONDS);
}

static const BackendOps OPS = {
    .request = request,
    .scrape = scrape,
    .redis_aim = redis_aim,
    .redis = redis,
    .after = after,
    .cancel = cancel,
    .now = now,
    .close = close_demo,
    .stage = &(const StageOps){.state = stage_state,
                               .toggle_pause = stage_toggle_pause,
                               .step = stage_step,
                               .apply = stage_apply},
};

static void ring(void *context)
{
    DemoCall *call = context;
    g_hash_table_steal(call->demo->calls, &call->handle);
    call->fire(call->sink.context);
    free_call(call);
}

// It is kept as a call, so that closing finds it.
static Handle managed_after(Backend *backend, double seconds, void (*fire)(void *context), void *context)
{
    DemoCall *call = new_call(backend, (Sink){.context = context});
    call->fire = fire;
    call->timer = after(backend, seconds, ring, call);
    return call->handle;
}

static Handle managed_scrape(Backend *backend, const PodPort *, Sink sink)
{
    DemoCall *call = new_call(backend, sink);
    return send_reply(call, reply_refusal(call->arena, 0, "connection refused"));
}

static gboolean stop_if_owned(void *, void *value, void *owner)
{
    const DemoCall *call = value;
    if (call->owner == owner)
        timer_queue_cancel(call->demo->director.clock.timers, call->timer);
    return call->owner == owner;
}

static void close_managed(Backend *backend)
{
    g_hash_table_foreach_remove(demo_of(backend)->calls, stop_if_owned, backend);
    g_free(backend);
}

static const BackendOps MANAGED_OPS = {
    .request = request,
    .scrape = managed_scrape,
    .redis_aim = redis_aim,
    .redis = redis,
    .after = managed_after,
    .cancel = cancel,
    .now = now,
    .close = close_managed,
};

Backend *demo_open_managed(Backend *demo, const char *server)
{
    const SimCluster *cluster = inventory_cluster(director_world(&demo_of(demo)->director), server);
    if (!cluster)
        return NULL;
    Door *door = g_new(Door, 1);
    *door = (Door){.backend = {.ops = &MANAGED_OPS,
                               .context = cluster->name,
                               .server = cluster->server,
                               .namespace = "default",
                               .contexts = demo->contexts},
                   .demo = demo_of(demo),
                   .cluster = cluster};
    return &door->backend;
}

static bool check_options(const DemoOptions *options, const Scenario *scenario, GError **error)
{
    if (options->apps < 0 || options->apps > DEMO_MOST_APPS)
        return fail(error, "the demo takes from 1 to %d apps, not %d", DEMO_MOST_APPS, options->apps);
    if (options->steps < 0 || options->steps > (int)scenario->steps->len)
        return fail(error, "%d steps cannot be played: the scenario has %u", options->steps,
                    scenario->steps->len);
    return true;
}

Backend *demo_open(struct ev_loop *loop, const DemoOptions *options, GError **error)
{
    g_autoptr(Arena) arena = arena_new(0);
    DemoOptions own = *options;
    const DemoContext *context = contexts_find(options->context, error);
    Scenario *scenario = context ? contexts_scenario(arena, context, &own, error) : NULL;
    if (!scenario || !check_options(&own, scenario, error))
        return NULL;
    if (own.apps)
        scenario->fleet.apps = own.apps;
    // The collector's pauses after a failure are random too.
    g_random_set_seed(options->seed);

    Demo *demo = ARENA_NEW(arena, Demo, 1);
    *demo = (Demo){
        .home = {.backend = {.ops = &OPS,
                             .context = context->name,
                             .server = context->server,
                             .namespace = HOME_NAMESPACE,
                             .contexts = contexts_names(arena)},
                 .demo = demo},
        .context = context,
        .calls = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_call),
        .pipeline = g_array_new(FALSE, FALSE, sizeof(Handle)),
    };
    demo->arena = g_steal_pointer(&arena);
    director_start(&demo->director, loop, scenario, &own);
    demo->home.cluster = demo->director.world->clusters->pdata[0];
    tick(demo);
    return &demo->home.backend;
}
