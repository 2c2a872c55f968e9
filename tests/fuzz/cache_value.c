// Redis values, plain and gzipped, and the records that are read from them.
#include "decode/cache.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Document *document = RECORD_NEW(Document, 0, NULL, "value");
    Arena *arena = document->record.arena;
    decode_cache_value(document, (const char *)data, size, INFINITY);
    g_assert(!document->json != !document->error);

    CachedError error = {.probe.record.arena = arena};
    decode_cached_error(&error, document->json);
    assert_harmless(error.message);
    ClusterInfo info = {.probe.record.arena = arena};
    decode_cluster_info(&info, document->json);
    assert_harmless(info.message);
    decode_replica_audit(&(ReplicaAudit){.probe.record.arena = arena}, document->json);
    JSON_EACH (manifest, document->json, "manifestResponse.manifests")
        decode_embedded(arena, manifest, "");
    record_free(document);
    return 0;
}
