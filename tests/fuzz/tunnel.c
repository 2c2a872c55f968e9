// A port-forward: the answer to its handshake, its frames, and the HTTP that it carries.
#include "backend/live/http/tunnel.h"
#include "backend/live/http/http.h"
#include "fuzz.h"

// This file's stream_open stands in for the library's, so nothing touches the network.
static struct {
    Stream stream;
    Sink sink;
    GString *written;
    bool open;
} carrier;

static void note_written(Stream *, const char *bytes, size_t size)
{
    g_string_append_len(carrier.written, bytes, (gssize)size);
}

static void note_closed(Stream *)
{
    carrier.open = false;
}

Stream *stream_open(Net *, CURL *easy, const char *, Sink sink)
{
    curl_easy_cleanup(easy);
    carrier.stream = (Stream){note_written, note_closed};
    carrier.sink = sink;
    carrier.open = true;
    return &carrier.stream;
}

static bool feed(void *, const char *bytes, size_t size)
{
    if (carrier.open)
        carrier.sink.data(carrier.sink.context, bytes, size);
    return carrier.open;
}

typedef struct {
    HttpParser parser;
    bool done;
} Reader;

static void on_data(void *context, const char *bytes, size_t size)
{
    Reader *reader = context;
    g_assert(!reader->done);
    for (ByteSpan input = {bytes, size}; input.size && http_wants_more(&reader->parser);)
        http_parse(&reader->parser, &input);
}

static void on_done(void *context, const Outcome *outcome)
{
    Reader *reader = context;
    g_assert(!reader->done);
    assert_harmless(outcome->error);
    reader->done = true;
}

static void agree(Arena *arena)
{
    const char *key = strstr(carrier.written->str, "-Key: ") + strlen("-Key: ");
    const char *answer =
        arena_printf(arena, "HTTP/1.1 101 Switching\r\nSec-WebSocket-Accept: %s\r\n\r\n",
                     tunnel_accept_for(arena, arena_strndup(arena, key, strcspn(key, "\r"))));
    g_assert(feed(NULL, answer, strlen(answer)));
}

static void run_tunnel(Net *net, const uint8_t *data, size_t size, bool after_handshake)
{
    g_autoptr(Arena) arena = arena_new(0);
    const Config config = {.server = {"http://127.0.0.1", "127.0.0.1", "", "127.0.0.1", 80},
                           .impersonation = arena_list(arena)};
    Reader reader = {};
    carrier.written = arena_string(arena);
    Stream *tunnel = tunnel_open(api_new(arena, net, &config, &(LiveOptions){.request_timeout = 1}),
                                 &(PodPort){"argocd", "pod", NULL, 8082}, (Sink){on_data, on_done, &reader});
    while (!carrier.open)
        ev_run(net_loop(net), EVRUN_NOWAIT);
    if (after_handshake)
        agree(arena);
    fuzz_in_pieces(data, size, fuzz_piece_size(size), feed, NULL);
    if (carrier.open)
        carrier.sink.done(carrier.sink.context, &(Outcome){});
    carrier.open = false;
    if (!reader.done)
        tunnel->close(tunnel);
    ev_run(net_loop(net), EVRUN_NOWAIT);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Net *net;
    if (!net)
        net = net_new(EV_DEFAULT);
    run_tunnel(net, data, size, false);
    run_tunnel(net, data, size, true);
    return 0;
}
