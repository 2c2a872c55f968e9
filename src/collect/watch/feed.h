// Keeps one kind of object current: a list, then a watch from where the list ended.
#pragma once

#include "collect/connection.h"
#include "decode/objects.h"

typedef struct {
    Kind source, store;
    const char *api, *plural;
    const char *selector; // as a query
    Decoder *decode;
    const Omission *omissions;
    const char *absent; // what to say when the cluster has no such resource
    bool absent_when_empty, cluster_scoped;
} FeedSpec;

typedef struct {
    const char *namespace; // NULL for the whole cluster
    const char *except;    // a namespace that the whole cluster does not include; may be NULL
    // Where to look instead while the whole cluster is denied, and whether that is all that there is.
    const GPtrArray *fallbacks;
    bool fallbacks_suffice;
    bool (*accept)(void *context, const cJSON *object); // may be NULL
    void *context;
} FeedScope;

typedef struct Feed Feed;

// The spec and what the scope points to must outlive the feed.
Feed *feed_new(Connection *connection, const FeedSpec *spec, FeedScope scope);
void feed_free(Feed *feed);
// The same, and takes its records out of the model.
void feed_withdraw(Feed *feed);
void feed_update(Feed *feed);
// Ends its request; the next update goes on from there.
void feed_pause(Feed *feed);
void feed_reload(Feed *feed);
