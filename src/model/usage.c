// Sums the entries by family and by app.
#include "model/usage.h"

CacheUsage *cache_usage_new(void)
{
    CacheUsage *usage = RECORD_NEW(CacheUsage, KIB, NULL, "usage");
    usage->families = arena_list(usage->record.arena);
    usage->apps = arena_list(usage->record.arena);
    usage->by_app = arena_map(usage->record.arena);
    return usage;
}

static Usage *add_sum(Arena *arena, GPtrArray *sums, const char *name, const Family *family)
{
    Usage *sum = ARENA_NEW(arena, Usage, 1);
    *sum = (Usage){.name = arena_strdup(arena, name), .family = family};
    g_ptr_array_add(sums, sum);
    return sum;
}

static void count(Usage *sum, const CacheEntry *entry)
{
    sum->keys++;
    sum->bytes = add_known(sum->bytes, entry->bytes);
    sum->largest = fmax(sum->largest, entry->bytes);
    sum->has_tree |= entry->family == FAMILY_TREE;
}

void cache_usage_add(CacheUsage *usage, const CacheEntry *entry)
{
    Arena *arena = usage->record.arena;
    Usage *sum = NULL;
    EACH (Usage, family, usage->families)
        sum = family->family == entry->family ? family : sum;
    count(sum ? sum : add_sum(arena, usage->families, entry->family->name, entry->family), entry);
    if (!entry->app)
        return;
    if (!(sum = g_hash_table_lookup(usage->by_app, entry->app))) {
        sum = add_sum(arena, usage->apps, entry->app, NULL);
        g_hash_table_insert(usage->by_app, (char *)sum->name, sum);
    }
    count(sum, entry);
    *(entry_is_gzipped(entry) ? &usage->gzipped_keys : &usage->plain_keys) = true;
}

static int compare_largest_first(const void *left, const void *right)
{
    const Usage *a = *(Usage *const *)left, *b = *(Usage *const *)right;
    return compare_numbers(b->bytes, a->bytes);
}

void cache_usage_finish(CacheUsage *usage)
{
    g_ptr_array_sort(usage->families, compare_largest_first);
    g_ptr_array_sort(usage->apps, compare_largest_first);
}
