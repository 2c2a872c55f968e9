// Redis keys, and the answer to INFO.
#include "decode/cache.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Arena) arena = arena_new(0);
    const char *text = fuzz_text(arena, data, size);
    const CacheEntry *entry = arena_own(arena, decode_cache_key(text), record_free);
    g_assert_cmpstr(entry->record.key, ==, text);
    assert_harmless(entry->record.name);
    assert_harmless(entry->app);
    assert_harmless(entry->revision);
    assert_harmless(cache_entry_namespace(arena, entry));
    const RedisInfo *info = arena_own(arena, decode_redis_info(text, NULL, 0), record_free);
    assert_harmless(info->version);
    return 0;
}
