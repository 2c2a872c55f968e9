// Server URLs and proxies, understood as Go's HTTP client understands them.
#pragma once

#include "backend/live/auth/config.h"

// "host:port", with brackets around an IPv6 address.
const char *address_join(Arena *arena, const char *host, int port);

// Whether it is a name or an IP address, with nothing that would mean more in a URL.
bool address_is_host(const char *text);

PodPort address_copy_pod(Arena *arena, const PodPort *pod);

// Fills in the server's address and proxy. A URL without a scheme is http, whatever CA is given.
// Without `proxy_url`, the proxy variables apply.
bool address_resolve(Arena *arena, ApiServer *server, const char *url, const char *proxy_url, GError **error);

// Whether a NO_PROXY list covers the host.
bool address_skips_proxy(const char *no_proxy, const char *host, int port);
