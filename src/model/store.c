#include "model/store.h"

#include "util/text.h"

#include <stdlib.h>

struct Store {
    GHashTable *by_key;
    GPtrArray *records; // a sorted head, then newcomers; a removal leaves a hole
    guint sorted;
    bool has_holes;
    GPtrArray *retired;
};

void *record_new(size_t size, size_t extra, const char *namespace, const char *name)
{
    Arena *arena = arena_new(size + extra);
    Record *record = arena_alloc(arena, size);
    record->arena = arena;
    if (text_is_empty(namespace)) {
        record->key = record->name = arena_strdup(arena, name);
        return record;
    }
    char *key = arena_alloc(arena, strlen(namespace) + strlen(name) + sizeof "/");
    char *key_name = stpcpy(stpcpy(key, namespace), "/");
    stpcpy(key_name, name);
    record->key = key;
    record->name = key_name;
    record->namespace = arena_strdup(arena, namespace);
    return record;
}

void record_free(void *record)
{
    if (record)
        arena_free(((Record *)record)->arena);
}

Store *store_new(GPtrArray *retired)
{
    Store *store = g_new(Store, 1);
    *store = (Store){g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new(), .retired = retired};
    return store;
}

void store_free(Store *store)
{
    EACH (Record, record, store->records)
        record_free(record);
    g_ptr_array_unref(store->records);
    g_hash_table_unref(store->by_key);
    g_free(store);
}

void *store_get(const Store *store, const char *key)
{
    return key ? g_hash_table_lookup(store->by_key, key) : NULL;
}

void store_put(Store *store, void *record)
{
    Record *fresh = record, *old = store_get(store, fresh->key);
    g_hash_table_replace(store->by_key, (char *)fresh->key, fresh);
    fresh->slot = old ? old->slot : store->records->len;
    if (old) {
        store->records->pdata[old->slot] = fresh;
        g_ptr_array_add(store->retired, old);
    } else {
        g_ptr_array_add(store->records, fresh);
    }
}

void store_remove(Store *store, const char *key)
{
    Record *old = store_get(store, key);
    if (!old)
        return;
    g_hash_table_remove(store->by_key, key);
    store->records->pdata[old->slot] = NULL;
    store->has_holes = true;
    g_ptr_array_add(store->retired, old);
}

void store_sweep(Store *store, uint32_t lowest_mark, uint32_t highest_mark)
{
    EACH (const Record, record, store->records)
        if (record && record->mark >= lowest_mark && record->mark <= highest_mark)
            store_remove(store, record->key);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp((*(Record *const *)a)->key, (*(Record *const *)b)->key);
}

static void close_holes(Store *store)
{
    guint kept = 0, sorted = 0;
    EACH (Record, record, store->records) {
        if (!record)
            continue;
        sorted += record->slot < store->sorted;
        record->slot = kept;
        store->records->pdata[kept++] = record;
    }
    g_ptr_array_set_size(store->records, (int)kept);
    store->sorted = sorted;
    store->has_holes = false;
}

// Merges from the back, so that a list which arrives in order costs only what is new.
static void merge_newcomers(Store *store)
{
    void **records = store->records->pdata;
    guint old = store->sorted, added = store->records->len - old;
    void **newcomers = g_memdup2(records + old, added * sizeof *records);
    qsort(newcomers, added, sizeof *newcomers, compare_keys);
    while (added) {
        const guint slot = old + added - 1;
        const bool old_is_last = old && compare_keys(&records[old - 1], &newcomers[added - 1]) > 0;
        records[slot] = old_is_last ? records[--old] : newcomers[--added];
        ((Record *)records[slot])->slot = slot;
    }
    g_free(newcomers);
    store->sorted = store->records->len;
}

const GPtrArray *store_list(Store *store)
{
    if (store->has_holes)
        close_holes(store);
    if (store->sorted < store->records->len)
        merge_newcomers(store);
    return store->records;
}
