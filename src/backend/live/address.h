// Server URLs and proxies, understood as Go's HTTP client understands them.
#pragma once

#include "backend/backend.h"
#include "util/arena.h"

typedef struct {
    const char *url;       // scheme, authority and path prefix, without credentials or a last slash
    const char *authority; // host and port as the URL has them
    const char *prefix;    // "" or the path that every request starts with
    const char *host;      // an IPv6 address has no brackets
    int port;
    bool tls;
    const char *server_name; // for SNI and the certificate check, if it is not `host`
    const char *proxy;       // NULL: connect directly
    const char *ca_pem;      // NULL: the system's roots
    bool insecure, compress;
} ApiServer;

// "host:port", with brackets around an IPv6 address.
const char *address_join(Arena *arena, const char *host, int port);

// Whether it is a name or an IP address, with nothing that would mean more in a URL.
bool address_is_host(const char *text);

PodPort address_copy_pod(Arena *arena, const PodPort *pod);

// Fills in the server's address and proxy. A URL without a scheme is http, whatever CA is given.
// Without `proxy_url`, the proxy variables apply.
bool address_resolve(Arena *arena, ApiServer *server, const char *url, const char *proxy_url, GError **error);

// The same text for all spellings of a server's URL; NULL if it is none.
const char *address_canonical(Arena *arena, const char *url);

// Whether a NO_PROXY list covers the host.
bool address_skips_proxy(const char *no_proxy, const char *host, int port);
