// One HTTP request, made by libcurl.
#pragma once

#include "backend/live/net.h"

#define USER_AGENT_HEADER "User-Agent: " PACKAGE_NAME "/" PACKAGE_VERSION
#define GZIP_HEADER "Accept-Encoding: gzip"

typedef struct {
    CURL *easy;                 // taken over
    struct curl_slist *headers; // taken over
    const char *peer;           // for messages
    double patience;            // seconds that it may go without progress; 0 for no limit
    bool streamed;              // a watch or a followed log
    double *clock_offset;       // optional: kept at the seconds by which the server's clock is ahead
} FetchOptions;

Call *fetch_start(Net *net, const FetchOptions *options, Sink sink);
