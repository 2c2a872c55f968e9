// One copy of each of the short texts that many records repeat, such as servers and repositories.
//
// The pool is small and lasts as long as the process. Once it is full, new texts are not shared.
#pragma once

#include "util/arena.h"

// The pool's copy, or else the text itself. NULL stays NULL.
const char *pool_share(const char *text);
// As arena_room_for and arena_strdup, but the pool's copies take no room.
size_t pool_room_for(const char *text);
const char *pool_keep(Arena *arena, const char *text);
