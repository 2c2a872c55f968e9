// A Stream on a connection that libcurl opens, so that it shares the proxy and TLS code.
#include "backend/live/http/stream.h"

#include "backend/outcome.h"

// The most that a TLS record holds.
constexpr int PIECE = 16 * KIB;

typedef struct {
    Stream stream;
    Net *net;
    Arena *arena;
    const char *peer;
    Sink sink;
    Transfer transfer;
    ev_io readable, writable;
    ev_timer resume;
    // TLS wants an unfinished write repeated from the same address, so new bytes gather elsewhere.
    GString *sending, *queued;
    size_t sent;
    bool closed;
} CurlStream;

static void close_connection(Stream *stream)
{
    CurlStream *connection = (CurlStream *)stream;
    struct ev_loop *loop = net_loop(connection->net);
    connection->closed = true;
    ev_io_stop(loop, &connection->readable);
    ev_io_stop(loop, &connection->writable);
    ev_timer_stop(loop, &connection->resume);
    net_stop(connection->net, &connection->transfer);
    net_free_later(connection->net, connection->arena);
}

static void finish(CurlStream *connection, CURLcode result)
{
    Outcome outcome = {};
    if (result)
        outcome = outcome_of_failure(
            net_describe_failure(connection->arena, &connection->transfer, result, connection->peer));
    close_connection(&connection->stream);
    connection->sink.done(connection->sink.context, &outcome);
}

static void receive(CurlStream *connection)
{
    const double until = ev_time() + NET_TIME_SLICE;
    do {
        char piece[PIECE];
        size_t size = 0;
        const CURLcode result = curl_easy_recv(connection->transfer.easy, piece, sizeof piece, &size);
        if (result == CURLE_AGAIN)
            return;
        if (result || size == 0)
            finish(connection, result);
        else
            connection->sink.data(connection->sink.context, piece, size);
    } while (!connection->closed && ev_time() < until);
    // TLS may hold bytes that the socket no longer signals.
    if (!connection->closed)
        net_soon(connection->net, &connection->resume);
}

static void on_readable(struct ev_loop *, ev_io *watcher, int)
{
    CurlStream *connection = watcher->data;
    net_soon(connection->net, &connection->resume);
}

static void on_resume(struct ev_loop *, ev_timer *timer, int)
{
    receive(timer->data);
}

static void on_writable(struct ev_loop *loop, ev_io *watcher, int)
{
    CurlStream *connection = watcher->data;
    if (connection->sent == connection->sending->len) {
        GString *spent = g_string_truncate(connection->sending, 0);
        connection->sending = connection->queued;
        connection->queued = spent;
        connection->sent = 0;
    }
    const GString *sending = connection->sending;
    size_t size = 0;
    const size_t left = MIN(sending->len - connection->sent, 16 * PIECE);
    const CURLcode result =
        left ? curl_easy_send(connection->transfer.easy, sending->str + connection->sent, left, &size)
             : CURLE_OK;
    connection->sent += size;
    if (result && result != CURLE_AGAIN)
        finish(connection, result);
    else if (connection->sent == sending->len && connection->queued->len == 0)
        ev_io_stop(loop, watcher);
}

static void write_connection(Stream *stream, const char *bytes, size_t size)
{
    CurlStream *connection = (CurlStream *)stream;
    g_string_append_len(connection->queued, bytes, (gssize)size);
    if (ev_is_active(&connection->readable))
        ev_io_start(net_loop(connection->net), &connection->writable);
}

static void on_connected(void *context, CURLcode result)
{
    CurlStream *connection = context;
    curl_socket_t socket = CURL_SOCKET_BAD;
    if (!result)
        curl_easy_getinfo(connection->transfer.easy, CURLINFO_ACTIVESOCKET, &socket);
    if (socket == CURL_SOCKET_BAD) {
        finish(connection, result ? result : CURLE_GOT_NOTHING);
        return;
    }
    ev_io_init(&connection->readable, on_readable, socket, EV_READ);
    ev_io_init(&connection->writable, on_writable, socket, EV_WRITE);
    ev_io_start(net_loop(connection->net), &connection->readable);
    ev_io_start(net_loop(connection->net), &connection->writable);
    // Until it is first used, libcurl takes the connection for idle and may close it.
    receive(connection);
}

Stream *stream_open(Net *net, CURL *easy, const char *peer, Sink sink)
{
    Arena *arena = arena_new(2 * sizeof(CurlStream));
    CurlStream *connection = ARENA_NEW(arena, CurlStream, 1);
    *connection = (CurlStream){
        .stream = {.write = write_connection, .close = close_connection},
        .net = net,
        .arena = arena,
        .peer = arena_strdup(arena, peer),
        .sink = sink,
        .transfer = {.easy = easy, .done = on_connected, .context = connection},
        .readable.data = connection,
        .writable.data = connection,
        .sending = arena_string(arena),
        .queued = arena_string(arena),
    };
    net_init_timer(&connection->resume, on_resume, connection);
    curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
    net_start(net, &connection->transfer);
    return &connection->stream;
}
