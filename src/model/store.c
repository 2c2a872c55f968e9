// Changes gather in a hash table, and are merged into a new list when someone asks for one.
#include "model/store.h"

#include "util/text.h"

#include <stdlib.h>

// Sorting this many takes about a millisecond, so no merge holds a key up.
constexpr int MOST_CHANGES = 1024;

struct Store {
    GPtrArray *sorted;
    GHashTable *changes; // the new record by its key, or NULL where the listed one goes
    Retire *retire;
    void *context;
};

Store *store_new(Retire *retire, void *context)
{
    Store *store = g_new(Store, 1);
    *store = (Store){.sorted = g_ptr_array_new(),
                     .changes = g_hash_table_new(g_str_hash, g_str_equal),
                     .retire = retire,
                     .context = context};
    return store;
}

void store_free(Store *store)
{
    const GPtrArray *records = store_list(store);
    EACH (Record, record, records)
        store->retire(store->context, record);
    g_ptr_array_unref(store->sorted);
    g_hash_table_unref(store->changes);
    g_free(store);
}

const void *store_get(const Store *store, const char *key)
{
    void *changed = NULL;
    return key && g_hash_table_lookup_extended(store->changes, key, NULL, &changed)
               ? changed
               : records_find(store->sorted, key);
}

// `key` belongs to `record`, or else to the listed record, so that it lasts until the merge.
static void change(Store *store, const char *key, Record *record)
{
    Record *unlisted = g_hash_table_lookup(store->changes, key);
    g_hash_table_replace(store->changes, (char *)key, record);
    if (unlisted)
        store->retire(store->context, unlisted);
    if (g_hash_table_size(store->changes) >= MOST_CHANGES)
        store_list(store);
}

void store_put(Store *store, Record *record)
{
    change(store, record->key, record);
}

bool store_remove(Store *store, const char *key)
{
    Record *present = (Record *)store_get(store, key);
    const Record *listed = records_find(store->sorted, key);
    if (present && listed) {
        change(store, listed->key, NULL);
    } else if (present) {
        g_hash_table_remove(store->changes, key);
        store->retire(store->context, present);
    }
    return present;
}

static void replace_list(Store *store, GPtrArray *list)
{
    g_ptr_array_unref(store->sorted);
    store->sorted = list;
}

bool store_sweep(Store *store, RecordTest *goes, const void *context)
{
    const GPtrArray *records = store_list(store);
    GPtrArray *kept = g_ptr_array_sized_new(records->len);
    EACH (Record, record, records) {
        if (goes(record, context))
            store->retire(store->context, record);
        else
            g_ptr_array_add(kept, record);
    }
    const bool swept = kept->len < records->len;
    replace_list(store, kept);
    return swept;
}

static void copy_run(GPtrArray *to, const GPtrArray *from, guint start, guint end)
{
    if (end > start)
        memcpy(to->pdata + to->len, from->pdata + start, (end - start) * sizeof(void *));
    to->len += end - start;
}

GPtrArray *store_list(Store *store)
{
    const GPtrArray *old = store->sorted;
    if (!g_hash_table_size(store->changes))
        return store->sorted;
    guint count, copied = 0;
    g_autofree char **keys = (char **)g_hash_table_get_keys_as_array(store->changes, &count);
    qsort(keys, count, sizeof *keys, text_compare_items);
    GPtrArray *merged = g_ptr_array_sized_new(old->len + count);
    g_autoptr(GPtrArray) replaced = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        const guint place = records_place(old, copied, keys[i]);
        copy_run(merged, old, copied, place);
        copied = place;
        if (place < old->len && text_is(((const Record *)old->pdata[place])->key, keys[i]))
            g_ptr_array_add(replaced, old->pdata[copied++]);
        Record *fresh = g_hash_table_lookup(store->changes, keys[i]);
        if (fresh)
            g_ptr_array_add(merged, fresh);
    }
    copy_run(merged, old, copied, old->len);
    g_hash_table_remove_all(store->changes);
    EACH (Record, record, replaced)
        store->retire(store->context, record);
    replace_list(store, merged);
    return merged;
}
