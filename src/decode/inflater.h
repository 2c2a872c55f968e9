// The text of a Redis value, whether it is gzipped or not, a step at a time.
#pragma once

#include "util/arena.h"

typedef struct Inflater Inflater;

// The bytes must outlive it.
Inflater *inflater_new(Arena *arena, const char *bytes, size_t size);
// Appends up to `most` bytes. False when there are no more, or on an error.
bool inflater_read(Inflater *inflater, GString *out, size_t most);
// The value is damaged or too large; else NULL.
const char *inflater_error(const Inflater *inflater);
