// A line diff.
#pragma once

#include "util/arena.h"

typedef enum { DIFF_SAME = ' ', DIFF_REMOVED = '-', DIFF_ADDED = '+' } DiffSign;

typedef struct {
    DiffSign sign;
    const char *text;
} DiffLine;

typedef struct {
    const GArray *lines; // every line of both texts, as DiffLine
    bool coarse;         // over a thousand lines differ, so it is not the shortest diff
} Diff;

Diff diff_lines(Arena *arena, const char *before, const char *after);
