// A line diff.
#pragma once

#include "util/arena.h"

typedef enum { DIFF_SAME = ' ', DIFF_REMOVED = '-', DIFF_ADDED = '+' } DiffSign;

typedef struct {
    DiffSign sign;
    const char *text;
} DiffLine;

// Every line of both texts, as DiffLine. The diff is the shortest, up to a thousand differing lines.
const GArray *diff_lines(Arena *arena, const char *before, const char *after);
