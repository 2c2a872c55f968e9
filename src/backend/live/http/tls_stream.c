// OpenSSL between two memory buffers, verifying names as Go does.
#include "backend/live/http/tls_stream.h"

#include "backend/outcome.h"
#include "util/text.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

// The most that a TLS record holds.
constexpr int PIECE = 16 * KIB;

struct TlsStream {
    Stream stream;
    Net *net;
    Arena *arena;
    const char *peer, *name;
    Sink sink;
    Stream *carrier; // NULL once it is gone
    SSL *session;
    GString *unsent;     // until the handshake is over
    const char *failure; // of the settings, reported when the timer fires
    ev_timer timer;
    bool closed;
};

static void close_tls(Stream *stream)
{
    TlsStream *tls = (TlsStream *)stream;
    tls->closed = true;
    if (tls->carrier)
        tls->carrier->close(tls->carrier);
    tls->carrier = NULL;
    ev_timer_stop(net_loop(tls->net), &tls->timer);
    net_free_later(tls->net, tls->arena);
}

static void finish(TlsStream *tls, Outcome outcome)
{
    close_tls(&tls->stream);
    tls->sink.done(tls->sink.context, &outcome);
}

static void give_up(TlsStream *tls, const char *cause)
{
    const char *error = arena_printf(tls->arena, "%s: %s", tls->peer, cause);
    finish(tls, outcome_of_failure(text_keep(tls->arena, error)));
}

// Also empties OpenSSL's queue of errors, which libcurl shares.
static const char *take_reason(void)
{
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    return text_or(reason, "no reason given");
}

static const char *describe_failure(const TlsStream *tls)
{
    const char *reason = take_reason();
    const long verdict = SSL_get_verify_result(tls->session);
    if (verdict == X509_V_OK || SSL_get_verify_mode(tls->session) == SSL_VERIFY_NONE)
        return arena_printf(tls->arena, "TLS failed (%s)", reason);
    return arena_printf(tls->arena, "its certificate is not trusted for %s (%s)", tls->name,
                        X509_verify_cert_error_string(verdict));
}

static void flush(TlsStream *tls)
{
    if (tls->unsent->len > 0 && SSL_is_init_finished(tls->session) &&
        SSL_write(tls->session, tls->unsent->str, (int)tls->unsent->len) > 0)
        g_string_truncate(tls->unsent, 0);
    char piece[PIECE];
    for (int size; (size = BIO_read(SSL_get_wbio(tls->session), piece, sizeof piece)) > 0;)
        tls->carrier->write(tls->carrier, piece, (size_t)size);
}

static void write_tls(Stream *stream, const char *bytes, size_t size)
{
    TlsStream *tls = (TlsStream *)stream;
    g_string_append_len(tls->unsent, bytes, (gssize)size);
    if (!tls->failure)
        flush(tls);
}

// Reading also drives the handshake.
static void receive(TlsStream *tls)
{
    while (!tls->closed) {
        char piece[PIECE];
        ERR_clear_error();
        const int size = SSL_read(tls->session, piece, sizeof piece);
        const int state = SSL_get_error(tls->session, size);
        if (state == SSL_ERROR_WANT_READ) {
            flush(tls);
            return;
        }
        if (state == SSL_ERROR_NONE)
            tls->sink.data(tls->sink.context, piece, (size_t)size);
        else if (state == SSL_ERROR_ZERO_RETURN)
            finish(tls, (Outcome){});
        else
            give_up(tls, describe_failure(tls));
    }
}

static void on_carried(void *context, const char *bytes, size_t size)
{
    TlsStream *tls = context;
    BIO_write(SSL_get_rbio(tls->session), bytes, (int)size);
    receive(tls);
}

static void on_carrier_done(void *context, const Outcome *outcome)
{
    TlsStream *tls = context;
    tls->carrier = NULL;
    if (outcome->error || SSL_is_init_finished(tls->session))
        finish(tls, *outcome);
    else
        give_up(tls, "the connection was closed during the TLS handshake");
}

static void on_timer(struct ev_loop *, ev_timer *timer, int)
{
    TlsStream *tls = timer->data;
    if (tls->failure)
        give_up(tls, tls->failure);
    else
        receive(tls);
}

static void free_bio(void *bio)
{
    BIO_free(bio);
}

static BIO *open_pem(Arena *arena, const char *pem)
{
    return arena_own(arena, BIO_new_mem_buf(text_or(pem, ""), -1), free_bio);
}

// With the empty pass phrase, an encrypted block fails and does not ask.
static X509 *next_certificate(Arena *arena, BIO *pem)
{
    X509 *certificate = PEM_read_bio_X509(pem, NULL, NULL, (char *)"");
    return certificate ? arena_own(arena, certificate, (GDestroyNotify)X509_free) : NULL;
}

// They take long to read, so that is done once. Those that cannot be read are not trusted.
static X509_STORE *system_roots(const char *file)
{
    static X509_STORE *roots;
    if (!roots) {
        roots = X509_STORE_new();
        X509_STORE_load_locations(roots, file, NULL);
    }
    return roots;
}

static void trust(Arena *arena, SSL_CTX *settings, const TlsOptions *options)
{
    const char *roots = net_roots_file(options);
    if (roots)
        SSL_CTX_set1_cert_store(settings, system_roots(roots));
    BIO *pem = open_pem(arena, options->ca_pem);
    for (X509 *root; (root = next_certificate(arena, pem));)
        X509_STORE_add_cert(SSL_CTX_get_cert_store(settings), root);
    SSL_CTX_set_verify(settings, options->insecure ? SSL_VERIFY_NONE : SSL_VERIFY_PEER, NULL);
}

static bool present(Arena *arena, SSL *session, const TlsOptions *options)
{
    BIO *pem = open_pem(arena, options->certificate_pem);
    X509 *own = next_certificate(arena, pem);
    if (!own)
        return false;
    EVP_PKEY *key = PEM_read_bio_PrivateKey(open_pem(arena, options->key_pem), NULL, NULL, (char *)"");
    const bool usable = key && SSL_use_cert_and_key(session, own, key, NULL, true) == 1;
    EVP_PKEY_free(key);
    for (X509 *issuer; usable && (issuer = next_certificate(arena, pem));)
        SSL_add1_chain_cert(session, issuer);
    return usable;
}

static bool expect_name(SSL *session, const char *name)
{
    X509_VERIFY_PARAM *check = SSL_get0_param(session);
    X509_VERIFY_PARAM_set_flags(check, X509_V_FLAG_PARTIAL_CHAIN);
    X509_VERIFY_PARAM_set_hostflags(check, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT |
                                               X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (g_hostname_is_ip_address(name))
        return X509_VERIFY_PARAM_set1_ip_asc(check, name) == 1;
    // To OpenSSL, no name means any name, and a first dot any subdomain.
    g_autofree char *host = g_strndup(name, strlen(name) - (g_str_has_suffix(name, ".") ? 1 : 0));
    return *host && *host != '.' && X509_VERIFY_PARAM_set1_host(check, host, 0) == 1 &&
           SSL_set_tlsext_host_name(session, host) == 1;
}

TlsStream *tls_stream_new(Net *net, const TlsOptions *options, const char *name, const char *peer, Sink sink)
{
    Arena *arena = arena_new(2 * sizeof(TlsStream));
    SSL_CTX *settings = arena_own(arena, SSL_CTX_new(TLS_client_method()), (GDestroyNotify)SSL_CTX_free);
    SSL_CTX_set_min_proto_version(settings, TLS1_2_VERSION);
    trust(arena, settings, options);
    TlsStream *tls = ARENA_NEW(arena, TlsStream, 1);
    *tls = (TlsStream){.stream = {.write = write_tls, .close = close_tls},
                       .net = net,
                       .arena = arena,
                       .peer = arena_strdup(arena, peer),
                       .name = arena_strdup(arena, text_or(name, "")),
                       .sink = sink,
                       .session = arena_own(arena, SSL_new(settings), (GDestroyNotify)SSL_free),
                       .unsent = arena_string(arena)};
    SSL_set_bio(tls->session, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_connect_state(tls->session);
    ERR_clear_error();
    if (!expect_name(tls->session, tls->name))
        tls->failure = arena_printf(arena, "\"%s\" is not a host name", tls->name);
    else if (!text_is_empty(options->certificate_pem) && !present(arena, tls->session, options))
        tls->failure =
            arena_printf(arena, "the client certificate or its key is unusable (%s)", take_reason());
    ERR_clear_error();
    net_init_timer(&tls->timer, on_timer, tls);
    return tls;
}

Sink tls_stream_inlet(TlsStream *tls)
{
    return (Sink){.data = on_carried, .done = on_carrier_done, .context = tls};
}

Stream *tls_stream_start(TlsStream *tls, Stream *carrier)
{
    tls->carrier = carrier;
    net_soon(tls->net, &tls->timer);
    return &tls->stream;
}
