// Reads Redis replies off a stream, within limits of size and time.
#include "backend/live/redis/link.h"

#include "backend/live/address.h"
#include "backend/live/http/tls_stream.h"
#include "backend/live/http/tunnel.h"
#include "backend/outcome.h"
#include "util/text.h"

#if HIREDIS_MAJOR >= 1
typedef size_t ElementCount;
#else
typedef int ElementCount;
#endif

struct RedisLink {
    Api *api;
    Arena *arena;
    const char *name;
    RedisListener listener;
    Stream *stream; // NULL once closed
    redisReader *reader;
    const redisReplyObjectFunctions *plain_builders;
    redisReplyObjectFunctions builders;
    size_t reply_size, reply_elements; // of the one being read
    size_t awaited;
    ev_timer deadline;
};

void redis_link_encode(GString *out, const RedisCommand *command)
{
    char *bytes = NULL;
    const gssize size =
        redisFormatCommandArgv(&bytes, command->count, (const char **)command->words, command->sizes);
    g_string_append_len(out, bytes, size);
    redisFreeCommand(bytes);
}

void redis_link_close(RedisLink *link)
{
    if (link->stream)
        link->stream->close(link->stream);
    link->stream = NULL;
    ev_timer_stop(net_loop(link->api->net), &link->deadline);
    net_free_later(link->api->net, link->arena);
}

static void report(RedisLink *link, Outcome failure, bool cut)
{
    redis_link_close(link);
    link->listener.broke(link->listener.context, &failure, cut);
}

static void give_up(RedisLink *link, const char *cause)
{
    report(link, outcome_of_failure(arena_printf(link->arena, "%s: %s", link->name, cause)), false);
}

// hiredis allocates for whatever count an array claims.
static void *build_bounded_array(const redisReadTask *task, ElementCount count)
{
    RedisLink *link = task->privdata;
    link->reply_elements += (size_t)count;
    return link->reply_elements > REDIS_ELEMENT_LIMIT ? NULL : link->plain_builders->createArray(task, count);
}

static const char *why_unreadable(const RedisLink *link)
{
    if (link->reply_size > REDIS_REPLY_LIMIT)
        return arena_printf(link->arena, "a reply is larger than %d MiB", REDIS_REPLY_LIMIT / MIB);
    if (link->reply_elements > REDIS_ELEMENT_LIMIT)
        return arena_printf(link->arena, "a reply has more than %d elements", REDIS_ELEMENT_LIMIT);
    return link->reader->err ? "the answer is not the Redis protocol; does the server expect TLS?" : NULL;
}

static void on_bytes(void *context, const char *bytes, size_t size)
{
    RedisLink *link = context;
    link->reply_size += size;
    redisReaderFeed(link->reader, bytes, size);
    for (void *reply = NULL;
         link->stream && redisReaderGetReply(link->reader, &reply) == REDIS_OK && reply;) {
        link->reply_size = link->reply_elements = 0;
        if (link->awaited == 0) {
            give_up(link, "a reply came that nothing had asked for");
        } else {
            link->awaited--;
            link->listener.reply(link->listener.context, reply);
        }
        freeReplyObject(reply);
    }
    if (!link->stream)
        return;
    const char *problem = why_unreadable(link);
    if (problem)
        give_up(link, problem);
    else if (link->awaited > 0)
        net_set_timer(link->api->net, &link->deadline, link->api->timeout);
    else
        ev_timer_stop(net_loop(link->api->net), &link->deadline);
}

static void on_stream_done(void *context, const Outcome *outcome)
{
    RedisLink *link = context;
    link->stream = NULL;
    const char *closed = arena_printf(link->arena, "%s: the connection was closed", link->name);
    Outcome failure = outcome_of_failure(text_or(outcome->error, closed));
    // Any other refusal of a port-forward, such as a 401, would be taken for Redis' own.
    if (outcome->kind == ERROR_FORBIDDEN)
        failure.kind = ERROR_FORBIDDEN;
    report(link, failure, true);
}

static void on_deadline(struct ev_loop *, ev_timer *timer, int)
{
    RedisLink *link = timer->data;
    give_up(link, arena_printf(link->arena, "no answer within %gs", link->api->timeout));
}

static Stream *open_route(RedisLink *link, const RedisRoute *route, double connect_timeout, Sink sink)
{
    if (route->pod.name)
        return tunnel_open(link->api, &route->pod, sink);
    // To libcurl it is a web server that is never sent a request.
    CURL *easy = net_easy(arena_printf(link->arena, "http://%s", link->name), connect_timeout);
    return stream_open(link->api->net, easy, link->name, sink);
}

RedisLink *redis_link_open(Api *api, const RedisTarget *target, const RedisRoute *route,
                           double connect_timeout, RedisListener listener)
{
    Arena *arena = arena_new(2 * sizeof(RedisLink));
    RedisLink *link = ARENA_NEW(arena, RedisLink, 1);
    redisReader *reader = arena_own(arena, redisReaderCreate(), (GDestroyNotify)redisReaderFree);
    *link = (RedisLink){.api = api,
                        .arena = arena,
                        .listener = listener,
                        .reader = reader,
                        .plain_builders = reader->fn,
                        .builders = *reader->fn};
    link->builders.createArray = build_bounded_array;
    reader->fn = &link->builders;
    reader->privdata = link;
    net_init_timer(&link->deadline, on_deadline, link);

    const Sink sink = {.data = on_bytes, .done = on_stream_done, .context = link};
    link->name =
        route->pod.name ? tunnel_name(arena, &route->pod) : address_join(arena, route->host, route->port);
    if (!target->tls) {
        link->stream = open_route(link, route, connect_timeout, sink);
        return link;
    }
    const TlsOptions options = {.ca_pem = target->ca_pem,
                                .insecure = target->tls_insecure,
                                .certificate_pem = target->client_cert_pem,
                                .key_pem = target->client_key_pem};
    TlsStream *tls =
        tls_stream_new(api->net, &options, text_or(route->tls_name, route->host), link->name, sink);
    link->stream = tls_stream_start(tls, open_route(link, route, connect_timeout, tls_stream_inlet(tls)));
    return link;
}

void redis_link_listen(RedisLink *link, RedisListener listener)
{
    link->listener = listener;
}

void redis_link_send(RedisLink *link, const char *bytes, size_t size, size_t count)
{
    if (link->awaited == 0)
        net_set_timer(link->api->net, &link->deadline, link->api->timeout);
    link->awaited += count;
    link->stream->write(link->stream, bytes, size);
}

const char *redis_link_name(const RedisLink *link)
{
    return link->name;
}
