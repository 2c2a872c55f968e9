// Pipelines commands, dials when there is no link, and sends again what an idle link lost.
#include "backend/live/redis/queue.h"

#include "backend/live/address.h"
#include "backend/live/redis/dial.h"
#include "backend/outcome.h"

// Load balancers drop idle connections without a word, so a link is closed after this many quiet seconds.
constexpr int LONGEST_IDLE = 45;
constexpr int SENT_PER_TURN = 256 * KIB;

typedef struct {
    RedisDone *done; // NULL once cancelled
    void *context;
    size_t size; // on the wire
} QueuedCommand;

// A place in the queue.
typedef struct {
    size_t command, byte;
} QueuePosition;

struct RedisQueue {
    Api *api;
    Arena *target_arena;
    RedisTarget target;
    size_t favourite_route;

    Call *dial;
    RedisLink *link;
    bool rested; // the link has been idle and has not answered since, so a cut may be old news
    ev_timer flush, idle;

    // A command keeps its bytes until it is answered, to be sent again on a new link. All of ours only read.
    GArray *commands;
    GString *bytes;
    uint64_t first_serial;
    QueuePosition answered, sent;
};

static QueuedCommand *command_at(const RedisQueue *queue, size_t index)
{
    return &g_array_index(queue->commands, QueuedCommand, index);
}

static size_t unanswered(const RedisQueue *queue)
{
    return queue->commands->len - queue->answered.command;
}

static void step(const RedisQueue *queue, QueuePosition *mark)
{
    mark->byte += command_at(queue, mark->command)->size;
    mark->command++;
}

static void forget_answered(RedisQueue *queue)
{
    const QueuePosition gone = queue->answered;
    if (gone.command == 0 || gone.command < unanswered(queue))
        return;
    g_array_remove_range(queue->commands, 0, (guint)gone.command);
    g_string_erase(queue->bytes, 0, (gssize)gone.byte);
    queue->first_serial += gone.command;
    queue->sent =
        (QueuePosition){.command = queue->sent.command - gone.command, .byte = queue->sent.byte - gone.byte};
    queue->answered = (QueuePosition){};
}

static void answer_next(RedisQueue *queue, const redisReply *reply, const Outcome *outcome)
{
    const QueuedCommand command = *command_at(queue, queue->answered.command);
    step(queue, &queue->answered);
    if (!queue->link)
        queue->sent = queue->answered;
    if (command.done)
        command.done(command.context, reply, outcome);
}

// What the callbacks queue meanwhile is left for a new link.
static void fail_all(RedisQueue *queue, const Outcome *failure)
{
    for (size_t count = unanswered(queue); count > 0; count--)
        answer_next(queue, NULL, failure);
    forget_answered(queue);
}

// Whatever is unanswered will be sent again.
static void disconnect(RedisQueue *queue)
{
    if (queue->dial)
        queue->dial->cancel(queue->dial);
    queue->dial = NULL;
    g_clear_pointer(&queue->link, redis_link_close);
    ev_timer_stop(net_loop(queue->api->net), &queue->idle);
    queue->sent = queue->answered;
    queue->rested = false;
    net_soon(queue->api->net, &queue->flush);
}

static void on_reply(void *context, const redisReply *reply)
{
    RedisQueue *queue = context;
    queue->rested = queue->answered.command + 1 == queue->sent.command;
    if (queue->rested)
        net_set_timer(queue->api->net, &queue->idle, LONGEST_IDLE);
    const Outcome outcome = outcome_of_redis_reply(reply);
    answer_next(queue, reply, &outcome);
    forget_answered(queue);
}

static void on_broken(void *context, const Outcome *failure, bool cut)
{
    RedisQueue *queue = context;
    const bool try_again = cut && queue->rested;
    queue->link = NULL;
    disconnect(queue);
    if (!try_again)
        fail_all(queue, failure);
}

static void on_dialled(void *context, RedisLink *link, const Outcome *failure)
{
    RedisQueue *queue = context;
    queue->dial = NULL;
    if (!link) {
        fail_all(queue, failure);
        return;
    }
    queue->link = link;
    redis_link_listen(link, (RedisListener){.reply = on_reply, .broke = on_broken, .context = queue});
    net_soon(queue->api->net, &queue->flush);
}

static void send_some(RedisQueue *queue)
{
    const QueuePosition from = queue->sent;
    QueuePosition *to = &queue->sent;
    while (to->command < queue->commands->len && to->byte - from.byte < SENT_PER_TURN)
        step(queue, to);
    redis_link_send(queue->link, queue->bytes->str + from.byte, to->byte - from.byte,
                    to->command - from.command);
    ev_timer_stop(net_loop(queue->api->net), &queue->idle);
    if (to->command < queue->commands->len)
        net_soon(queue->api->net, &queue->flush);
}

static void on_flush(struct ev_loop *, ev_timer *timer, int)
{
    RedisQueue *queue = timer->data;
    if (queue->sent.command == queue->commands->len || queue->dial)
        return;
    if (queue->link)
        send_some(queue);
    else
        queue->dial = redis_dial(queue->api, &queue->target, &queue->favourite_route, on_dialled, queue);
}

static void on_idle(struct ev_loop *, ev_timer *timer, int)
{
    disconnect(timer->data);
}

RedisQueue *redis_queue_new(Api *api)
{
    RedisQueue *queue = g_new(RedisQueue, 1);
    *queue = (RedisQueue){.api = api,
                          .commands = g_array_new(false, false, sizeof(QueuedCommand)),
                          .bytes = g_string_new(NULL)};
    net_init_timer(&queue->flush, on_flush, queue);
    net_init_timer(&queue->idle, on_idle, queue);
    return queue;
}

void redis_queue_free(RedisQueue *queue)
{
    disconnect(queue);
    ev_timer_stop(net_loop(queue->api->net), &queue->flush);
    arena_free(queue->target_arena);
    g_array_unref(queue->commands);
    g_string_free(queue->bytes, TRUE);
    g_free(queue);
}

// Makes the target own what it points to.
static void keep_target(Arena *arena, RedisTarget *target)
{
    const char **texts[] = {&target->username,          &target->password,          &target->sentinel_master,
                            &target->sentinel_username, &target->sentinel_password, &target->ca_pem,
                            &target->client_cert_pem,   &target->client_key_pem};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = arena_strdup(arena, *texts[i]);
    RedisRoute *routes = ARENA_NEW(arena, RedisRoute, target->route_count);
    for (size_t i = 0; i < target->route_count; i++) {
        routes[i] = target->routes[i];
        routes[i].host = arena_strdup(arena, routes[i].host);
        routes[i].tls_name = arena_strdup(arena, routes[i].tls_name);
        routes[i].pod = address_copy_pod(arena, &routes[i].pod);
    }
    target->routes = routes;
}

void redis_queue_aim(RedisQueue *queue, const RedisTarget *target)
{
    disconnect(queue);
    arena_free(queue->target_arena);
    queue->target_arena = arena_new(0);
    queue->target = *target;
    keep_target(queue->target_arena, &queue->target);
    queue->favourite_route = 0;
}

uint64_t redis_queue_add(RedisQueue *queue, const RedisCommand *command, RedisDone *done, void *context)
{
    const size_t before = queue->bytes->len;
    redis_link_encode(queue->bytes, command);
    const QueuedCommand queued = {.done = done, .context = context, .size = queue->bytes->len - before};
    g_array_append_val(queue->commands, queued);
    net_soon(queue->api->net, &queue->flush);
    return queue->first_serial + queue->commands->len - 1;
}

void redis_queue_cancel(RedisQueue *queue, uint64_t serial)
{
    if (serial >= queue->first_serial && serial - queue->first_serial < queue->commands->len)
        command_at(queue, serial - queue->first_serial)->done = NULL;
}
