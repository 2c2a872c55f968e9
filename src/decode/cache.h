// Argo CD's Redis keys and values.
#pragma once

#include "model/cache.h"

constexpr int CACHE_VALUE_LIMIT = 64 * MIB;
constexpr int CACHE_KEY_LIMIT = 4 * KIB;

// Any key gives an entry; one that is not understood is of the family "other".
CacheEntry *decode_cache_key(const char *key);
const Family *cache_key_family(const char *key);
// The destination namespace in the key of a manifest entry, or NULL.
const char *cache_entry_namespace(Arena *arena, const CacheEntry *entry);
// The hash in the key of a manifest entry, of its source and its cluster together.
uint32_t cache_entry_hash(const CacheEntry *entry);
// The server in the key of a cluster's entry.
const char *cache_entry_server(Arena *arena, const CacheEntry *entry);
// Are these manifest entries of one app and one revision? Such keys stand side by side.
bool cache_entries_are_rivals(const CacheEntry *a, const CacheEntry *b);
// The key under which Argo CD keeps `name` of a family, such as an app's resource tree.
const char *cache_key(Arena *arena, const char *prefix, const Family *family, const char *name, bool gzipped);

// It has either JSON or an error.
typedef struct {
    const cJSON *json;
    const char *error;
    bool missing;
    bool corrupt; // it does not match its own cacheEntryHash
} RedisValue;

// Inflates and parses a value into the arena. `spare` is how much memory there is.
RedisValue decode_cache_value(Arena *arena, const char *bytes, size_t size, double spare);
// Its two last steps, for text that is inflated already. The hash is not checked.
bool value_text_fits(const GString *text, double spare);
RedisValue decode_value_text(Arena *arena, const GString *text, double spare);
// The answer to INFO.
RedisInfo *decode_redis_info(const char *text, const RedisInfo *previous, double now);

// These fill a CachedError, a ClusterInfo, a ClusterHash and a ReplicaAudit from a parsed value, which may be
// NULL. The first and the last also take it piece by piece.
void decode_cached_error(void *record, const cJSON *value);
void decode_cluster_info(void *record, const cJSON *value);
void decode_cluster_hash(void *record, const cJSON *value);
void decode_replica_audit(void *record, const cJSON *resources);
// An object that a value holds as JSON text; NULL if there is none.
cJSON *decode_embedded(Arena *arena, const char *text);
