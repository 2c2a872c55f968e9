// Reads one cluster into a model, and carries out the user's requests there.
#pragma once

#include "backend/backend.h"
#include "model/batch.h"
#include "model/model.h"

typedef struct {
    const char *namespace; // NULL to find it
    const char *redis;     // HOST:PORT instead of the controller's
    const char *redis_password;
    const char *read_only; // the reason, or NULL to allow writes
    const char *only_app;  // the name of the only apps to list, or NULL
    const char *context_options;
    double interval;
    double patience; // how long a controller may take to pick a request up
} CollectorOptions;

typedef struct Collector Collector;

// Takes the backend over. The two Redis texts must outlive the collector.
Collector *collector_new(Backend *backend, const CollectorOptions *options);
void collector_free(Collector *collector);

Model *collector_model(const Collector *collector);
Backend *collector_backend(const Collector *collector);
double collector_now(const Collector *collector);

// Says what to keep current from now on; what that rests on is added. Returns the whole set.
KindSet collector_need(Collector *collector, KindSet kinds);
// Says which details are open, by their keys.
void collector_show(Collector *collector, const GPtrArray *keys);
void collector_pause(Collector *collector, bool paused);
void collector_reload(Collector *collector);
// Scrapes once more, so that there are rates.
void collector_rescrape(Collector *collector);

Batch *collector_start(Collector *collector, const Action *action, const GPtrArray *apps, bool ask_first);
void collector_confirm(Collector *collector, Batch *batch);
void collector_stop(Collector *collector, Batch *batch);
