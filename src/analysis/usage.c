#include "analysis/usage.h"

static int compare_largest_first(const void *a, const void *b)
{
    return compare_numbers((*(Usage *const *)b)->bytes, (*(Usage *const *)a)->bytes);
}

static const GPtrArray *sum_up(Arena *arena, const Model *model, bool by_app)
{
    GPtrArray *sums = arena_list(arena);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    const char *last_name = NULL;
    Usage *usage = NULL;
    EACH (const CacheEntry, entry, model_list(model, KIND_CACHE_ENTRY)) {
        const char *name = by_app ? entry->app : entry->family->name;
        if (!name)
            continue;
        // Keys are in order, so a family's come together.
        if (name != last_name && !(usage = g_hash_table_lookup(by_name, name))) {
            usage = ARENA_NEW(arena, Usage, 1);
            *usage = (Usage){name, entry->family->meaning};
            g_hash_table_insert(by_name, (char *)name, usage);
            g_ptr_array_add(sums, usage);
        }
        last_name = name;
        usage->keys++;
        usage->bytes += entry->bytes > 0 ? entry->bytes : 0;
        usage->largest = fmax(usage->largest, entry->bytes);
    }
    g_ptr_array_sort(sums, compare_largest_first);
    return sums;
}

const GPtrArray *usage_by_family(Arena *arena, const Model *model)
{
    return sum_up(arena, model, false);
}

const GPtrArray *usage_by_app(Arena *arena, const Model *model)
{
    return sum_up(arena, model, true);
}
