#include "live/redis.h"

#include "live/redis_dial.h"
#include "util/text.h"

// Load balancers drop idle connections without a word, so a link is closed after this many quiet seconds.
enum { LONGEST_IDLE = 45 };
enum { SENT_PER_TURN = 256 * KIB };

typedef struct {
    RedisDone *done; // NULL once cancelled
    void *context;
    size_t size; // on the wire
} Command;

// A place in the queue.
typedef struct {
    size_t command, byte;
} Mark;

struct Redis {
    Api *api;
    Arena *target_arena;
    RedisTarget target;
    const char *target_print; // equal for equal targets
    size_t favourite_route;

    Call *dial;
    RedisLink *link;
    bool rested; // the link has been idle and has not answered since, so a cut may be old news
    ev_timer flush, idle;

    // A command keeps its bytes until it is answered, to be sent again on a new link. All of ours only read.
    GArray *commands;
    GString *bytes;
    uint64_t first_serial;
    Mark answered, sent;
};

static Command *command_at(const Redis *redis, size_t index)
{
    return &g_array_index(redis->commands, Command, index);
}

static size_t unanswered(const Redis *redis)
{
    return redis->commands->len - redis->answered.command;
}

static void step(const Redis *redis, Mark *mark)
{
    mark->byte += command_at(redis, mark->command++)->size;
}

static void forget_answered(Redis *redis)
{
    const Mark gone = redis->answered;
    if (gone.command == 0 || gone.command < unanswered(redis))
        return;
    g_array_remove_range(redis->commands, 0, (guint)gone.command);
    g_string_erase(redis->bytes, 0, (gssize)gone.byte);
    redis->first_serial += gone.command;
    redis->sent = (Mark){redis->sent.command - gone.command, redis->sent.byte - gone.byte};
    redis->answered = (Mark){0};
}

static void answer_next(Redis *redis, const redisReply *reply, const char *error)
{
    const Command command = *command_at(redis, redis->answered.command);
    step(redis, &redis->answered);
    if (!redis->link)
        redis->sent = redis->answered;
    if (command.done)
        command.done(command.context, reply, error);
}

// What the callbacks queue meanwhile is left for a new link.
static void fail_all(Redis *redis, const char *error)
{
    for (size_t count = unanswered(redis); count > 0; count--)
        answer_next(redis, NULL, error);
    forget_answered(redis);
}

// Whatever is unanswered will be sent again.
static void disconnect(Redis *redis)
{
    if (redis->dial)
        redis->dial->cancel(redis->dial);
    redis->dial = NULL;
    g_clear_pointer(&redis->link, redis_link_close);
    ev_timer_stop(net_loop(redis->api->net), &redis->idle);
    redis->sent = redis->answered;
    redis->rested = false;
    net_soon(redis->api->net, &redis->flush);
}

static void on_reply(void *context, const redisReply *reply)
{
    Redis *redis = context;
    redis->rested = redis->answered.command + 1 == redis->sent.command;
    if (redis->rested)
        net_set_timer(redis->api->net, &redis->idle, LONGEST_IDLE);
    answer_next(redis, reply, NULL);
    forget_answered(redis);
}

static void on_broken(void *context, const char *error, bool cut)
{
    Redis *redis = context;
    const bool try_again = cut && redis->rested;
    redis->link = NULL;
    disconnect(redis);
    if (!try_again)
        fail_all(redis, error);
}

static void on_dialled(void *context, RedisLink *link, const char *error)
{
    Redis *redis = context;
    redis->dial = NULL;
    if (!link) {
        fail_all(redis, error);
        return;
    }
    redis->link = link;
    redis_link_listen(link, (RedisListener){on_reply, on_broken, redis});
    net_soon(redis->api->net, &redis->flush);
}

static void send_some(Redis *redis)
{
    const Mark from = redis->sent;
    Mark *to = &redis->sent;
    while (to->command < redis->commands->len && to->byte - from.byte < SENT_PER_TURN)
        step(redis, to);
    redis_link_send(redis->link, redis->bytes->str + from.byte, to->byte - from.byte,
                    to->command - from.command);
    ev_timer_stop(net_loop(redis->api->net), &redis->idle);
    if (to->command < redis->commands->len)
        net_soon(redis->api->net, &redis->flush);
}

static void on_flush(struct ev_loop *loop UNUSED, ev_timer *timer, int events UNUSED)
{
    Redis *redis = timer->data;
    if (redis->sent.command == redis->commands->len || redis->dial)
        return;
    if (redis->link)
        send_some(redis);
    else
        redis->dial = redis_dial(redis->api, &redis->target, &redis->favourite_route, on_dialled, redis);
}

static void on_idle(struct ev_loop *loop UNUSED, ev_timer *timer, int events UNUSED)
{
    disconnect(timer->data);
}

Redis *redis_new(Api *api)
{
    Redis *redis = g_new(Redis, 1);
    *redis = (Redis){
        .api = api, .commands = g_array_new(false, false, sizeof(Command)), .bytes = g_string_new(NULL)};
    net_init_timer(&redis->flush, on_flush, redis);
    net_init_timer(&redis->idle, on_idle, redis);
    return redis;
}

void redis_free(Redis *redis)
{
    disconnect(redis);
    ev_timer_stop(net_loop(redis->api->net), &redis->flush);
    arena_free(redis->target_arena);
    g_array_unref(redis->commands);
    g_string_free(redis->bytes, TRUE);
    g_free(redis);
}

// Replaces the text with a copy, and adds it to the print.
static void keep(Arena *arena, GString *print, const char **text)
{
    *text = arena_strdup(arena, text_or(*text, NULL));
    g_string_append_printf(print, "%zu:%s", *text ? strlen(*text) : 0, text_or(*text, ""));
}

// Makes the target own what it points to, and returns its print.
static const char *keep_target(Arena *arena, RedisTarget *target)
{
    GString *print = arena_string(arena);
    g_string_printf(print, "%d %d %d ", target->database, target->tls, target->tls_insecure);
    const char **texts[] = {&target->username,          &target->password,          &target->sentinel_master,
                            &target->sentinel_username, &target->sentinel_password, &target->ca_pem,
                            &target->client_cert_pem,   &target->client_key_pem};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        keep(arena, print, texts[i]);
    RedisRoute *routes = ARENA_NEW(arena, RedisRoute, target->route_count);
    for (size_t i = 0; i < target->route_count; i++) {
        RedisRoute *route = &routes[i];
        *route = target->routes[i];
        g_string_append_printf(print, " %d %d %d ", route->port, route->pod.port, route->sentinel);
        keep(arena, print, &route->host);
        keep(arena, print, &route->pod.namespace);
        keep(arena, print, &route->pod.name);
        keep(arena, print, &route->pod.ip);
    }
    target->routes = routes;
    return print->str;
}

void redis_aim(Redis *redis, const RedisTarget *target)
{
    Arena *arena = arena_new(0);
    RedisTarget kept = *target;
    const char *print = keep_target(arena, &kept);
    if (text_is(print, redis->target_print)) {
        arena_free(arena);
        return;
    }
    disconnect(redis);
    arena_free(redis->target_arena);
    redis->target_arena = arena;
    redis->target = kept;
    redis->target_print = print;
    redis->favourite_route = 0;
}

uint64_t redis_queue(Redis *redis, const RedisCommand *command, RedisDone *done, void *context)
{
    const size_t before = redis->bytes->len;
    redis_encode(redis->bytes, command);
    const Command queued = {done, context, redis->bytes->len - before};
    g_array_append_val(redis->commands, queued);
    net_soon(redis->api->net, &redis->flush);
    return redis->first_serial + redis->commands->len - 1;
}

void redis_cancel(Redis *redis, uint64_t serial)
{
    if (serial >= redis->first_serial && serial - redis->first_serial < redis->commands->len)
        command_at(redis, serial - redis->first_serial)->done = NULL;
}
