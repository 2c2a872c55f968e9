// Texts lie side by side in one buffer, so that an address tells whether it is the pool's.
#include "util/pool.h"

#include <string.h>

constexpr int POOL_SIZE = 128 * KIB;
constexpr int MOST_TEXTS = 3000;
constexpr int LONGEST_TEXT = 200;

static struct {
    char bytes[POOL_SIZE];
    size_t used;
    GHashTable *texts;
} pool;

const char *pool_share(const char *text)
{
    const size_t size = text ? strlen(text) + 1 : 0;
    if (!size || size > LONGEST_TEXT)
        return text;
    if (!pool.texts)
        pool.texts = g_hash_table_new(g_str_hash, g_str_equal);
    char *copy = g_hash_table_lookup(pool.texts, text);
    if (!copy && size <= POOL_SIZE - pool.used && g_hash_table_size(pool.texts) < MOST_TEXTS) {
        copy = memcpy(pool.bytes + pool.used, text, size);
        pool.used += size;
        g_hash_table_add(pool.texts, copy);
    }
    return copy ? copy : text;
}

static bool is_shared(const char *text)
{
    return (uintptr_t)text - (uintptr_t)pool.bytes < POOL_SIZE;
}

size_t pool_room_for(const char *text)
{
    return is_shared(text) ? 0 : arena_room_for(text);
}

const char *pool_keep(Arena *arena, const char *text)
{
    return is_shared(text) ? text : arena_strdup(arena, text);
}
