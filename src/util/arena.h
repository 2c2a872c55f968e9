// Memory that is handed out piece by piece and freed all at once.
//
// What a function that takes an Arena returns lives in that arena, unless it says otherwise.
#pragma once

#include "util/base.h"

typedef struct Arena Arena;

// `expected` bytes come with the arena in one allocation; it grows past them when it must.
Arena *arena_new(size_t expected);
void arena_free(Arena *arena);
// Frees what was handed out, and keeps the arena.
void arena_reset(Arena *arena);

// Zeroed.
[[gnu::malloc, gnu::returns_nonnull]] void *arena_alloc(Arena *arena, size_t size);
size_t arena_room(size_t size); // what that would take
#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

// NULL stays NULL.
char *arena_strdup(Arena *arena, const char *text);
size_t arena_room_for(const char *text); // what arena_strdup would take
char *arena_strndup(Arena *arena, const char *text, size_t size);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
char *arena_vprintf(Arena *arena, const char *format, va_list arguments) G_GNUC_PRINTF(2, 0);

// Has `object` destroyed with the arena, and returns it.
void *arena_own(Arena *arena, void *object, GDestroyNotify destroy);
GPtrArray *arena_list(Arena *arena);
GPtrArray *arena_list_of(Arena *arena, const void *only);
GArray *arena_array(Arena *arena, size_t element_size);
// Keyed by text, which it does not copy.
GHashTable *arena_map(Arena *arena);
// The list that such a map has for the key; a new one the first time.
GPtrArray *arena_list_at(Arena *arena, GHashTable *map, const char *key);
GString *arena_string(Arena *arena);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)
