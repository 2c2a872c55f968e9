// Reads one installation into a model, and publishes snapshots of that.
#pragma once

#include "collect/connection.h"
#include "collect/managed/managed.h"
#include "collect/watch/outline.h"

typedef struct {
    Snapshot identity; // as for model_new; a NULL namespace is found
    const char *redis; // HOST:PORT instead of the controller's
    const char *redis_password;
    double interval;
    // Called after each pass over what is due, for whoever else works through the connection.
    void (*updated)(void *context);
    ClusterOpener *open_cluster; // may be NULL, if no detail of a managed cluster is asked for
    void *context;               // for both
} CollectorOptions;

typedef struct Collector Collector;

// Takes the backend over. The two Redis texts must outlive the collector.
Collector *collector_new(Backend *backend, const CollectorOptions *options);
void collector_free(Collector *collector);
Connection *collector_connection(const Collector *collector);
Outline *collector_outline(const Collector *collector);

// The caller owns a reference.
const Snapshot *collector_publish(Collector *collector);
KindSet collector_changes_since(const Collector *collector, const Snapshot *snapshot);

// Says what to keep current from now on; what that rests on is added, and all else is dropped.
void collector_need(Collector *collector, KindSet kinds);
// Says which details are open, by their keys.
void collector_show(Collector *collector, const GPtrArray *keys);
void collector_pause(Collector *collector, bool paused);
void collector_reload(Collector *collector);
// Scrapes once more, so that there are rates.
void collector_rescrape(Collector *collector);
// Whatever has not answered by now has failed.
void collector_give_up(Collector *collector);
