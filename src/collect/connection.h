// One context's backend and model. It owns every request and timer, and is where writes are refused.
//
// The parts of the collector keep no timers. Each has an update function that starts whatever is due, and
// they are all called again when an answer comes or a time named to connection_due arrives.
#pragma once

#include "backend/backend.h"
#include "model/snapshot.h"
#include "util/json.h"

// We rest this many times as long as the other side worked for us, so that we take 5% of its time.
constexpr int REST_FACTOR = 19;

typedef struct Model Model;

typedef struct {
    Backend *backend;
    Model *model;
    double interval; // between polls, when they are cheap
    KindSet needs;

    void (*update)(void *context);
    void *context;
    Handle timer;
    double wake_at;
    GHashTable *calls;
} Connection;

// `body` is NULL after an error, and lasts for the call only.
typedef void JsonDone(void *context, const cJSON *body, const Outcome *outcome);

// `identity` is as for model_new.
Connection *connection_new(Backend *backend, const Snapshot *identity, void (*update)(void *context),
                           void *context);
// Closes the backend, which cancels everything, and frees the model.
void connection_free(Connection *connection);

// The present state, as from model_peek: it lasts only until something is read or put.
const Snapshot *connection_peek(const Connection *connection);
// Hands a record, which was read just now, over to the model.
void connection_put(const Connection *connection, Kind kind, void *record);
void connection_remove(const Connection *connection, Kind kind, const char *key);

double connection_now(const Connection *connection);
// Has the time come? If not, there will be an update when it does.
bool connection_due(Connection *connection, double time);
void connection_wake(Connection *connection);
bool connection_needs(const Connection *connection, Kind kind);

Handle connection_stream(Connection *connection, const char *path, bool watch, Sink sink);
Handle connection_table(Connection *connection, const char *path, Sink sink);
Handle connection_json(Connection *connection, const ApiRequest *request, JsonDone *done, void *context);
// `words` ends with NULL.
Handle connection_redis(Connection *connection, const char *const *words, RedisDone *done, void *context);
// Also sets the handle to 0.
void connection_cancel(Connection *connection, Handle *handle);

// "/apis/apps/v1/namespaces/x/deployments/y", escaped. `namespace` and `name` may be NULL.
const char *api_path(Arena *arena, const char *api, const char *namespace, const char *plural,
                     const char *name);
SourceState state_of_failure(const Outcome *outcome);
// A busy server that names a short wait has not failed yet: a command would give up on it.
bool is_worth_waiting_for(const Outcome *outcome, int failures);
// How long to wait after so many failures in a row.
double backoff_seconds(int failures, double retry_after);
// How long to rest after a reading. Time spent waiting in vain was no work for the other side.
double rest_seconds(double took, int failures);

#define CORE_API "/api/v1"
#define APPS_API "/apis/apps/v1"
#define ARGO_API "/apis/argoproj.io/v1alpha1"
