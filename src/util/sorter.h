// A stable sort that can stop at any step.
#pragma once

#include "util/arena.h"

typedef struct Sorter Sorter;

// Two keys are compared by their texts if both have one, and else by their numbers.
typedef struct {
    const char *text;
    double number;
    void *item;
} SortKey;

// It takes up to `room` keys, and lives in the arena.
Sorter *sorter_new(Arena *arena, size_t room, bool reversed);
void sorter_add(Sorter *sorter, SortKey key);
// The items in order, or NULL if it needs more time. No key may be added after the first call.
GPtrArray *sorter_work(Sorter *sorter, Deadline deadline);
