#include "model/store.h"

#include "util/text.h"

#include <stdlib.h>

struct Store {
    GHashTable *by_key;
    GPtrArray *records; // a sorted head, then newcomers; a removal leaves a hole
    guint sorted;
    guint numbered; // up to here every record's slot is right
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

static void renumber(Store *store)
{
    for (; store->numbered < store->records->len; store->numbered++)
        if (store->records->pdata[store->numbered])
            ((Record *)store->records->pdata[store->numbered])->slot = store->numbered;
}

void store_put(Store *store, void *record)
{
    Record *fresh = record, *old = store_get(store, fresh->key);
    g_hash_table_replace(store->by_key, (char *)fresh->key, fresh);
    if (old) {
        renumber(store);
        store->records->pdata[fresh->slot = old->slot] = fresh;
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
    renumber(store);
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
    for (guint i = 0; i < store->records->len; i++) {
        void *record = store->records->pdata[i];
        store->numbered = record ? store->numbered : MIN(store->numbered, kept);
        sorted += record && i < store->sorted;
        store->records->pdata[kept] = record;
        kept += record != NULL;
    }
    g_ptr_array_set_size(store->records, (int)kept);
    store->sorted = sorted;
    store->has_holes = false;
}

static guint place_among(void *const *records, guint count, void *const *record)
{
    guint low = count && compare_keys(&records[count - 1], record) < 0 ? count : 0;
    while (low < count) {
        const guint middle = low + (count - low) / 2;
        if (compare_keys(&records[middle], record) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

// From the back, and without looking at the records that it moves, so that it costs little more than what is
// new.
static void merge_newcomers(Store *store)
{
    void **records = store->records->pdata;
    guint old = store->sorted, added = store->records->len - old;
    void **newcomers = g_memdup2(records + old, added * sizeof *records);
    qsort(newcomers, added, sizeof *newcomers, compare_keys);
    for (; added; added--) {
        const guint place = place_among(records, old, &newcomers[added - 1]);
        memmove(records + place + added, records + place, (old - place) * sizeof *records);
        records[place + added - 1] = newcomers[added - 1];
        old = place;
    }
    g_free(newcomers);
    store->sorted = store->records->len;
    store->numbered = MIN(store->numbered, old);
}

const GPtrArray *store_list(Store *store)
{
    if (store->has_holes)
        close_holes(store);
    if (store->sorted < store->records->len)
        merge_newcomers(store);
    return store->records;
}

const GPtrArray *store_list_numbered(Store *store)
{
    store_list(store);
    renumber(store);
    return store->records;
}

guint store_place(Store *store, const char *key)
{
    const GPtrArray *records = store_list(store);
    void *sought = &(Record){.key = key};
    return place_among(records->pdata, records->len, &sought);
}
