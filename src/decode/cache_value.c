// Inflates a value and checks its hash; reads INFO and the values of follow-ups.
#include "decode/cache.h"
#include "decode/common.h"
#include "decode/inflater.h"
#include "decode/source_hash.h"
#include "util/fnv.h"

constexpr int INFLATE_STEP = 256 * KIB;
// Parsed, unfolded and laid out as text, a value takes about this many times its size.
constexpr int MEMORY_PER_BYTE = 8;

// The hash covers the value's own bytes, with the hash left empty and without the final newline.
static bool hash_matches(const char *hash, const char *text, size_t size)
{
    const char *field = memmem(text, size, hash, strlen(hash));
    if (!field)
        return false;
    const char *rest = field + strlen(hash), *end = text + size - (text[size - 1] == '\n');
    const uint64_t sum =
        fnv64(fnv64(FNV64_START, text, (size_t)(field - text)), rest, (size_t)MAX(end - rest, 0));
    const uint64_t big_endian = GUINT64_TO_BE(sum);
    g_autofree char *expected = g_base64_encode((const guchar *)&big_endian, sizeof big_endian);
    return text_is(g_strdelimit(g_strdelimit(expected, "+", '-'), "/", '_'), hash);
}

bool value_text_fits(const GString *text, double spare)
{
    return (double)text->len <= fmax(0, spare / MEMORY_PER_BYTE);
}

RedisValue decode_value_text(Arena *arena, const GString *text, double spare)
{
    if (!value_text_fits(text, spare))
        return (RedisValue){.error = "the value is too large for the memory that is left in this container"};
    if (json_has_too_many_values(text->str, text->len))
        return (RedisValue){.error = "the value has more than a million JSON values"};
    const cJSON *json = json_parse(arena, text->str, text->len);
    return (RedisValue){.json = json, .error = json ? NULL : "the value is damaged: it is not JSON"};
}

RedisValue decode_cache_value(Arena *arena, const char *bytes, size_t size, double spare)
{
    g_autoptr(Arena) scratch = arena_new(0);
    Inflater *inflater = inflater_new(scratch, bytes, size);
    GString *text = arena_string(scratch);
    for (bool more = true; more && value_text_fits(text, spare);)
        more = inflater_read(inflater, text, INFLATE_STEP);
    if (inflater_error(inflater))
        return (RedisValue){.error = inflater_error(inflater)};
    RedisValue value = decode_value_text(arena, text, spare);
    const char *hash = json_text(value.json, "cacheEntryHash");
    value.corrupt = hash && !hash_matches(hash, text->str, text->len);
    return value;
}

cJSON *decode_embedded(Arena *arena, const char *text)
{
    const size_t size = text ? strlen(text) : 0;
    if (!size || json_has_too_many_values(text, size))
        return NULL;
    cJSON *object = json_parse_exact(arena, text, size);
    return cJSON_IsObject(object) ? object : NULL;
}

static const char *info_field(const char *text, const char *name)
{
    g_autofree char *start = g_strconcat("\n", name, ":", NULL);
    const char *found = strstr(text, start);
    return found ? found + strlen(start) : NULL;
}

static double info_number(const char *text, const char *name)
{
    const char *value = info_field(text, name);
    return value ? g_ascii_strtod(value, NULL) : NAN;
}

static const char *info_text(Arena *arena, const char *text, const char *name)
{
    const char *value = info_field(text, name);
    return value ? text_keep_sized(arena, value, strcspn(value, "\r\n")) : NULL;
}

RedisInfo *decode_redis_info(const char *text, const RedisInfo *previous, double now)
{
    RedisInfo *info = RECORD_NEW(RedisInfo, 64, NULL, "redis");
    info->version = info_text(info->record.arena, text, "redis_version");
    info->role = info_text(info->record.arena, text, "role");
    info->used_memory = info_number(text, "used_memory");
    info->rss = info_number(text, "used_memory_rss");
    info->max_memory = info_number(text, "maxmemory");
    info->hits = info_number(text, "keyspace_hits");
    info->misses = info_number(text, "keyspace_misses");
    info->evicted = info_number(text, "evicted_keys");
    info->uptime = info_number(text, "uptime_in_seconds");
    info->good_replicas = info_number(text, "min_slaves_good_slaves");
    info->evicted_at = !previous ? NAN : info->evicted > previous->evicted ? now : previous->evicted_at;
    return info;
}

void decode_cached_error(void *record, const cJSON *value)
{
    CachedError *error = record;
    // No array stands between the fields of an error, so one piece has them all.
    if (error->message)
        return;
    error->first_failure_at = json_number(value, "firstFailureTimestamp");
    error->failures = json_int(value, "numberOfConsecutiveFailures", 0);
    if (error->first_failure_at > 0)
        error->message = text_or(
            error_keep(error->follow_up.record.arena, json_text(value, "mostRecentError")), "no message");
}

void decode_cluster_info(void *record, const cJSON *value)
{
    ClusterInfo *info = record;
    info->status = json_keep(info->follow_up.record.arena, value, "connectionState.status");
    info->message = json_keep(info->follow_up.record.arena, value, "connectionState.message");
}

void decode_cluster_hash(void *record, const cJSON *value)
{
    ((ClusterHash *)record)->hash = cluster_hash(value);
}

void decode_replica_audit(void *record, const cJSON *resources)
{
    ReplicaAudit *audit = record;
    Arena *arena = audit->follow_up.record.arena;
    audit->cached = resources;
    JSON_EACH (resource, resources, "") {
        const char *text = json_text(resource, "targetState");
        if (!text_has(text, "\"replicas\"") && !text_has(text, "\"scaleTargetRef\""))
            continue;
        g_autoptr(Arena) scratch = arena_new(0);
        const cJSON *manifest = decode_embedded(scratch, text);
        const cJSON *target = json_at(manifest, "spec.scaleTargetRef");
        const ResourceRef self = decode_resource(arena, resource);
        if (target)
            decode_prepend(arena, &audit->scaled, decode_target(arena, target, self.namespace));
        else if (json_has(manifest, "spec.replicas"))
            decode_prepend(arena, &audit->fixed, self);
    }
}
