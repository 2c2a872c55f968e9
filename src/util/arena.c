// Hands out memory from growing blocks, and keeps a list of what to destroy with them.
#include "util/arena.h"

#include <stdio.h>
#include <string.h>

constexpr int ALIGNMENT = 8;
constexpr int SMALLEST_BLOCK = 128;
constexpr int LARGEST_BLOCK = 256 * KIB;

typedef struct Owned {
    struct Owned *older;
    void *object;
    GDestroyNotify destroy;
} Owned;

struct Arena {
    char *next, *end;
    Owned *owned; // further blocks are among these
    uint32_t first_size, block_size;
    char first[];
};

Arena *arena_new(size_t expected)
{
    Arena *arena = g_malloc(sizeof *arena + expected);
    *arena = (Arena){.first_size = (uint32_t)expected};
    arena_reset(arena);
    return arena;
}

void arena_reset(Arena *arena)
{
    for (Owned *owned = arena->owned, *older; owned; owned = older) {
        older = owned->older;
        owned->destroy(owned->object);
    }
    arena->owned = NULL;
    arena->next = arena->first;
    arena->end = arena->first + arena->first_size;
    arena->block_size = SMALLEST_BLOCK;
}

void arena_free(Arena *arena)
{
    if (arena)
        arena_reset(arena);
    g_free(arena);
}

size_t arena_room(size_t size)
{
    return (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

size_t arena_room_for(const char *text)
{
    return text ? arena_room(strlen(text) + 1) : 0;
}

static char *take(Arena *arena, size_t size)
{
    size = arena_room(size);
    if (size > (size_t)(arena->end - arena->next)) {
        const size_t room = MAX(size, arena->block_size);
        Owned *block = g_malloc(sizeof *block + room);
        *block = (Owned){.older = arena->owned, .object = block, .destroy = g_free};
        arena->owned = block;
        arena->next = (char *)(block + 1);
        arena->end = arena->next + room;
        arena->block_size = MIN(arena->block_size * 2, LARGEST_BLOCK);
    }
    arena->next += size;
    return arena->next - size;
}

void *arena_alloc(Arena *arena, size_t size)
{
    return memset(take(arena, size), 0, size);
}

char *arena_strndup(Arena *arena, const char *text, size_t size)
{
    char *copy = memcpy(take(arena, size + 1), text, size);
    copy[size] = '\0';
    return copy;
}

char *arena_strdup(Arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments)
{
    char small[256];
    va_list again;
    va_copy(again, arguments);
    const size_t size = (size_t)g_vsnprintf(small, sizeof small, format, arguments);
    char *text = size < sizeof small ? arena_strndup(arena, small, size)
                                     : arena_own(arena, g_strdup_vprintf(format, again), g_free);
    va_end(again);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_own(Arena *arena, void *object, GDestroyNotify destroy)
{
    Owned *owned = ARENA_NEW(arena, Owned, 1);
    *owned = (Owned){.older = arena->owned, .object = object, .destroy = destroy};
    arena->owned = owned;
    return object;
}

GPtrArray *arena_list(Arena *arena)
{
    return arena_own(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GPtrArray *arena_list_of(Arena *arena, const void *only)
{
    GPtrArray *list = arena_list(arena);
    g_ptr_array_add(list, (void *)only);
    return list;
}

GArray *arena_array(Arena *arena, size_t element_size)
{
    return arena_own(arena, g_array_new(FALSE, FALSE, (guint)element_size), (GDestroyNotify)g_array_unref);
}

GHashTable *arena_map(Arena *arena)
{
    return arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal), (GDestroyNotify)g_hash_table_unref);
}

GPtrArray *arena_list_at(Arena *arena, GHashTable *map, const char *key)
{
    GPtrArray *list = g_hash_table_lookup(map, key);
    if (!list) {
        list = arena_list(arena);
        g_hash_table_insert(map, (char *)key, list);
    }
    return list;
}

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

GString *arena_string(Arena *arena)
{
    return arena_own(arena, g_string_new(NULL), free_string);
}
