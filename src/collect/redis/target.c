// Turns the controller's settings into routes to Redis, direct or through a port-forward.
#include "collect/redis/target.h"

#include "analysis/fleet/redis_address.h"
#include "util/text.h"

constexpr int REDIS_PORT = 6379;
constexpr int SENTINEL_PORT = 26379;

RedisRoute redis_address(Arena *arena, const char *address, int default_port)
{
    g_autofree char *host = NULL;
    g_autofree char *user = NULL;
    g_autofree char *path = NULL;
    int port = -1;
    const bool valid = g_uri_split(arena_printf(arena, "//%s", address), G_URI_FLAGS_NONE, NULL, &user, &host,
                                   &port, &path, NULL, NULL, NULL);
    if (!valid || user || !text_is_empty(path) || text_is_empty(host) || port == 0 || strchr(address, ' '))
        return (RedisRoute){};
    // The name as it was given is the one that Argo CD verifies, wherever the connection goes.
    const char *name = arena_strdup(arena, host);
    return (RedisRoute){.host = name, .port = port < 0 ? default_port : port, .tls_name = name};
}

static int pod_port(const Service *service, const Pod *pod, int number)
{
    EACH (const Port, port, service->ports) {
        if (port->number != number)
            continue;
        EACH (const Port, named, pod->ports)
            if (port->target_name && text_is(named->name, port->target_name))
                return named->number;
        return port->target == NONE ? number : port->target;
    }
    return number;
}

static bool is_behind(const Pod *pod, const Service *service, const char *host)
{
    if (service)
        return labels_select(service->selector, pod->labels);
    if (text_is(host, "localhost") || text_is(host, "127.0.0.1"))
        return pod->component == COMPONENT_CONTROLLER;
    const size_t size = strlen(pod->record.name);
    return text_is(host, pod->ip) || (strncmp(host, pod->record.name, size) == 0 && host[size] == '.');
}

static bool is_cluster_name(const char *host)
{
    return !strpbrk(host, ".:") || g_str_has_suffix(host, ".svc") || strstr(host, ".svc.");
}

static bool uses_tls(const Lookup *lookup)
{
    return setting_is_on(lookup, "--redis-use-tls", NULL);
}

static void add_tunnels(GArray *routes, const Lookup *lookup, RedisRoute address, const Service *service)
{
    const Snapshot *snapshot = lookup->snapshot;
    // A Sentinel would name an address inside the cluster, so its own pod's Redis is asked for its role.
    // With TLS it is asked first all the same: that address is the name in the master's certificate.
    const bool skips_sentinel = address.sentinel && !uses_tls(lookup);
    const bool services_unknown = !snapshot_has(snapshot, KIND_SERVICE) && is_cluster_name(address.host);
    EACH (const Pod, pod, snapshot_list(snapshot, KIND_POD)) {
        const bool behind =
            is_behind(pod, service, address.host) || (services_unknown && is_argo_redis(snapshot, pod));
        if (!behind || !pod->ip || pod->terminating)
            continue;
        const int port = skips_sentinel ? REDIS_PORT
                         : service      ? pod_port(service, pod, address.port)
                                        : address.port;
        const RedisRoute route = {.pod = {.namespace = pod->record.namespace,
                                          .name = pod->record.name,
                                          .ip = pod->ip,
                                          .port = port},
                                  .sentinel = address.sentinel && !skips_sentinel,
                                  .tls_name = address.tls_name};
        g_array_insert_val(routes, pod->ready ? 0 : routes->len, route);
    }
}

static void add_routes(GArray *direct, GArray *tunnels, const Lookup *lookup, RedisRoute address, bool in_pod)
{
    if (!address.host)
        return;
    const Service *service = find_service(lookup->snapshot, address.host);
    const guint before = tunnels->len;
    add_tunnels(tunnels, lookup, address, service);
    if (service && service->external_name)
        address.host = service->external_name;
    // Outside the cluster its names mean nothing, or something else: the password must not go there.
    const bool external =
        tunnels->len == before && (service ? service->external_name != NULL : !is_cluster_name(address.host));

    if (in_pod || external)
        g_array_append_val(direct, address);
}

static const GArray *find_routes(const Lookup *lookup, const RedisHints *hints)
{
    Arena *arena = lookup->arena;
    GArray *direct = arena_array(arena, sizeof(RedisRoute)),
           *tunnels = arena_array(arena, sizeof(RedisRoute));
    if (hints->address) {
        const RedisRoute route = redis_address(arena, hints->address, REDIS_PORT);
        return g_array_append_val(direct, route);
    }
    const GPtrArray *sentinels = redis_sentinels(lookup);
    EACH (const char, text, sentinels) {
        RedisRoute address = redis_address(arena, text, SENTINEL_PORT);
        address.sentinel = true;
        add_routes(direct, tunnels, lookup, address, hints->in_pod);
    }
    if (!sentinels->len) {
        RedisRoute address = redis_address(arena, redis_server(lookup), REDIS_PORT);
        if (hints->elsewhere && address.host && !strpbrk(address.host, ".:") &&
            !text_is(address.host, "localhost"))
            address.host = arena_printf(arena, "%s.%s.svc", address.host, lookup->snapshot->namespace);
        add_routes(direct, tunnels, lookup, address, hints->in_pod);
    }
    return g_array_append_vals(direct, tunnels->data, tunnels->len);
}

// A file under REDIS_CREDS_DIR_PATH beats the variable.
static const char *credential(const Lookup *lookup, const char *file, const char *variable)
{
    const char *folder = setting_find(lookup, NULL, "REDIS_CREDS_DIR_PATH").value;
    char *content =
        folder ? arena_strdup(lookup->arena,
                              setting_file(lookup, arena_printf(lookup->arena, "%s/%s", folder, file)))
               : NULL;
    return content ? text_or(g_strstrip(content), NULL) : setting_find(lookup, NULL, variable).value;
}

static const char *flag_file(const Lookup *lookup, const char *flag)
{
    return setting_file(lookup, setting_find(lookup, flag, NULL).value);
}

RedisTarget redis_target(const Lookup *lookup, const RedisHints *hints)
{
    const GArray *routes = find_routes(lookup, hints);
    RedisTarget target = {
        .routes = (const RedisRoute *)routes->data,
        .route_count = routes->len,
        .database = MAX(0, text_to_int(setting_find(lookup, "--redisdb", "REDISDB").value)),
        .username = credential(lookup, "auth_username", "REDIS_USERNAME"),
        .password = hints->password ? hints->password : credential(lookup, "auth", "REDIS_PASSWORD"),
        .tls = uses_tls(lookup),
        .tls_insecure = setting_is_on(lookup, "--redis-insecure-skip-tls-verify", NULL),
    };
    // The Helm chart refers to the Sentinels' credentials even where there is no Sentinel, and no such
    // Secret.
    if (!hints->address && redis_sentinels(lookup)->len) {
        target.sentinel_master =
            text_or(setting_find(lookup, "--sentinelmaster", "REDIS_SENTINEL_MASTER").value, "master");
        target.sentinel_username = credential(lookup, "sentinel_username", "REDIS_SENTINEL_USERNAME");
        target.sentinel_password = credential(lookup, "sentinel_auth", "REDIS_SENTINEL_PASSWORD");
    }
    if (target.tls) {
        target.ca_pem = flag_file(lookup, "--redis-ca-certificate");
        target.client_cert_pem = flag_file(lookup, "--redis-client-certificate");
        target.client_key_pem = flag_file(lookup, "--redis-client-key");
    }
    return target;
}

const char *redis_target_summary(Arena *arena, const RedisTarget *target)
{
    GString *summary = arena_string(arena);
    const char *const texts[] = {
        target->username,          target->password, target->sentinel_master, target->sentinel_username,
        target->sentinel_password, target->ca_pem,   target->client_cert_pem, target->client_key_pem};
    g_string_printf(summary, "%d %d %d", target->database, target->tls, target->tls_insecure);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_append_printf(summary, "\n%s", text_or(texts[i], ""));
    for (size_t i = 0; i < target->route_count; i++) {
        const RedisRoute *route = &target->routes[i];
        g_string_append_printf(summary, "\n%s %s %s %d %d", text_or(route->host, route->pod.name),
                               text_or(route->tls_name, ""), text_or(route->pod.ip, ""), route->port,
                               route->pod.port);
    }
    return summary->str;
}
