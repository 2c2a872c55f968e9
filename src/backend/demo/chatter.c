// Writes what a container says while it is well, and its last words when it is not.
#include "backend/demo/chatter.h"

#include "util/fnv.h"
#include "util/text.h"

// Older lines go, as when a kubelet rotates a log.
constexpr int LINES_KEPT = 600;
constexpr int LAST_WORDS = 6;

constexpr double LINE_SECONDS = 2.5;
constexpr double LAST_WORD_SECONDS = 0.3;

typedef struct Chatter Chatter;
typedef void Voice(Emitter *out, const Chatter *chatter, const char *time, uint32_t luck);

struct Chatter {
    Reply reply;
    LogOptions options;
    const World *world;
    const char *name;
    Voice *voice;
    const SimNode *node; // it is an app's pod, or
    const SimPod *pod;   // one that the world keeps
    double started_at;
    bool crashed;
    size_t line; // the next
};

static const char *pick_path(uint32_t luck)
{
    static const char *const PATHS[] = {"/v1/items", "/v1/items/featured", "/v1/quotes", "/v1/sessions",
                                        "/readyz"};
    return PATHS[luck % G_N_ELEMENTS(PATHS)];
}

static void speak_as_app(Emitter *out, const Chatter *, const char *time, uint32_t luck)
{
    if (luck % 23 == 0)
        emit(out, "time=%s level=warn msg='upstream is slow, trying again' attempt=2 took=%ums\n", time,
             400 + luck % 500);
    else if (luck % 11 == 0)
        emit(out, "time=%s level=info msg='cache refreshed' entries=%u\n", time, 1200 + luck % 300);
    else
        emit(out, "time=%s level=info msg=served method=GET path=%s status=200 took=%ums\n", time,
             pick_path(luck), 3 + luck % 61);
}

static void speak_as_proxy(Emitter *out, const Chatter *chatter, const char *time, uint32_t luck)
{
    emit(out, "[%s] 'GET %s HTTP/1.1' %s %u\n", time, pick_path(luck),
         chatter->node->app->health == HEALTH_DEGRADED ? "503 UF" : "200 -", 1 + luck % 64);
}

static void speak_as_argocd(Emitter *out, const Chatter *chatter, const char *time, uint32_t luck)
{
    const bool renders = chatter->pod->owner->role == ROLE_REPO_SERVER;
    emit(out,
         "{'grpc.code':'OK','grpc.method':'%s','grpc.service':'%s','grpc.time_ms':'%u','level':'info',"
         "'msg':'finished call','time':'%s'}\n",
         renders ? "GenerateManifest" : "List",
         renders ? "repository.RepoServerService" : "application.ApplicationService", 2 + luck % 90, time);
}

static void speak_as_redis(Emitter *out, const Chatter *, const char *time, uint32_t luck)
{
    emit(out, "1:M %s - Accepted 10.244.%u.%u:%u\n", time, luck % 7, 2 + luck % 250, 32768 + luck % 28000);
}

static void die_as_app(Emitter *out, const Chatter *chatter, const char *time, uint32_t)
{
    const SimService *service = chatter->node->app->service;
    const int commit = chatter->node->commit;
    const char *const lines[LAST_WORDS] = {
        arena_printf(out->arena, "info msg=starting image=%s",
                     app_resources_image(out->arena, service, commit)),
        arena_printf(out->arena, "info msg=\"settings loaded\" from=%s-config", service->name),
        arena_printf(out->arena, "info msg=\"connected to the database\" host=%s-db port=5432",
                     service->name),
        "info msg=\"warming the cache\"",
        "error msg=\"query failed\" error=\"column tax_region does not exist (SQLSTATE 42703)\"",
        arena_printf(out->arena,
                     "fatal msg=\"cannot start: this build needs schema %d, and the database has %d\"",
                     commit, commit - 1)};
    emit(out, "time=%s level=%s\n", time, lines[chatter->line]);
}

static double time_of(const Chatter *chatter, size_t line)
{
    return chatter->started_at + (double)line * (chatter->crashed ? LAST_WORD_SECONDS : LINE_SECONDS);
}

static size_t count_lines(const Chatter *chatter)
{
    const double age = chatter->world->now - chatter->started_at;
    return chatter->crashed ? LAST_WORDS : age < 0 ? 0 : (size_t)(age / LINE_SECONDS) + 1;
}

static bool has_ended(const Chatter *chatter)
{
    if (chatter->node)
        return chatter->node->app->live_since != chatter->node->created_at ||
               chatter->node->app->object.deleted;
    return !rollout_has_process(chatter->pod) || chatter->pod->started_at != chatter->started_at;
}

static ReplyProgress write_lines(Emitter *out, Reply *reply)
{
    Chatter *chatter = (Chatter *)reply;
    const size_t end = count_lines(chatter);
    if (!chatter->crashed && has_ended(chatter))
        return REPLY_DONE;
    for (chatter->line = MAX(chatter->line, end - MIN(end, LINES_KEPT)); chatter->line < end;
         chatter->line++) {
        const double time = time_of(chatter, chatter->line);
        if (time < chatter->options.since)
            continue;
        log_options_stamp(out, &chatter->options, time);
        const uint64_t luck = fnv64(FNV64_START + chatter->line, chatter->name, strlen(chatter->name));
        chatter->voice(out, chatter, emitter_time(out, time), (uint32_t)(luck >> 32));
    }
    return log_options_end_piece(out, &chatter->options, false);
}

static bool has_lines(const Reply *reply)
{
    const Chatter *chatter = (const Chatter *)reply;
    return has_ended(chatter) || chatter->line < count_lines(chatter);
}

static Reply *start(Arena *arena, Chatter plan)
{
    Chatter *chatter = ARENA_NEW(arena, Chatter, 1);
    *chatter = plan;
    chatter->reply = (Reply){.outcome = {.status = HTTP_OK}, .write = write_lines, .has_news = has_lines};
    chatter->line = log_options_first_line(&chatter->options, count_lines(chatter));
    chatter->options.follows &= !chatter->crashed;
    return &chatter->reply;
}

static Reply *refuse_previous(Arena *arena, const LogOptions *options, const char *pod)
{
    return reply_refusal(arena, 400,
                         arena_printf(arena, "previous terminated container \"%s\" in pod \"%s\" not found",
                                      options->container, pod));
}

static Reply *refuse_unstarted(Arena *arena, const LogOptions *options, const char *pod)
{
    return reply_refusal(arena, 400,
                         arena_printf(arena,
                                      "container \"%s\" in pod \"%s\" is waiting to start: ContainerCreating",
                                      options->container, pod));
}

// While a container waits for its restart, its log is that of its last run.
Reply *chatter_of_app(Arena *arena, const SimNode *pod, const ApiPath *path)
{
    const SimApp *app = pod->app;
    Chatter plan = {
        .world = app->object.world, .name = pod->name, .node = pod, .started_at = app_nodes_started_at(pod)};
    Reply *refusal = log_options_read(arena, &plan.options, path, plan.world->now, MAIN_CONTAINER,
                                      app->service->has_sidecar ? SIDECAR : NULL);
    if (refusal)
        return refusal;
    const bool is_main = text_is(plan.options.container, MAIN_CONTAINER);
    plan.crashed = is_main && app->health == HEALTH_DEGRADED;
    if (plan.options.previous && !plan.crashed)
        return refuse_previous(arena, &plan.options, pod->name);
    if (app->health == HEALTH_PROGRESSING)
        return refuse_unstarted(arena, &plan.options, pod->name);
    if (plan.crashed)
        plan.started_at = app_nodes_crashes(pod, plan.world->now).started_at;
    plan.voice = plan.crashed ? die_as_app : is_main ? speak_as_app : speak_as_proxy;
    return start(arena, plan);
}

Reply *chatter_of_pod(Arena *arena, const SimPod *pod, const LogOptions *options)
{
    const SimRole role = pod->owner->role;
    if (options->previous && !pod->restarts)
        return refuse_previous(arena, options, pod->object.name);
    if (!pod->started_at)
        return refuse_unstarted(arena, options, pod->object.name);
    // A scenario ends a process from outside, so that has no last words.
    if (options->previous || !rollout_has_process(pod)) {
        Reply *silence = ARENA_NEW(arena, Reply, 1);
        silence->outcome.status = HTTP_OK;
        return silence;
    }
    return start(arena, (Chatter){.options = *options,
                                  .world = pod->object.world,
                                  .name = pod->object.name,
                                  .voice = role == ROLE_REDIS  ? speak_as_redis
                                           : role == ROLE_SHOP ? speak_as_app
                                                               : speak_as_argocd,
                                  .pod = pod,
                                  .started_at = pod->started_at});
}
