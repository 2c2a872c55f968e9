// The WebSocket handshake, and the channels of a port-forward on top of wslay's frames.
#include "backend/live/http/tunnel.h"

#include "backend/live/http/fetch.h"
#include "backend/live/http/http.h"
#include "backend/outcome.h"
#include "util/text.h"

#include <wslay/wslay.h>

// A message starts with its channel, and each channel starts with the port's number.
enum { DATA_CHANNEL, ERROR_CHANNEL, CHANNEL_COUNT };
constexpr int PORT_SIZE = 2;
constexpr int KEY_SIZE = 16;
constexpr int SHA1_SIZE = 20;
constexpr int LARGEST_SENT = 32 * KIB;
constexpr int LARGEST_RECEIVED = 32 * MIB;

typedef struct {
    Stream stream;
    Api *api;
    Arena *arena;
    const char *path, *peer;
    Sink sink;
    Applicant applicant;
    Stream *carrier;
    bool closed;

    const char *accept;
    HttpParser handshake;
    GString *refusal;
    GString *early; // written before the handshake was over

    wslay_event_context_ptr frames; // NULL until then
    ByteSpan input;
    size_t port_bytes_seen[CHANNEL_COUNT];
} Tunnel;

const char *tunnel_accept_for(Arena *arena, const char *key)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    const char *salted = arena_printf(arena, "%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key);
    g_checksum_update(checksum, (const guchar *)salted, -1);
    guint8 digest[SHA1_SIZE];
    gsize size = sizeof digest;
    g_checksum_get_digest(checksum, digest, &size);
    return arena_own(arena, g_base64_encode(digest, size), g_free);
}

static void hang_up(Tunnel *tunnel)
{
    if (tunnel->carrier)
        tunnel->carrier->close(tunnel->carrier);
    tunnel->carrier = NULL;
}

static void close_tunnel(Stream *stream)
{
    Tunnel *tunnel = (Tunnel *)stream;
    tunnel->closed = true;
    credentials_withdraw(tunnel->api->credentials, &tunnel->applicant);
    hang_up(tunnel);
    net_free_later(tunnel->api->net, tunnel->arena);
}

static void finish(Tunnel *tunnel, Outcome outcome)
{
    close_tunnel(&tunnel->stream);
    tunnel->sink.done(tunnel->sink.context, &outcome);
}

static void finish_with_name(Tunnel *tunnel, Outcome outcome)
{
    outcome.error = arena_printf(tunnel->arena, "%s: %s", tunnel->peer, outcome.error);
    finish(tunnel, outcome);
}

static void give_up(Tunnel *tunnel, const char *cause)
{
    finish_with_name(tunnel, outcome_of_failure(cause));
}

static void write_tunnel(Stream *stream, const char *bytes, size_t size)
{
    Tunnel *tunnel = (Tunnel *)stream;
    if (!tunnel->frames) {
        g_string_append_len(tunnel->early, bytes, (gssize)size);
        return;
    }
    uint8_t message[1 + LARGEST_SENT];
    message[0] = DATA_CHANNEL;
    for (size_t sent = 0; sent < size; sent += LARGEST_SENT) {
        const size_t part = MIN(size - sent, LARGEST_SENT);
        memcpy(message + 1, bytes + sent, part);
        wslay_event_queue_msg(
            tunnel->frames,
            &(struct wslay_event_msg){.opcode = WSLAY_BINARY_FRAME, .msg = message, .msg_length = 1 + part});
        wslay_event_send(tunnel->frames);
    }
}

static ssize_t supply_input(wslay_event_context_ptr frames, uint8_t *buffer, size_t room, int, void *context)
{
    Tunnel *tunnel = context;
    if (tunnel->input.size == 0 || tunnel->closed) {
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    const ByteSpan part = byte_span_take(&tunnel->input, room);
    memcpy(buffer, part.bytes, part.size);
    return (ssize_t)part.size;
}

static ssize_t carry_output(wslay_event_context_ptr, const uint8_t *bytes, size_t size, int, void *context)
{
    const Tunnel *tunnel = context;
    tunnel->carrier->write(tunnel->carrier, (const char *)bytes, size);
    return (ssize_t)size;
}

static int fill_randomly(wslay_event_context_ptr, uint8_t *bytes, size_t size, void *)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)g_random_int();
    return 0;
}

static void on_message(wslay_event_context_ptr, const struct wslay_event_on_msg_recv_arg *message,
                       void *context)
{
    Tunnel *tunnel = context;
    if (tunnel->closed)
        return;
    if (message->opcode == WSLAY_CONNECTION_CLOSE)
        finish(tunnel, (Outcome){});
    if (message->opcode != WSLAY_BINARY_FRAME || message->msg_length == 0 || message->msg[0] >= CHANNEL_COUNT)
        return;
    const int channel = message->msg[0];
    ByteSpan payload = {.bytes = (const char *)message->msg + 1, .size = message->msg_length - 1};
    const ByteSpan port = byte_span_take(&payload, PORT_SIZE - tunnel->port_bytes_seen[channel]);
    tunnel->port_bytes_seen[channel] += port.size;
    if (payload.size > 0 && channel == DATA_CHANNEL)
        tunnel->sink.data(tunnel->sink.context, payload.bytes, payload.size);
    else if (payload.size > 0)
        give_up(tunnel, text_keep_sized(tunnel->arena, payload.bytes, payload.size));
}

static void receive_frames(Tunnel *tunnel)
{
    const bool broken = wslay_event_recv(tunnel->frames) != 0 || !wslay_event_want_read(tunnel->frames);
    if (tunnel->closed)
        return;
    if (broken)
        give_up(tunnel, "the server broke the WebSocket protocol");
    else
        wslay_event_send(tunnel->frames); // answers pings
}

static void begin_frames(Tunnel *tunnel)
{
    static const struct wslay_event_callbacks CALLBACKS = {
        .recv_callback = supply_input,
        .send_callback = carry_output,
        .genmask_callback = fill_randomly,
        .on_msg_recv_callback = on_message,
    };
    wslay_event_context_client_init(&tunnel->frames, &CALLBACKS, tunnel);
    arena_own(tunnel->arena, tunnel->frames, (GDestroyNotify)wslay_event_context_free);
    wslay_event_config_set_max_recv_msg_length(tunnel->frames, LARGEST_RECEIVED);
    write_tunnel(&tunnel->stream, tunnel->early->str, tunnel->early->len);
}

static void report_refusal(Tunnel *tunnel, int status)
{
    Outcome refusal = http_refusal(tunnel->arena, status, tunnel->refusal);
    if (refusal.kind == ERROR_FORBIDDEN)
        refusal.error = arena_printf(
            tunnel->arena, "forbidden; grant get and create on pods/portforward (%s)", refusal.error);
    finish_with_name(tunnel, refusal);
}

static void handle_refusal(Tunnel *tunnel)
{
    const int status = tunnel->handshake.head.status;
    hang_up(tunnel);
    if (status == HTTP_UNAUTHORIZED && credentials_refused(tunnel->api->credentials, &tunnel->applicant))
        credentials_apply(tunnel->api->credentials, &tunnel->applicant);
    else if (status > HTTP_SWITCHING_PROTOCOLS && !http_is_success(status))
        report_refusal(tunnel, status);
    else
        give_up(tunnel, "the server did not agree to a WebSocket");
}

static void receive_handshake(Tunnel *tunnel)
{
    HttpParser *parser = &tunnel->handshake;
    while (tunnel->input.size > 0 && http_wants_more(parser)) {
        const ByteSpan body = http_parse(parser, &tunnel->input);
        g_string_append_len(tunnel->refusal, body.bytes, (gssize)body.size);
    }
    if (http_wants_more(parser) && tunnel->refusal->len < HTTP_ERROR_BODY_LIMIT)
        return;
    if (parser->state == HTTP_COMPLETE && parser->head.status == HTTP_SWITCHING_PROTOCOLS &&
        text_is(parser->head.websocket_accept, tunnel->accept))
        begin_frames(tunnel);
    else
        handle_refusal(tunnel);
}

static void on_carried(void *context, const char *bytes, size_t size)
{
    Tunnel *tunnel = context;
    tunnel->input = (ByteSpan){.bytes = bytes, .size = size};
    if (!tunnel->frames)
        receive_handshake(tunnel);
    if (tunnel->frames)
        receive_frames(tunnel);
}

static void on_carrier_done(void *context, const Outcome *outcome)
{
    Tunnel *tunnel = context;
    tunnel->carrier = NULL;
    if (!tunnel->frames && (tunnel->handshake.head.status || !outcome->error))
        handle_refusal(tunnel);
    else if (outcome->error)
        give_up(tunnel, outcome->error);
    else
        finish(tunnel, *outcome);
}

static void send_handshake(Tunnel *tunnel, const Credential *credential)
{
    uint8_t nonce[KEY_SIZE];
    fill_randomly(NULL, nonce, sizeof nonce, NULL);
    g_autofree char *key = g_base64_encode(nonce, sizeof nonce);
    tunnel->accept = tunnel_accept_for(tunnel->arena, key);
    tunnel->handshake = (HttpParser){};
    g_string_truncate(tunnel->refusal, 0);

    g_autoptr(GString) request = g_string_new(NULL);
    g_string_printf(request, "GET %s%s HTTP/1.1\r\n", tunnel->api->config->server.prefix, tunnel->path);
    struct curl_slist *headers = api_headers(tunnel->api, credential);
    for (const struct curl_slist *header = headers; header; header = header->next)
        g_string_append_printf(request, "%s\r\n", header->data);
    curl_slist_free_all(headers);
    g_string_append_printf(request,
                           USER_AGENT_HEADER "\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                                             "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n"
                                             "Sec-WebSocket-Protocol: v4.channel.k8s.io\r\n\r\n",
                           key);
    tunnel->carrier->write(tunnel->carrier, request->str, request->len);
}

static void on_credential(void *context, const Credential *credential, const Outcome *failure)
{
    Tunnel *tunnel = context;
    const Api *api = tunnel->api;
    if (failure) {
        finish(tunnel, *failure);
        return;
    }
    const Sink sink = {.data = on_carried, .done = on_carrier_done, .context = tunnel};
    tunnel->carrier = stream_open(api->net, api_easy(api, credential, "/"), api->peer, sink);
    send_handshake(tunnel, credential);
}

Stream *tunnel_open(Api *api, const PodPort *pod, Sink sink)
{
    Arena *arena = arena_new(2 * sizeof(Tunnel));
    Tunnel *tunnel = ARENA_NEW(arena, Tunnel, 1);
    *tunnel = (Tunnel){
        .stream = {.write = write_tunnel, .close = close_tunnel},
        .api = api,
        .arena = arena,
        .path = arena_printf(arena, "%s/portforward?ports=%d", api_pod_path(arena, pod), pod->port),
        .peer = tunnel_name(arena, pod),
        .sink = sink,
        .applicant = {.ready = on_credential, .context = tunnel},
        .refusal = arena_string(arena),
        .early = arena_string(arena),
    };
    credentials_apply(api->credentials, &tunnel->applicant);
    return &tunnel->stream;
}

const char *tunnel_name(Arena *arena, const PodPort *pod)
{
    return text_keep(arena, arena_printf(arena, "port-forward to %s:%d", pod->name, pod->port));
}
