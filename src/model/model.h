// Everything that has been read from one cluster, and how each reading went.
#pragma once

#include "model/store.h"

// Each kind is a store of records and a source with a state of its own.
typedef enum {
    KIND_APP,
    KIND_FOREIGN_APP, // a source only: apps in other namespaces go to KIND_APP
    KIND_CLUSTER,
    KIND_PROJECT,
    KIND_POD,
    KIND_STATEFULSET,
    KIND_DEPLOYMENT,
    KIND_SERVICE,
    KIND_CONFIGMAP,
    KIND_SECRET,
    KIND_METRICS,
    KIND_REPO_METRICS,
    KIND_REDIS,
    KIND_CACHE_ENTRY,
    KIND_CACHED_ERROR,
    KIND_CLUSTER_INFO,
    KIND_CLUSTER_HASH,
    KIND_REPLICA_AUDIT,
    KIND_HPA,
    KIND_VPA,
    KIND_VPA_PODS,
    KIND_NODE_SCALER,
    KIND_NODE_POOL,
    KIND_PENDING_POD,
    KIND_SCALE_UP_EVENT,
    KIND_DETAIL,      // what was fetched because it is open on the screen
    KIND_CACHE_USAGE, // as of the last whole scan
    KIND_BATCH,       // the user's requests
    KIND_COUNT,
} Kind;

typedef uint32_t KindSet;
#define KIND(name) ((KindSet)1 << KIND_##name)
#define KINDS_APPS (KIND(APP) | KIND(FOREIGN_APP))
#define KINDS_SETTINGS (KIND(POD) | KIND(STATEFULSET) | KIND(DEPLOYMENT) | KIND(CONFIGMAP))
#define KINDS_FLEET (KINDS_APPS | KINDS_SETTINGS | KIND(CLUSTER) | KIND(METRICS))
#define KINDS_SYNC (KINDS_SETTINGS | KIND(PROJECT) | KIND(CLUSTER))
#define KINDS_ALL (KIND(DETAIL) - 1)

static inline bool kinds_have(KindSet kinds, Kind kind)
{
    return kinds >> kind & 1;
}

typedef enum {
    SOURCE_UNASKED,
    SOURCE_LOADING,
    SOURCE_OK,
    SOURCE_STALE, // it worked, and now fails in whole or in part
    SOURCE_DENIED,
    SOURCE_ABSENT,
    SOURCE_FAILED,
} SourceState;

typedef struct {
    SourceState state;
    char *error;
    double read_at; // when its records were last known to be right; NAN if they never were
} Source;

typedef struct {
    Store *stores[KIND_COUNT];
    Source sources[KIND_COUNT];
    GPtrArray *retired;
    KindSet changed; // since whoever shows the model last cleared it
    char *context;
    char *context_options;    // what makes a printed command reach this cluster, such as " --context x"
    char *namespace;          // of the installation; NULL until it is found
    GPtrArray *installations; // every namespace in which one was seen
    char *read_only;          // why nothing may be written; NULL if it may
    char *only_app;           // apps of other names are not listed; NULL if all are
    bool simulated;           // the demo
    double watching_since;
} Model;

Model *model_new(const char *context, double now);
void model_free(Model *model);

void model_put(Model *model, Kind kind, void *record);
void model_remove(Model *model, Kind kind, const char *key);
void model_sweep(Model *model, Kind kind, uint32_t lowest_mark, uint32_t highest_mark);
// Frees the oldest `count` retired records, once nothing points to them any more.
void model_release(Model *model, guint count);

const void *model_get(const Model *model, Kind kind, const char *key);
// By name, in the installation's namespace.
const void *model_get_named(const Model *model, Kind kind, const char *name);
const GPtrArray *model_list(const Model *model, Kind kind);
// The index in that list of the record with the key, or of the one that would follow it.
guint model_place(const Model *model, Kind kind, const char *key);
// For the kinds that have one record at most.
const void *model_only(const Model *model, Kind kind);

// SOURCE_FAILED becomes SOURCE_STALE when older records are still there.
void model_report(Model *model, Kind kind, SourceState state, const char *error);
// The records are right as of `time`.
void model_confirm(Model *model, Kind kind, double time);

const char *kind_name(Kind kind);
const char *source_state_name(SourceState state);
// Read at least once, however old by now.
bool model_has(const Model *model, Kind kind);
// Current and whole. An add-on that is not installed counts: it is known to have no records.
bool model_knows(const Model *model, Kind kind);
// Has none of the kinds still to give its first answer?
bool model_settled(const Model *model, KindSet kinds);
