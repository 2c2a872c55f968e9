// libcurl on libev, and the habits that every user of the network shares.
#pragma once

#include "backend/backend.h"
#include "util/arena.h"

#include <curl/curl.h>
#include <ev.h>

// Seconds that one transfer may spend in one turn of the loop.
constexpr double NET_TIME_SLICE = 0.002;
// Seconds for a direct connection to open when there is another route to try.
constexpr double NET_DIRECT_PATIENCE = 2.0;

typedef struct Net Net;

// Work in progress. It is gone once it is cancelled or has called its sink's `done`.
typedef struct Call {
    void (*cancel)(struct Call *call);
} Call;

// An easy handle at work. Its owner fills in the first three fields.
typedef struct {
    CURL *easy;
    void (*done)(void *context, CURLcode result);
    void *context;
    char error[CURL_ERROR_SIZE];
} Transfer;

typedef struct {
    const char *ca_pem; // NULL: the system's roots
    bool insecure;
    const char *certificate_pem, *key_pem;
} TlsOptions;

Net *net_new(struct ev_loop *loop);
// Every transfer must have been stopped.
void net_free(Net *net);
struct ev_loop *net_loop(const Net *net);

// Frees the arena after this turn of the loop, so that a callback can end the object that is calling it.
void net_free_later(Net *net, Arena *arena);
// Has the timer fire once after `seconds`, whether or not it was running.
void net_set_timer(Net *net, ev_timer *timer, double seconds);
// Has it fire in the next turn of the loop, unless it is about to.
void net_soon(Net *net, ev_timer *timer);
void net_init_timer(ev_timer *timer, void (*fire)(struct ev_loop *, ev_timer *, int), void *data);

// A handle for HTTP/1.1 that ignores the proxy variables.
CURL *net_easy(const char *url, double connect_timeout);
void net_use_tls(CURL *easy, const TlsOptions *tls);
// The file of the system's roots, or NULL if they are not to be trusted or not needed.
const char *net_roots_file(const TlsOptions *tls);

// The transfer must stay where it is until net_stop.
void net_start(Net *net, Transfer *transfer);
// Closes the connection unless it can be used again, and frees the easy handle.
void net_stop(Net *net, Transfer *transfer);
// One line on why a transfer to `peer` failed.
const char *net_describe_failure(Arena *arena, const Transfer *transfer, CURLcode result, const char *peer);
