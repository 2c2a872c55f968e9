// How a value has changed over the last hour.
#pragma once

#include "util/arena.h"

constexpr int HISTORY_LIMIT = 128;
constexpr int HISTORY_SECONDS = HOUR;

// Half the size of two doubles, since there may be thousands of histories.
typedef struct {
    uint32_t time;
    float value; // NAN from when it was not known
} Sample;

// Oldest first. A sample holds until the next, so a steady value takes one. When there are too many,
// neighbours give way to the higher of the two, the older ones sooner: a peak is never lost.
typedef struct {
    const Sample *samples;
    int count;
} History;

History history_extended(Arena *arena, History old, double time, double value);
// The highest value between two times; NAN before the history starts.
double history_peak(History history, double from, double to);
// The same for each of `count` equal stretches between two times. From `until` on, nothing is known.
void history_peaks(History history, double from, double to, double until, double *peaks, int count);
