// Parses a server's URL, and chooses its proxy by proxy-url, HTTPS_PROXY and NO_PROXY.
#include "backend/live/address.h"

#include "util/text.h"

#include <arpa/inet.h>

typedef struct {
    int bits; // 0 for a host name
    uint8_t bytes[sizeof(struct in6_addr)];
} Ip;

const char *address_join(Arena *arena, const char *host, int port)
{
    const bool needs_brackets = strchr(host, ':') && *host != '[';
    return arena_printf(arena, needs_brackets ? "[%s]:%d" : "%s:%d", host, port);
}

bool address_is_host(const char *text)
{
    if (!text)
        return false;
    const char *start = text + (*text == '[');
    const size_t size = strspn(start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.:-");
    return size > 0 && (!start[size] || text_is(start + size, "]"));
}

PodPort address_copy_pod(Arena *arena, const PodPort *pod)
{
    return (PodPort){.namespace = arena_strdup(arena, pod->namespace),
                     .name = arena_strdup(arena, pod->name),
                     .ip = arena_strdup(arena, pod->ip),
                     .port = pod->port};
}

static Ip parse_ip(const char *text)
{
    Ip ip = {};
    if (inet_pton(AF_INET, text, ip.bytes) == 1)
        ip.bits = 32;
    else if (inet_pton(AF_INET6, text, ip.bytes) == 1)
        ip.bits = 128;
    return ip;
}

// `network` is an address with or without a prefix length.
static bool network_contains(const char *network, const Ip *ip)
{
    g_auto(GStrv) parts = g_strsplit(network, "/", 2);
    const Ip base = parse_ip(parts[0]);
    const int length = parts[1] ? text_to_int(parts[1]) : base.bits;
    if (base.bits != ip->bits || length < 0 || length > base.bits)
        return false;
    for (int bit = 0; bit < length; bit++)
        if ((base.bytes[bit / 8] ^ ip->bytes[bit / 8]) & (0x80 >> bit % 8))
            return false;
    return true;
}

// "example.com" covers itself and its subdomains; ".example.com" and "*.example.com" only the latter.
static bool domain_contains(const char *domain, const char *host)
{
    if (g_str_has_prefix(domain, "*."))
        domain++;
    if (!g_str_has_suffix(host, domain))
        return false;
    const size_t rest = strlen(host) - strlen(domain);
    return *domain == '.' || rest == 0 || host[rest - 1] == '.';
}

static bool entry_covers(char *entry, const char *host, int port)
{
    char *colon = strrchr(entry, ':');
    if (colon && (colon == strchr(entry, ':') || colon[-1] == ']')) {
        if (text_to_int(colon + 1) != port)
            return false;
        *colon = '\0';
    }
    g_strdelimit(entry, "[]", ' ');
    g_strstrip(entry);
    if (!*entry)
        return false;
    const Ip ip = parse_ip(host);
    return text_is(entry, "*") || (ip.bits ? network_contains(entry, &ip) : domain_contains(entry, host));
}

bool address_skips_proxy(const char *no_proxy, const char *host, int port)
{
    g_autofree char *name = g_ascii_strdown(host, -1);
    g_autofree char *given = g_ascii_strdown(no_proxy, -1);
    g_autofree char *list = g_strconcat("127.0.0.0/8,::1,", given, NULL);
    g_auto(GStrv) entries = g_strsplit(list, ",", -1);
    for (char **entry = entries; *entry; entry++)
        if (entry_covers(g_strstrip(*entry), name, port))
            return true;
    return text_is(name, "localhost");
}

static const char *variable(const char *upper, const char *lower)
{
    return text_or(g_getenv(upper), text_or(g_getenv(lower), ""));
}

static const char *proxy_from_environment(const ApiServer *server)
{
    if (address_skips_proxy(variable("NO_PROXY", "no_proxy"), server->host, server->port))
        return NULL;
    return server->tls ? variable("HTTPS_PROXY", "https_proxy") : variable("HTTP_PROXY", "http_proxy");
}

// NULL unless it has a host and one of the schemes.
static GUri *parse_url(Arena *arena, const char *url, const char *const *schemes)
{
    if (!strstr(url, "://"))
        url = arena_printf(arena, "http://%s", url);
    GUri *uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (!uri)
        return NULL;
    arena_own(arena, uri, (GDestroyNotify)g_uri_unref);
    const bool printable = g_str_is_ascii(url) && !text_has_control(url) && !strchr(url, ' ');
    return printable && address_is_host(g_uri_get_host(uri)) &&
                   g_strv_contains(schemes, g_uri_get_scheme(uri))
               ? uri
               : NULL;
}

static bool choose_proxy(Arena *arena, ApiServer *server, const char *proxy_url, GError **error)
{
    const char *url = proxy_url ? proxy_url : proxy_from_environment(server);
    if (text_is_empty(url))
        return true;
    GUri *uri = parse_url(arena, url, (const char *[]){"http", "https", "socks5", "socks5h", NULL});
    if (!uri)
        return fail(error, "%s is not an http, https or socks5 URL",
                    proxy_url ? "proxy-url" : (server->tls ? "HTTPS_PROXY" : "HTTP_PROXY"));
    // Go lets a SOCKS proxy resolve names, and gives an HTTP proxy the usual port where libcurl takes 1080.
    const char *scheme = g_str_has_prefix(g_uri_get_scheme(uri), "socks") ? "socks5h" : g_uri_get_scheme(uri);
    const int port = g_uri_get_port(uri) < 0 && text_is(scheme, "http") ? 80 : g_uri_get_port(uri);
    char *proxy = g_uri_join(G_URI_FLAGS_ENCODED, scheme, g_uri_get_userinfo(uri), g_uri_get_host(uri), port,
                             "", NULL, NULL);
    server->proxy = arena_own(arena, proxy, g_free);
    return true;
}

bool address_resolve(Arena *arena, ApiServer *server, const char *url, const char *proxy_url, GError **error)
{
    GUri *uri = parse_url(arena, url, (const char *[]){"http", "https", NULL});
    if (!uri)
        return fail(error, "the server is neither an http or https URL nor host:port");
    const bool has_port = g_uri_get_port(uri) >= 0;
    server->tls = text_is(g_uri_get_scheme(uri), "https");
    server->host = g_uri_get_host(uri);
    const int usual_port = server->tls ? 443 : 80;
    server->port = has_port ? g_uri_get_port(uri) : usual_port;

    const char *joined = address_join(arena, server->host, server->port);
    server->authority =
        has_port ? joined : arena_strndup(arena, joined, (size_t)(strrchr(joined, ':') - joined));
    const char *path = g_uri_get_path(uri);
    size_t size = strlen(path);
    while (size > 0 && path[size - 1] == '/')
        size--;
    server->prefix = arena_strndup(arena, path, size);
    server->url = arena_printf(arena, "%s://%s%s", g_uri_get_scheme(uri), server->authority, server->prefix);
    return choose_proxy(arena, server, proxy_url, error);
}

const char *address_canonical(Arena *arena, const char *url)
{
    ApiServer server = {};
    if (!url || !address_resolve(arena, &server, url, "", NULL))
        return NULL;
    g_autofree char *host = g_ascii_strdown(server.host, -1);
    return arena_printf(arena, "%s://%s%s", server.tls ? "https" : "http",
                        address_join(arena, host, server.port), server.prefix);
}
