// Tries ever higher limits, each 5% above one that is known to be out of reach, so the first that fits is
// within 5% of the best. For a limit, mending the present layout comes first, as that moves the least.
#include "analysis/sharding/balance.h"

#include <string.h>

constexpr int SEARCH_EFFORT = 400'000;

typedef struct {
    GPtrArray *items; // the movable ones that weigh anything, heaviest first
    int *places;      // of `items`
    double *loads;
    const double *fixed_loads;
    int shards;
    double limit;
    long effort;
} Layout;

static const BalanceItem *item_at(const Layout *layout, guint index)
{
    return layout->items->pdata[index];
}

static void move(Layout *layout, guint index, int shard)
{
    layout->loads[layout->places[index]] -= item_at(layout, index)->weight;
    layout->loads[layout->places[index] = shard] += item_at(layout, index)->weight;
}

// The lightest shard that is heavier than `floor`, or NONE.
static int lightest_above(const Layout *layout, double floor)
{
    int lightest = NONE;
    for (int shard = 0; shard < layout->shards; shard++)
        if (layout->loads[shard] > floor &&
            (lightest == NONE || layout->loads[shard] < layout->loads[lightest]))
            lightest = shard;
    return lightest;
}

// Takes off the smallest cluster that is enough by itself, else the largest that fits anywhere.
static bool relieve(Layout *layout, int shard)
{
    const int target = lightest_above(layout, -1);
    const double excess = layout->loads[shard] - layout->limit, room = layout->limit - layout->loads[target];
    guint chosen = G_MAXUINT;
    for (guint i = 0; i < layout->items->len; i++) {
        const double weight = item_at(layout, i)->weight;
        if (layout->places[i] == shard && weight <= room && (chosen == G_MAXUINT || weight >= excess))
            chosen = i;
    }
    if (chosen != G_MAXUINT)
        move(layout, chosen, target);
    return chosen != G_MAXUINT;
}

static bool mend(Layout *layout)
{
    memcpy(layout->loads, layout->fixed_loads, sizeof(double) * (size_t)layout->shards);
    for (guint i = 0; i < layout->items->len; i++)
        layout->loads[layout->places[i] = item_at(layout, i)->shard] += item_at(layout, i)->weight;
    for (;;) {
        int busiest = 0;
        for (int shard = 1; shard < layout->shards; shard++)
            if (layout->loads[shard] > layout->loads[busiest])
                busiest = shard;
        if (layout->loads[busiest] <= layout->limit)
            return true;
        if (!relieve(layout, busiest))
            return false;
    }
}

static bool search(Layout *layout, guint index);

static bool try_on(Layout *layout, guint index, int shard)
{
    const double before = layout->loads[shard];
    layout->loads[layout->places[index] = shard] += item_at(layout, index)->weight;
    if (layout->loads[shard] <= layout->limit && search(layout, index + 1))
        return true;
    layout->loads[shard] = before;
    return false;
}

// Home first, then the others from the lightest up. Shards with equal loads are the same choice.
static bool search(Layout *layout, guint index)
{
    if (index == layout->items->len)
        return true;
    const int home = item_at(layout, index)->shard;
    if (try_on(layout, index, home))
        return true;
    for (int shard = lightest_above(layout, -1); shard != NONE;
         shard = lightest_above(layout, layout->loads[shard])) {
        layout->effort -= layout->shards;
        if (layout->effort < 0 || layout->loads[shard] + item_at(layout, index)->weight > layout->limit)
            break;
        if (layout->loads[shard] != layout->loads[home] && try_on(layout, index, shard))
            return true;
    }
    return false;
}

static bool rebuild(Layout *layout)
{
    memcpy(layout->loads, layout->fixed_loads, sizeof(double) * (size_t)layout->shards);
    layout->effort = SEARCH_EFFORT;
    return search(layout, 0);
}

static void undo_needless_moves(Layout *layout)
{
    for (guint i = layout->items->len; i-- > 0;)
        if (layout->loads[item_at(layout, i)->shard] + item_at(layout, i)->weight <= layout->limit)
            move(layout, i, item_at(layout, i)->shard);
}

static int compare_heaviest_first(const void *a, const void *b)
{
    return compare_numbers((*(BalanceItem *const *)b)->weight, (*(BalanceItem *const *)a)->weight);
}

bool balance(BalanceItem *items, size_t count, int shards)
{
    g_autoptr(Arena) arena = arena_new(0);
    double *fixed_loads = ARENA_NEW(arena, double, shards), total = 0, bound = 0;
    Layout layout = {.items = arena_list(arena),
                     .places = ARENA_NEW(arena, int, count),
                     .loads = ARENA_NEW(arena, double, shards),
                     .fixed_loads = fixed_loads,
                     .shards = shards};
    for (BalanceItem *item = items; item < items + count; item++) {
        total += item->weight;
        if (item->fixed)
            fixed_loads[item->shard] += item->weight;
        else if (item->weight > 0)
            g_ptr_array_add(layout.items, item);
        bound = fmax(bound, item->fixed ? fixed_loads[item->shard] : item->weight);
    }
    g_ptr_array_sort(layout.items, compare_heaviest_first);
    // With more clusters than shards, two of the heaviest have to share one.
    if (layout.items->len > (guint)shards)
        bound = fmax(bound,
                     item_at(&layout, (guint)shards - 1)->weight + item_at(&layout, (guint)shards)->weight);

    bool proven = true;
    layout.limit = fmax(bound, total / shards) * BALANCE_TOLERANCE;
    while (!mend(&layout) && !rebuild(&layout)) {
        proven &= layout.effort >= 0;
        layout.limit *= BALANCE_TOLERANCE;
    }
    undo_needless_moves(&layout);
    for (guint i = 0; i < layout.items->len; i++)
        ((BalanceItem *)layout.items->pdata[i])->shard = layout.places[i];
    return proven;
}
