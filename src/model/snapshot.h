// Everything that was known of one installation at one moment. It never changes.
//
// Snapshots share the records and the lists that did not change between them. Whoever holds one keeps its
// records alive, and also those that have been replaced since, so a reader moves on to a newer one or lets
// go.
#pragma once

#include "model/record.h"
#include "model/source.h"

typedef struct {
    const char *context;
    const char *context_options;    // what makes a printed command reach this cluster, such as " --context x"
    const char *namespace;          // of the installation; NULL until it is found
    const GPtrArray *installations; // every namespace in which one was seen
    const char *read_only;          // why nothing may be written; NULL if it may
    const char *only_app;           // apps of other names are not listed; NULL if all are
    bool simulated;                 // the demo
    bool replayed;                  // it comes from a recording
    double watching_since;

    double taken_at;
    uint64_t serial;                      // of the last change that it has
    const GPtrArray *records[KIND_COUNT]; // by key
    Source sources[KIND_COUNT];
} Snapshot;

const Snapshot *snapshot_ref(const Snapshot *snapshot);
void snapshot_unref(const Snapshot *snapshot);

const void *snapshot_get(const Snapshot *snapshot, Kind kind, const char *key);
// By name, in the installation's namespace.
const void *snapshot_get_named(const Snapshot *snapshot, Kind kind, const char *name);
// For the kinds that have one record at most.
const void *snapshot_only(const Snapshot *snapshot, Kind kind);

static inline const GPtrArray *snapshot_list(const Snapshot *snapshot, Kind kind)
{
    return snapshot->records[kind];
}

// Read at least once, however old by now.
bool snapshot_has(const Snapshot *snapshot, Kind kind);
bool snapshot_has_any(const Snapshot *snapshot, KindSet kinds);
// Current and whole. An add-on that is not installed counts: it is known to have no records.
bool snapshot_knows(const Snapshot *snapshot, Kind kind);
// Has none of the kinds still to give its first answer?
bool snapshot_settled(const Snapshot *snapshot, KindSet kinds);
// Was it taken so long after the last look that the time between was not seen?
bool follows_silence(const Snapshot *snapshot, double last_look);
