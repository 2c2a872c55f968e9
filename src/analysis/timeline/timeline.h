// The timeline: what was seen to happen, and before that what the cluster still tells of.
#pragma once

#include "analysis/timeline/chronicle.h"

// Whose entries are wanted. With none of these, all are.
typedef struct {
    const char *app, *server;
    int shard;
} Concern;

constexpr Concern EVERYTHING = {.shard = NONE};

typedef struct Timeline Timeline;

// Of what began or lasted within that time.
Timeline *timeline_begin(Arena *arena, const Fleet *fleet, double from, double to, Concern concern);
// Its Happenings, the oldest first; NULL while there is more to do.
const GPtrArray *timeline_work(Timeline *timeline, Deadline deadline);
// From when on changes were really seen; NAN if they never were.
double timeline_watched_since(const Snapshot *snapshot);
// Up to when entries were dropped to keep it in bounds; NAN if none were.
double timeline_dropped_until(const Snapshot *snapshot);
