// What Redis holds.
#pragma once

#include "model/argo.h"
#include "util/json.h"

typedef struct {
    const char *name;
    const char *start; // what its keys start with
    const char *meaning;
    bool is_private;   // it may hold secrets that we could not mask: listed, never read
    int app, revision; // which field after the start holds each, counting from 1
} Family;

extern const Family FAMILIES[];
extern const size_t FAMILY_COUNT;
#define FAMILY_MANIFESTS (&FAMILIES[0])
#define FAMILY_RESOURCES (&FAMILIES[1])
#define FAMILY_TREE (&FAMILIES[2])
#define FAMILY_CLUSTER (&FAMILIES[3])
#define FAMILY_GIT_REFS (&FAMILIES[4])
#define FAMILY_OTHER (&FAMILIES[FAMILY_COUNT - 1])

// Its record's key is the Redis key, exactly; that may hold a password, so only its name is shown.
typedef struct {
    Record record;
    const Family *family;
    const char *app; // as Argo CD names it in keys
    const char *revision;
    double bytes, expires_at;
} CacheEntry;

static inline bool entry_is_gzipped(const CacheEntry *entry)
{
    return g_str_has_suffix(entry->record.key, ".gz");
}

// Keyed like an entry whose value did not match its hash when it was opened.
typedef struct {
    Record record;
    double expires_at; // the entry's at that time; a write renews it
} CorruptEntry;

// Two readings of one time to live differ by the time that the answers took.
constexpr int EXPIRY_WOBBLE = 2;

typedef struct {
    Record record;
    const char *version, *role;
    double used_memory, rss, max_memory, hits, misses, evicted, uptime, good_replicas;
    double evicted_at;   // when we last saw `evicted` rise
    bool chosen_by_user; // with --redis, so it need not be the one that Argo CD talks to
} RedisInfo;

// The first member of what is read only for a few objects, and read again when `stamp` changes.
typedef struct {
    Record record;
    const char *stamp;
    const char *flaw; // why what is there cannot be used; else NULL
} FollowUp;

// Keyed like its manifest entry.
typedef struct {
    FollowUp follow_up;
    const char *message; // NULL when the entry holds no error
    double first_failure_at;
    int failures;
} CachedError;

// Keyed by server.
typedef struct {
    FollowUp follow_up;
    const char *status, *message;
} ClusterInfo;

// Keyed by server.
typedef struct {
    FollowUp follow_up;
    uint32_t hash; // of its version and its APIs, as in the keys of manifest entries
} ClusterHash;

// Keyed like its app.
typedef struct {
    FollowUp follow_up;
    const ResourceRef *fixed;  // workloads whose manifests set spec.replicas
    const ResourceRef *scaled; // the targets of the app's own HPAs and ScaledObjects
    bool cached;
} ReplicaAudit;

// After this many failures in a row the repo-server replays the error, for this long.
constexpr int FAILURES_BEFORE_PAUSE = 3;
constexpr int PAUSE_SECONDS = HOUR;
