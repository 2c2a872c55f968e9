// A merge sort from the bottom up, whose place is kept between calls.
#include "util/sorter.h"

#include <string.h>

struct Sorter {
    bool reversed;
    SortKey *keys, *spare;
    size_t count;
    // Runs of `width` are sorted, and two are being merged into `spare`.
    size_t width, start, left, right;
    GPtrArray *sorted; // the items, as far as they have been taken from `keys`
};

Sorter *sorter_new(Arena *arena, size_t room, bool reversed)
{
    Sorter *sorter = ARENA_NEW(arena, Sorter, 1);
    *sorter = (Sorter){.reversed = reversed,
                       .keys = arena_own(arena, g_new(SortKey, room), g_free),
                       .spare = arena_own(arena, g_new(SortKey, room), g_free),
                       .width = 1,
                       .right = 1,
                       .sorted = arena_list(arena)};
    return sorter;
}

void sorter_add(Sorter *sorter, SortKey key)
{
    sorter->keys[sorter->count++] = key;
}

static bool in_order(const Sorter *sorter, const SortKey *a, const SortKey *b)
{
    const int order = a->text && b->text ? strcmp(a->text, b->text) : compare_numbers(a->number, b->number);
    return sorter->reversed ? order >= 0 : order <= 0;
}

// Moves one key, or two whole runs that are in order already, as most are in most columns.
static void merge_step(Sorter *sorter)
{
    const size_t middle = MIN(sorter->start + sorter->width, sorter->count),
                 end = MIN(middle + sorter->width, sorter->count);
    const SortKey *keys = sorter->keys;
    sorter->right = MIN(sorter->right, end);
    SortKey *out = &sorter->spare[sorter->left + sorter->right - middle];
    if (sorter->left == middle || sorter->right == end ||
        (sorter->right == middle && sorter->left == sorter->start &&
         in_order(sorter, &keys[middle - 1], &keys[middle]))) {
        memcpy(out, &keys[sorter->left], (middle - sorter->left) * sizeof *keys);
        memcpy(out + (middle - sorter->left), &keys[sorter->right], (end - sorter->right) * sizeof *keys);
        sorter->left = sorter->start = end;
        sorter->right = end + sorter->width;
    } else {
        *out = keys[in_order(sorter, &keys[sorter->left], &keys[sorter->right]) ? sorter->left++
                                                                                : sorter->right++];
    }
}

static bool sort_keys(Sorter *sorter, Deadline deadline)
{
    for (guint steps = 1; sorter->width < sorter->count; steps++) {
        merge_step(sorter);
        if (sorter->start == sorter->count) {
            SortKey *merged = sorter->spare;
            sorter->spare = sorter->keys;
            sorter->keys = merged;
            sorter->right = sorter->width *= 2;
            sorter->left = sorter->start = 0;
        }
        if (deadline_passed_at(steps, deadline))
            return false;
    }
    return true;
}

static bool take_sorted(Sorter *sorter, Deadline deadline)
{
    while (sorter->sorted->len < sorter->count) {
        g_ptr_array_add(sorter->sorted, sorter->keys[sorter->sorted->len].item);
        if (deadline_passed_at(sorter->sorted->len, deadline))
            return false;
    }
    return true;
}

GPtrArray *sorter_work(Sorter *sorter, Deadline deadline)
{
    return sort_keys(sorter, deadline) && take_sorted(sorter, deadline) ? sorter->sorted : NULL;
}
