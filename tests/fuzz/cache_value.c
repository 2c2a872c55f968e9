// Redis values, plain and gzipped, and the records that are read from them.
#include "decode/cache.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Detail *detail = RECORD_NEW(Detail, 0, NULL, "value");
    Arena *arena = detail->record.arena;
    decode_cache_value(detail, (const char *)data, size, INFINITY);
    g_assert(!detail->json != !detail->error);

    CachedError error = {.follow_up.record.arena = arena};
    decode_cached_error(&error, detail->json);
    assert_harmless(error.message);
    ClusterInfo info = {.follow_up.record.arena = arena};
    decode_cluster_info(&info, detail->json);
    assert_harmless(info.message);
    decode_replica_audit(&(ReplicaAudit){.follow_up.record.arena = arena}, detail->json);
    JSON_EACH (manifest, detail->json, "manifestResponse.manifests")
        decode_embedded(arena, manifest, "");
    record_free(detail);
    return 0;
}
