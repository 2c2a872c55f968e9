// Sends a request with the current credential, and tries a renewed one after a 401.
#include "backend/live/http/api.h"

#include "backend/live/address.h"
#include "backend/live/http/fetch.h"
#include "backend/live/http/http.h"
#include "util/text.h"

// Load balancers drop idle connections without a word, so none is used again after this many seconds.
constexpr int LONGEST_IDLE = 30;
constexpr int DEFAULT_TIMEOUT = 30;
constexpr int RECEIVE_BUFFER = 64 * KIB;

typedef struct {
    Call call;
    Api *api;
    Arena *arena;
    ApiRequest what;
    double patience;
    bool from_pod; // the answer is a pod's, passed on by the API server
    Sink sink;
    Applicant applicant;
    Call *fetch;
} ApiCall;

Api *api_new(Arena *arena, Net *net, const Config *config, const LiveOptions *options)
{
    const ApiServer *server = &config->server;
    const double timeout = options->request_timeout > 0 ? options->request_timeout : DEFAULT_TIMEOUT;
    Credentials *credentials = credentials_new(net, &config->identity, options, timeout);
    Api *api = ARENA_NEW(arena, Api, 1);
    *api = (Api){
        .net = net,
        .config = config,
        .credentials = arena_own(arena, credentials, (GDestroyNotify)credentials_free),
        .timeout = timeout,
        .peer = server->url,
        .origin = server->url,
    };
    if (server->proxy)
        api->peer =
            arena_printf(arena, "%s through the proxy %s", server->url, text_keep(arena, server->proxy));
    if (server->tls && server->server_name) {
        // libcurl checks the name in the URL, so that name goes there and the connection goes elsewhere.
        const char *named = address_join(arena, server->server_name, server->port);
        const char *real = arena_printf(arena, "::%s", address_join(arena, server->host, server->port));
        api->origin = arena_printf(arena, "https://%s%s", named, server->prefix);
        api->connect_to =
            arena_own(arena, curl_slist_append(NULL, real), (GDestroyNotify)curl_slist_free_all);
    }
    return api;
}

CURL *api_easy(const Api *api, const Credential *credential, const char *path)
{
    const ApiServer *server = &api->config->server;
    g_autofree char *url = g_strconcat(api->origin, path, NULL);
    CURL *easy = net_easy(url, api->timeout);
    net_use_tls(easy, &(TlsOptions){.ca_pem = server->ca_pem,
                                    .insecure = server->insecure,
                                    .certificate_pem = credential->certificate_pem,
                                    .key_pem = credential->key_pem});
    curl_easy_setopt(easy, CURLOPT_CONNECT_TO, api->connect_to);
    curl_easy_setopt(easy, CURLOPT_PROXY, text_or(server->proxy, ""));
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    return easy;
}

static struct curl_slist *add_header(struct curl_slist *headers, const char *start, const char *value)
{
    g_autofree char *line = value ? g_strconcat(start, value, NULL) : NULL;
    return line ? curl_slist_append(headers, line) : headers;
}

struct curl_slist *api_headers(const Api *api, const Credential *credential)
{
    struct curl_slist *headers = add_header(NULL, "Host: ", api->config->server.authority);
    headers = add_header(headers, "Authorization: Bearer ", credential->token);
    headers = add_header(headers, "Authorization: Basic ", credential->basic);
    EACH (const char, line, api->config->impersonation)
        headers = curl_slist_append(headers, line);
    return headers;
}

const char *api_pod_path(Arena *arena, const PodPort *pod)
{
    return arena_printf(arena, "/api/v1/namespaces/%s/pods/%s", text_url_escape(arena, pod->namespace),
                        text_url_escape(arena, pod->name));
}

static void close_request(Call *call)
{
    ApiCall *request = (ApiCall *)call;
    credentials_withdraw(request->api->credentials, &request->applicant);
    if (request->fetch)
        request->fetch->cancel(request->fetch);
    net_free_later(request->api->net, request->arena);
}

static void finish(ApiCall *request, const Outcome *outcome)
{
    close_request(&request->call);
    request->sink.done(request->sink.context, outcome);
}

static void on_data(void *context, const char *bytes, size_t size)
{
    const ApiCall *request = context;
    request->sink.data(request->sink.context, bytes, size);
}

static void on_done(void *context, const Outcome *outcome)
{
    ApiCall *request = context;
    Api *api = request->api;
    request->fetch = NULL;
    if (outcome->status == 0 && !request->from_pod)
        api->fresh_until = ev_time() + LONGEST_IDLE;
    const bool renewed =
        outcome->status == HTTP_UNAUTHORIZED && credentials_refused(api->credentials, &request->applicant);
    if (renewed && request->what.method != HTTP_POST)
        credentials_apply(api->credentials, &request->applicant);
    else
        finish(request, outcome);
}

static void add_body(FetchOptions *fetch, const ApiRequest *what)
{
    const bool patch = what->method == HTTP_PATCH;
    curl_easy_setopt(fetch->easy, CURLOPT_CUSTOMREQUEST, patch ? "PATCH" : "POST");
    curl_easy_setopt(fetch->easy, CURLOPT_COPYPOSTFIELDS, text_or(what->body, ""));
    // libcurl would send it again if a connection that it had used before turned out to be closed.
    curl_easy_setopt(fetch->easy, CURLOPT_FRESH_CONNECT, 1L);
    const char *patch_type = what->patch_type == PATCH_JSON ? "json-patch+json" : "merge-patch+json";
    fetch->headers = add_header(fetch->headers, "Content-Type: application/", patch ? patch_type : "json");
    fetch->headers = curl_slist_append(fetch->headers, "Expect:");
}

static void on_credential(void *context, const Credential *credential, const Outcome *failure)
{
    ApiCall *request = context;
    Api *api = request->api;
    if (failure) {
        finish(request, failure);
        return;
    }
    FetchOptions fetch = {
        .easy = api_easy(api, credential, request->what.path),
        .headers = api_headers(api, credential),
        .peer = request->from_pod ? "pods/proxy" : api->peer,
        .patience = request->patience,
        .streamed = request->what.watch,
        .clock_offset = request->from_pod ? NULL : &api->clock_offset,
    };
    fetch.headers = add_header(fetch.headers, "Accept: ",
                               request->from_pod        ? "text/plain, */*"
                               : request->what.as_table ? "application/json;as=Table;v=v1;g=meta.k8s.io"
                                                        : "application/json");
    curl_easy_setopt(fetch.easy, CURLOPT_MAXAGE_CONN, (long)LONGEST_IDLE);
    curl_easy_setopt(fetch.easy, CURLOPT_FRESH_CONNECT, (long)(ev_time() < api->fresh_until));
    if (!request->what.watch)
        curl_easy_setopt(fetch.easy, CURLOPT_BUFFERSIZE, (long)RECEIVE_BUFFER);
    // Unless it is asked for, the API server has the pod compress and then inflates the answer itself.
    if (!request->what.watch && (api->config->server.compress || request->from_pod))
        fetch.headers = curl_slist_append(fetch.headers, GZIP_HEADER);
    if (request->what.method != HTTP_GET)
        add_body(&fetch, &request->what);
    request->fetch =
        fetch_start(api->net, &fetch, (Sink){.data = on_data, .done = on_done, .context = request});
}

static ApiCall *start_request(Api *api, const ApiRequest *what, Sink sink)
{
    Arena *arena = arena_new(2 * sizeof(ApiCall));
    ApiCall *request = ARENA_NEW(arena, ApiCall, 1);
    *request = (ApiCall){
        .call = {.cancel = close_request},
        .api = api,
        .arena = arena,
        .what = *what,
        .patience = what->watch ? 0 : api->timeout,
        .sink = sink,
        .applicant = {.ready = on_credential, .context = request},
    };
    request->what.path = arena_strdup(arena, what->path);
    request->what.body = arena_strdup(arena, what->body);
    credentials_apply(api->credentials, &request->applicant);
    return request;
}

Call *api_request(Api *api, const ApiRequest *request, Sink sink)
{
    return &start_request(api, request, sink)->call;
}

Call *api_proxy_metrics(Api *api, const PodPort *pod, double patience, Sink sink)
{
    g_autoptr(Arena) scratch = arena_new(0);
    const char *path = arena_printf(scratch, "%s:%d/proxy/metrics", api_pod_path(scratch, pod), pod->port);
    ApiCall *request = start_request(api, &(ApiRequest){.path = path}, sink);
    request->patience = patience;
    request->from_pod = true;
    return &request->call;
}
