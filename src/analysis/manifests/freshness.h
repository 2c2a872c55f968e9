// How a cached manifest entry stands to its app.
#pragma once

#include "model/cache.h"
#include "model/snapshot.h"

typedef enum {
    FRESHNESS_CACHED_ERROR,
    FRESHNESS_NEWER, // than what is synced
    FRESHNESS_CURRENT,
    FRESHNESS_AMBIGUOUS,  // its revision has several entries, and we cannot tell which is in use
    FRESHNESS_SUPERSEDED, // another of its revision is in use: of other values, parameters or cluster APIs
    FRESHNESS_OLD,
    FRESHNESS_NO_APP,
    FRESHNESS_UNKNOWN,
    FRESHNESS_NOT_MANIFESTS,
} Freshness;

const App *entry_app(const Snapshot *snapshot, const CacheEntry *entry);
bool entry_holds_error(const Snapshot *snapshot, const CacheEntry *entry);
// As found when it was last opened.
bool entry_is_corrupt(const Snapshot *snapshot, const CacheEntry *entry);
Freshness entry_freshness(const Snapshot *snapshot, const CacheEntry *entry);
// Is `revision` one of those in the comma-separated list?
bool revisions_include(const char *revisions, const char *revision);
