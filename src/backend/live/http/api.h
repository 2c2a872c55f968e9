// Requests to the API server.
#pragma once

#include "backend/live/auth/credentials.h"

typedef struct {
    Net *net;
    const Config *config;
    Credentials *credentials;
    double timeout;      // seconds that a request may go without progress
    double clock_offset; // seconds by which the server's clock is ahead of ours
    double fresh_until;  // after a request has died, idle connections are suspect until then
    const char *peer;    // the server, for messages
    const char *origin;  // what libcurl's URLs start with
    struct curl_slist *connect_to;
} Api;

// Lives in the arena, which must be freed before `net`.
Api *api_new(Arena *arena, Net *net, const Config *config, const LiveOptions *options);

// A handle with the server's address, proxy and TLS settings. The caller frees it, or hands it on.
CURL *api_easy(const Api *api, const Credential *credential, const char *path);
// Host, authorization and impersonation. The caller frees the list, or hands it on.
struct curl_slist *api_headers(const Api *api, const Credential *credential);

Call *api_request(Api *api, const ApiRequest *request, Sink sink);
// GET /metrics through pods/proxy.
Call *api_proxy_metrics(Api *api, const PodPort *pod, double patience, Sink sink);

// Escaped, up to and including the pod's name.
const char *api_pod_path(Arena *arena, const PodPort *pod);
