// Redis values, plain and gzipped, and the records that are read from them.
#include "decode/details.h"
#include "decode/pieces.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Arena) arena = arena_new(0);
    const RedisValue value = decode_cache_value(arena, (const char *)data, size, INFINITY);
    g_assert(!value.json != !value.error);

    Pieces *pieces = pieces_new(arena, (const char *)data, size, size / 4, INFINITY);
    for (g_autoptr(Arena) scratch = arena_new(0); !pieces_are_over(pieces); arena_reset(scratch))
        pieces_next(pieces, scratch);

    CachedError error = {.follow_up.record.arena = arena};
    decode_cached_error(&error, value.json);
    assert_harmless(error.message);
    ClusterInfo info = {.follow_up.record.arena = arena};
    decode_cluster_info(&info, value.json);
    assert_harmless(info.message);
    decode_replica_audit(&(ReplicaAudit){.follow_up.record.arena = arena}, value.json);
    assert_harmless(decode_entry_value(arena, FAMILY_MANIFESTS, value)->whole_error);
    decode_resource_versions(arena, value.json);
    decode_tree(arena, arena_list_of(arena, value.json));
    assert_harmless(decode_app_detail(arena, value.json)->comparison_failure);
    return 0;
}
