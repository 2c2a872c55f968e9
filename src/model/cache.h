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
#define FAMILY_OTHER (&FAMILIES[FAMILY_COUNT - 1])

// Its record's key is the Redis key, exactly; that may hold a password, so only `title` is shown.
typedef struct {
    Record record;
    const Family *family;
    const char *title;
    const char *app; // as Argo CD names it in keys
    const char *revision;
    double bytes, expires_at;
    bool gzipped;
    bool holds_error; // it has a CachedError with a message
    bool corrupt;     // as found when it was last opened
} CacheEntry;

typedef struct {
    Record record;
    const char *version, *role;
    double used_memory, rss, max_memory, hits, misses, evicted, uptime, good_replicas;
    double evicted_at; // when we last saw `evicted` rise
    double read_at;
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

typedef enum { DETAIL_APP, DETAIL_RESOURCES, DETAIL_TREE, DETAIL_ENTRY } DetailType;

// A whole object or Redis value. Its text is unfiltered: it may hold secrets and control characters.
typedef struct {
    Record record;
    const cJSON *json; // NULL if it could not be had
    const char *error;
    bool missing;
    bool corrupt; // it does not match its own cacheEntryHash
} Detail;

static inline const char *detail_key(Arena *arena, DetailType type, const char *subject)
{
    return arena_printf(arena, "%u:%s", type, subject);
}

// After this many failures in a row the repo-server replays the error, for this long.
enum { FAILURES_BEFORE_PAUSE = 3, PAUSE_SECONDS = HOUR };
