// The kinds of record, and how the reading of each is going.
#pragma once

#include "util/base.h"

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
    KIND_CULPRIT,
    KIND_FINALIZER, // a Culprit
    KIND_GIT_REFS,
    KIND_LOG_TAIL,
    KIND_APPSET,
    KIND_STRAY_APP,
    KIND_HPA,
    KIND_VPA,
    KIND_VPA_PODS,
    KIND_NODE_SCALER,
    KIND_NODE_POOL,
    KIND_PENDING_POD,
    KIND_SCALE_UP_EVENT,
    KIND_WORK_LOG,
    KIND_PAST_EVENT,
    // The rest have no source of their own.
    KIND_DETAIL,      // what was fetched because it is open on the screen
    KIND_CACHE_USAGE, // as of the last whole scan
    KIND_CORRUPT_ENTRY,
    KIND_FAILED_SCRAPE, // a bare Record for each pod whose last scrape failed
    KIND_TREND,         // a controller pod's last hour
    KIND_BATCH,         // the user's requests
    KIND_HAPPENING,     // what has changed while we watched
    KIND_SIGHTING,      // since when the doctor has seen each finding
    KIND_COUNT,
} Kind;

// A bit for each kind. It is an integer, so that tables can name sets.
typedef unsigned _BitInt(KIND_COUNT) KindSet;

#define KIND(name) ((KindSet)1 << KIND_##name)
constexpr KindSet KINDS_APPS = KIND(APP) | KIND(FOREIGN_APP);
constexpr KindSet KINDS_SETTINGS = KIND(POD) | KIND(STATEFULSET) | KIND(DEPLOYMENT) | KIND(CONFIGMAP);
constexpr KindSet KINDS_FLEET = KINDS_APPS | KINDS_SETTINGS | KIND(CLUSTER) | KIND(METRICS);
constexpr KindSet KINDS_CLUES =
    KIND(CULPRIT) | KIND(FINALIZER) | KIND(GIT_REFS) | KIND(LOG_TAIL) | KIND(CLUSTER_INFO);
constexpr KindSet KINDS_VERDICT = KINDS_FLEET | KIND(PROJECT) | KIND(APPSET) | KINDS_CLUES;
constexpr KindSet KINDS_SYNC = KINDS_SETTINGS | KIND(PROJECT) | KIND(CLUSTER);
constexpr KindSet KINDS_SCALERS =
    KIND(HPA) | KIND(VPA) | KIND(VPA_PODS) | KIND(NODE_SCALER) | KIND(NODE_POOL) | KIND(PENDING_POD);
constexpr KindSet KINDS_ALL = KIND(DETAIL) - 1;

static inline KindSet kind_alone(Kind kind)
{
    return (KindSet)1 << kind;
}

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
    const char *error;
    bool partial;   // it is denied as a whole, and what may be read of it is current
    double read_at; // when its records were last known to be right; NAN if they never were
} Source;

const char *kind_name(Kind kind);
// An add-on, which may not be installed.
bool kind_is_optional(Kind kind);
const char *source_state_name(SourceState state);
