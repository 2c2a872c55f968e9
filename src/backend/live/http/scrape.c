// Tries the pod's address, pods/proxy and a port-forward, and remembers which works.
#include "backend/live/http/scrape.h"

#include "backend/live/address.h"
#include "backend/live/http/answer.h"
#include "backend/live/http/fetch.h"
#include "backend/live/http/tunnel.h"
#include "util/text.h"

// Where a firewall is in the way, pods/proxy hangs. A slow pod looks the same, so after this many seconds
// the port-forward is tried beside it, and the first to answer is kept.
constexpr int SHORT_PATIENCE = 5;

typedef enum { DIRECT, PROXY, TUNNEL, ROUTE_COUNT } ScrapeRoute;
// In the order in which routes are tried.
typedef enum { WORKS, UNTRIED, FAILED, DENIED } Standing;

struct Scraper {
    Api *api;
    Arena *arena;
    // A Standing for each route, by port: firewalls and network policies treat the pods of one kind alike.
    GHashTable *standings;
};

typedef struct ScrapeCall ScrapeCall;

typedef struct {
    ScrapeCall *scrape;
    Call *call; // while it runs
    bool spent;
} Attempt;

struct ScrapeCall {
    Call call;
    Api *api;
    Arena *arena;
    PodPort pod;
    Sink sink;
    Standing *standings;

    Attempt attempts[ROUTE_COUNT];
    ev_timer impatience;
    bool has_delivered;
    int denials;
    Outcome first_failure; // other than a denial
};

typedef struct {
    Answer answer;
    Stream *tunnel;
    HttpParser parser;
} TunnelledGet;

static void on_tunnelled_bytes(void *context, const char *bytes, size_t size)
{
    TunnelledGet *get = context;
    Answer *answer = &get->answer;
    for (ByteSpan input = {.bytes = bytes, .size = size}; input.size > 0 && http_wants_more(&get->parser);) {
        const ByteSpan body = http_parse(&get->parser, &input);
        answer->head = get->parser.head;
        answer_add(answer, body);
    }
    if (get->parser.state == HTTP_COMPLETE)
        answer_end(answer, NULL);
    else if (get->parser.state == HTTP_MALFORMED)
        answer_end(answer, arena_printf(answer->arena, "%s: the answer is not HTTP", answer->peer));
}

static void on_tunnel_done(void *context, const Outcome *outcome)
{
    TunnelledGet *get = context;
    Answer *answer = &get->answer;
    get->tunnel = NULL;
    if (outcome->status) {
        answer->head.status = outcome->status;
        answer->failure_kind = outcome->kind;
    }
    const bool ends_here = get->parser.state == HTTP_IN_BODY && get->parser.remaining < 0;
    const char *cut =
        ends_here ? NULL : arena_printf(answer->arena, "%s: the answer was cut off", answer->peer);
    answer_end(answer, text_or(outcome->error, cut));
}

static void close_tunnel(Answer *answer)
{
    TunnelledGet *get = (TunnelledGet *)answer;
    if (get->tunnel)
        get->tunnel->close(get->tunnel);
    get->tunnel = NULL;
}

static Call *get_through_tunnel(Api *api, const PodPort *pod, double patience, Sink sink)
{
    Arena *arena = arena_new(2 * sizeof(TunnelledGet));
    TunnelledGet *get = ARENA_NEW(arena, TunnelledGet, 1);
    get->answer = (Answer){.net = api->net,
                           .arena = arena,
                           .sink = sink,
                           .peer = tunnel_name(arena, pod),
                           .patience = patience,
                           .hang_up = close_tunnel};
    answer_begin(&get->answer);
    get->tunnel =
        tunnel_open(api, pod, (Sink){.data = on_tunnelled_bytes, .done = on_tunnel_done, .context = get});
    static const char REQUEST[] = "GET /metrics HTTP/1.1\r\nHost: localhost\r\n" USER_AGENT_HEADER
                                  "\r\n" GZIP_HEADER "\r\nConnection: close\r\n\r\n";
    get->tunnel->write(get->tunnel, REQUEST, sizeof REQUEST - 1);
    return &get->answer.call;
}

// Without gzip, which would cost the controller more than it saves inside the cluster.
static Call *get_directly(Api *api, const PodPort *pod, double patience, Sink sink)
{
    g_autoptr(Arena) scratch = arena_new(0);
    const char *address = address_join(scratch, pod->ip, pod->port);
    CURL *easy = net_easy(arena_printf(scratch, "http://%s/metrics", address), NET_DIRECT_PATIENCE);
    return fetch_start(api->net, &(FetchOptions){.easy = easy, .peer = address, .patience = patience}, sink);
}

static Call *(*const GET_BY[ROUTE_COUNT])(Api *, const PodPort *, double, Sink) = {
    [DIRECT] = get_directly,
    [PROXY] = api_proxy_metrics,
    [TUNNEL] = get_through_tunnel,
};

// `kept` may be NULL.
static void cancel_attempts(ScrapeCall *scrape, const Attempt *kept)
{
    ev_timer_stop(net_loop(scrape->api->net), &scrape->impatience);
    for (Attempt *attempt = scrape->attempts; attempt < scrape->attempts + ROUTE_COUNT; attempt++) {
        Call *call = attempt == kept ? NULL : g_steal_pointer(&attempt->call);
        if (call)
            call->cancel(call);
    }
}

static bool is_trying(const ScrapeCall *scrape)
{
    for (ScrapeRoute route = 0; route < ROUTE_COUNT; route++)
        if (scrape->attempts[route].call)
            return true;
    return false;
}

static void close_scrape(Call *call)
{
    ScrapeCall *scrape = (ScrapeCall *)call;
    cancel_attempts(scrape, NULL);
    net_free_later(scrape->api->net, scrape->arena);
}

static void finish(ScrapeCall *scrape, const Outcome *outcome)
{
    close_scrape(&scrape->call);
    scrape->sink.done(scrape->sink.context, outcome);
}

// ROUTE_COUNT when none is left.
static ScrapeRoute best_route(const ScrapeCall *scrape)
{
    ScrapeRoute best = ROUTE_COUNT;
    for (ScrapeRoute route = 0; route < ROUTE_COUNT; route++)
        if (!scrape->attempts[route].spent &&
            (best == ROUTE_COUNT || scrape->standings[route] < scrape->standings[best]))
            best = route;
    return best;
}

static void on_data(void *context, const char *bytes, size_t size)
{
    const Attempt *attempt = context;
    ScrapeCall *scrape = attempt->scrape;
    cancel_attempts(scrape, attempt);
    scrape->has_delivered = true;
    scrape->sink.data(scrape->sink.context, bytes, size);
}

static void on_done(void *context, const Outcome *outcome);

static void try_route(ScrapeCall *scrape, ScrapeRoute route)
{
    g_assert(route < ROUTE_COUNT);
    Attempt *attempt = &scrape->attempts[route];
    *attempt = (Attempt){.scrape = scrape, .spent = true};
    if (route == PROXY && scrape->standings[PROXY] != WORKS)
        net_set_timer(scrape->api->net, &scrape->impatience, SHORT_PATIENCE);
    attempt->call = GET_BY[route](scrape->api, &scrape->pod, scrape->api->timeout,
                                  (Sink){.data = on_data, .done = on_done, .context = attempt});
}

static void on_impatience(struct ev_loop *, ev_timer *timer, int)
{
    ScrapeCall *scrape = timer->data;
    if (!scrape->attempts[TUNNEL].spent)
        try_route(scrape, TUNNEL);
}

static void give_up(ScrapeCall *scrape)
{
    Outcome outcome = scrape->first_failure;
    // Both ways through the API server.
    if (scrape->denials == 2) {
        const char *grant = arena_printf(
            scrape->arena,
            "reading metrics is forbidden: grant get on pods/proxy, or get and create on pods/portforward, "
            "in the namespace %s%s%s",
            scrape->pod.namespace, outcome.error ? "; directly, " : "", text_or(outcome.error, ""));
        outcome = (Outcome){
            .status = HTTP_FORBIDDEN, .error = text_keep(scrape->arena, grant), .kind = ERROR_FORBIDDEN};
    }
    finish(scrape, &outcome);
}

static void on_done(void *context, const Outcome *outcome)
{
    Attempt *attempt = context;
    ScrapeCall *scrape = attempt->scrape;
    attempt->call = NULL;
    Standing *standing = &scrape->standings[attempt - scrape->attempts];
    if (!outcome->error || scrape->has_delivered) {
        for (ScrapeRoute route = 0; route < ROUTE_COUNT; route++)
            if (scrape->standings[route] == WORKS)
                scrape->standings[route] = FAILED;
        *standing = outcome->error ? FAILED : WORKS;
        finish(scrape, outcome);
        return;
    }
    if (outcome->kind == ERROR_FORBIDDEN && attempt != &scrape->attempts[DIRECT]) {
        *standing = DENIED;
        scrape->denials++;
    } else {
        // One dead pod says nothing against a route that works; only another route's success does.
        *standing = *standing == WORKS ? WORKS : FAILED;
        if (!scrape->first_failure.error) {
            scrape->first_failure = *outcome;
            scrape->first_failure.error = arena_strdup(scrape->arena, outcome->error);
        }
    }
    if (is_trying(scrape))
        return;
    const ScrapeRoute next = best_route(scrape);
    if (next == ROUTE_COUNT)
        give_up(scrape);
    else
        try_route(scrape, next);
}

static Standing *standings_for(Scraper *scraper, int port)
{
    Standing *standings = g_hash_table_lookup(scraper->standings, GINT_TO_POINTER(port));
    if (standings)
        return standings;
    standings = ARENA_NEW(scraper->arena, Standing, ROUTE_COUNT);
    for (ScrapeRoute route = 0; route < ROUTE_COUNT; route++)
        standings[route] = UNTRIED;
    g_hash_table_insert(scraper->standings, GINT_TO_POINTER(port), standings);
    return standings;
}

Scraper *scraper_new(Arena *arena, Api *api)
{
    Scraper *scraper = ARENA_NEW(arena, Scraper, 1);
    GHashTable *standings =
        arena_own(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    *scraper = (Scraper){.api = api, .arena = arena, .standings = standings};
    return scraper;
}

Call *scraper_start(Scraper *scraper, const PodPort *pod, Sink sink)
{
    Arena *arena = arena_new(2 * sizeof(ScrapeCall));
    ScrapeCall *scrape = ARENA_NEW(arena, ScrapeCall, 1);
    *scrape = (ScrapeCall){
        .call = {.cancel = close_scrape},
        .api = scraper->api,
        .arena = arena,
        .pod = address_copy_pod(arena, pod),
        .sink = sink,
        .standings = standings_for(scraper, pod->port),
    };
    net_init_timer(&scrape->impatience, on_impatience, scrape);
    // From outside, a pod's address may well be some other machine's.
    scrape->attempts[DIRECT].spent =
        !scraper->api->config->service_account || !pod->ip || !g_hostname_is_ip_address(pod->ip);
    try_route(scrape, best_route(scrape));
    return &scrape->call;
}
