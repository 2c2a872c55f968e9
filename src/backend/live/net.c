// Drives libcurl's multi handle from libev, and puts its failures into words.
#include "backend/live/net.h"

#include "backend/live/rota.h"
#include "util/text.h"

constexpr int KEEPALIVE_IDLE = 30;
constexpr int KEEPALIVE_INTERVAL = 10;

struct Net {
    struct ev_loop *loop;
    CURLM *multi;
    ev_timer timer, starter;
    GQueue unstarted;       // easy handles
    unsigned starter_round; // of the rota
    ev_prepare sweep;
    GPtrArray *garbage;
    GHashTable *sockets;   // by descriptor
    GHashTable *transfers; // by easy handle
};

typedef struct {
    ev_io watcher;
    unsigned round; // of the rota
} Socket;

// A dozen TLS handshakes at once would hold up the keys. What is passed over is still ready next turn.
static Rota ready_sockets = {.seconds = NET_TIME_SLICE};

static void act(Net *net, curl_socket_t socket, int events)
{
    int count = 0;
    curl_multi_socket_action(net->multi, socket, events, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(net->multi, &count));) {
        const Transfer *transfer = g_hash_table_lookup(net->transfers, message->easy_handle);
        transfer->done(transfer->context, message->data.result);
    }
}

static void on_ready(struct ev_loop *loop, ev_io *watcher, int events)
{
    Net *net = watcher->data;
    if (!rota_admits(&ready_sockets, loop, &((Socket *)watcher)->round))
        return;
    act(net, watcher->fd,
        (events & EV_READ ? CURL_CSELECT_IN : 0) | (events & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_timer(struct ev_loop *, ev_timer *timer, int)
{
    act(timer->data, CURL_SOCKET_TIMEOUT, 0);
}

// libcurl comes back to each transfer 200 ms after its start, and then goes on with its handshake, whoever's
// turn it is. So transfers start one in a turn, and their timers fall into different turns too.
static void on_starter(struct ev_loop *loop, ev_timer *timer, int)
{
    static Rota starts = {.seconds = 0};
    Net *net = timer->data;
    if (net->unstarted.length && rota_admits(&starts, loop, &net->starter_round)) {
        curl_multi_add_handle(net->multi, g_queue_pop_head(&net->unstarted));
        act(net, CURL_SOCKET_TIMEOUT, 0);
    }
    if (net->unstarted.length)
        net_soon(net, timer);
}

static void free_socket(void *data)
{
    ev_io *watcher = data;
    ev_io_stop(net_loop(watcher->data), watcher);
    g_free(watcher);
}

static int watch_socket(CURL *, curl_socket_t descriptor, int what, void *context, void *)
{
    Net *net = context;
    g_hash_table_remove(net->sockets, GINT_TO_POINTER(descriptor));
    if (what == CURL_POLL_REMOVE)
        return 0;
    Socket *socket = g_new0(Socket, 1);
    ev_io *watcher = &socket->watcher;
    watcher->data = net;
    ev_io_init(watcher, on_ready, descriptor,
               (what & CURL_POLL_IN ? EV_READ : 0) | (what & CURL_POLL_OUT ? EV_WRITE : 0));
    ev_io_start(net->loop, watcher);
    g_hash_table_insert(net->sockets, GINT_TO_POINTER(descriptor), watcher);
    return 0;
}

static int watch_time(CURLM *, long milliseconds, void *context)
{
    Net *net = context;
    if (milliseconds < 0)
        ev_timer_stop(net->loop, &net->timer);
    else
        net_set_timer(net, &net->timer, (double)milliseconds / 1000);
    return 0;
}

static void on_sweep(struct ev_loop *loop, ev_prepare *sweep, int)
{
    const Net *net = sweep->data;
    ev_prepare_stop(loop, sweep);
    g_ptr_array_set_size(net->garbage, 0);
}

Net *net_new(struct ev_loop *loop)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    Net *net = g_new(Net, 1);
    *net = (Net){
        .loop = loop,
        .multi = curl_multi_init(),
        .sweep.data = net,
        .garbage = g_ptr_array_new_with_free_func((GDestroyNotify)arena_free),
        .sockets = g_hash_table_new_full(NULL, NULL, NULL, free_socket),
        .transfers = g_hash_table_new(NULL, NULL),
    };
    net_init_timer(&net->timer, on_timer, net);
    net_init_timer(&net->starter, on_starter, net);
    ev_prepare_init(&net->sweep, on_sweep);
    curl_multi_setopt(net->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(net->multi, CURLMOPT_SOCKETDATA, net);
    curl_multi_setopt(net->multi, CURLMOPT_TIMERFUNCTION, watch_time);
    curl_multi_setopt(net->multi, CURLMOPT_TIMERDATA, net);
    return net;
}

void net_free(Net *net)
{
    curl_multi_cleanup(net->multi);
    ev_timer_stop(net->loop, &net->timer);
    ev_prepare_stop(net->loop, &net->sweep);
    g_ptr_array_unref(net->garbage);
    ev_timer_stop(net->loop, &net->starter);
    g_queue_clear(&net->unstarted);
    g_hash_table_unref(net->sockets);
    g_hash_table_unref(net->transfers);
    g_free(net);
}

struct ev_loop *net_loop(const Net *net)
{
    return net->loop;
}

void net_free_later(Net *net, Arena *arena)
{
    g_ptr_array_add(net->garbage, arena);
    ev_prepare_start(net->loop, &net->sweep);
}

void net_init_timer(ev_timer *timer, void (*fire)(struct ev_loop *, ev_timer *, int), void *data)
{
    ev_timer_init(timer, fire, 0, 0);
    timer->data = data;
}

void net_set_timer(Net *net, ev_timer *timer, double seconds)
{
    ev_timer_stop(net->loop, timer);
    ev_timer_set(timer, seconds, 0);
    ev_timer_start(net->loop, timer);
}

void net_soon(Net *net, ev_timer *timer)
{
    if (!ev_is_active(timer) && !ev_is_pending(timer))
        net_set_timer(net, timer, 0);
}

CURL *net_easy(const char *url, double connect_timeout)
{
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    // Over HTTP/2 a big list would delay every watch, and a dead connection would be used again.
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)whole(connect_timeout * 1000));
    // Every watch keeps one, and no request is large.
    curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, 16L * KIB);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_IDLE);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_INTERVAL);
    // Otherwise, ending a transfer waits for its DNS lookup.
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    return easy;
}

static void set_pem(CURL *easy, CURLoption option, const char *pem)
{
    if (!text_is_empty(pem))
        curl_easy_setopt(easy, option, (&(struct curl_blob){(char *)pem, strlen(pem), CURL_BLOB_COPY}));
}

const char *net_roots_file(const TlsOptions *tls)
{
    if (!text_is_empty(tls->ca_pem) || tls->insecure)
        return NULL;
    return text_or(g_getenv("SSL_CERT_FILE"), curl_version_info(CURLVERSION_NOW)->cainfo);
}

void net_use_tls(CURL *easy, const TlsOptions *tls)
{
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, tls->insecure ? 0L : 1L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, tls->insecure ? 0L : 2L);
    // With a directory of roots, libcurl would trust it beside a given CA, and would not cache the system's.
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(easy, CURLOPT_CAINFO, net_roots_file(tls));
    set_pem(easy, CURLOPT_CAINFO_BLOB, tls->ca_pem);
    // Like kubectl, trust the cluster's CA for an https proxy too.
    set_pem(easy, CURLOPT_PROXY_CAINFO_BLOB, tls->ca_pem);
    set_pem(easy, CURLOPT_SSLCERT_BLOB, tls->certificate_pem);
    set_pem(easy, CURLOPT_SSLKEY_BLOB, tls->key_pem);
    // An encrypted key must fail, not ask for its pass phrase.
    curl_easy_setopt(easy, CURLOPT_KEYPASSWD, "");
}

void net_start(Net *net, Transfer *transfer)
{
    curl_easy_setopt(transfer->easy, CURLOPT_ERRORBUFFER, transfer->error);
    g_hash_table_insert(net->transfers, transfer->easy, transfer);
    g_queue_push_tail(&net->unstarted, transfer->easy);
    net_soon(net, &net->starter);
}

void net_stop(Net *net, Transfer *transfer)
{
    if (!g_hash_table_remove(net->transfers, transfer->easy))
        return;
    if (!g_queue_remove(&net->unstarted, transfer->easy))
        curl_multi_remove_handle(net->multi, transfer->easy);
    g_clear_pointer(&transfer->easy, curl_easy_cleanup);
}

static const char *failure_cause(Arena *arena, const Transfer *transfer, CURLcode result)
{
    const char *detail = text_or(transfer->error, curl_easy_strerror(result));
    long system_error = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &system_error);
    switch (result) {
    case CURLE_COULDNT_CONNECT:
        return system_error ? g_strerror((int)system_error) : detail;
    case CURLE_OPERATION_TIMEDOUT:
        return text_has(detail, "Resolving") ? "the DNS lookup timed out" : "the connection timed out";
    case CURLE_PARTIAL_FILE:
        return "the answer was cut off";
    case CURLE_GOT_NOTHING:
        return "the connection was closed without an answer";
    case CURLE_PEER_FAILED_VERIFICATION:
        return arena_printf(arena, "its certificate is not trusted (%s)", detail);
    case CURLE_SSL_CERTPROBLEM:
        return arena_printf(arena, "the client certificate or its key is unusable (%s)", detail);
    default:
        return detail;
    }
}

const char *net_describe_failure(Arena *arena, const Transfer *transfer, CURLcode result, const char *peer)
{
    return text_keep(arena, arena_printf(arena, "%s: %s", peer, failure_cause(arena, transfer, result)));
}
