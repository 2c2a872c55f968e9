// How a value has changed lately.
#pragma once

#include "util/arena.h"

enum { HISTORY_LIMIT = 128 };

typedef struct {
    double time, value;
} Sample;

// Oldest first. A sample holds until the next, so a steady value takes one.
typedef struct {
    const Sample *samples;
    int count;
} History;

History history_extended(Arena *arena, History old, double time, double value);
// The highest value between two times; NAN before the history starts.
double history_peak(History history, double from, double to);
