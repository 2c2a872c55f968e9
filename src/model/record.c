// Making records, and searching sorted lists of them.
#include "model/record.h"

#include "util/text.h"

static size_t key_size(const char *namespace, const char *name)
{
    return strlen(namespace) + strlen(name) + sizeof "/";
}

void *record_new(size_t size, size_t extra, const char *namespace, const char *name)
{
    Arena *arena = arena_new(size + extra);
    Record *record = arena_alloc(arena, size);
    record->arena = arena;
    if (text_is_empty(namespace)) {
        record->key = record->name = arena_strdup(arena, name);
        return record;
    }
    char *key = arena_alloc(arena, key_size(namespace, name));
    char *key_name = stpcpy(stpcpy(key, namespace), "/");
    stpcpy(key_name, name);
    record->key = key;
    record->name = key_name;
    record->namespace = arena_strdup(arena, namespace);
    return record;
}

size_t record_room_for(const char *namespace, const char *name)
{
    return text_is_empty(namespace) ? arena_room_for(name)
                                    : arena_room(key_size(namespace, name)) + arena_room_for(namespace);
}

void *record_new_packed(size_t size, const char **texts, size_t count)
{
    size_t room = size;
    for (size_t i = 0; i < count; i++)
        room += texts[i] ? strlen(texts[i]) + 1 : 0;
    Record *record = g_malloc0(room);
    char *next = (char *)record + size;
    for (size_t i = 0; i < count; i++) {
        const char *text = texts[i];
        texts[i] = text ? next : NULL;
        next = text ? stpcpy(next, text) + 1 : next;
    }
    record->key = record->name = texts[0];
    return record;
}

void record_free(void *record)
{
    if (record && ((Record *)record)->arena)
        arena_free(((Record *)record)->arena);
    else
        g_free(record);
}

static int compare_at(const GPtrArray *records, guint index, const char *key)
{
    return strcmp(((const Record *)records->pdata[index])->key, key);
}

static guint bisect(const GPtrArray *records, guint low, guint high, const char *key)
{
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        if (compare_at(records, middle, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

guint records_place(const GPtrArray *records, guint from, const char *key)
{
    if (!from)
        return bisect(records, 0, records->len, key);
    guint stride = 1;
    while (stride <= records->len - from && compare_at(records, from + stride - 1, key) < 0) {
        from += stride;
        stride *= 2;
    }
    return bisect(records, from, MIN(from + stride - 1, records->len), key);
}

const void *records_find(const GPtrArray *records, const char *key)
{
    const guint place = key ? records_place(records, 0, key) : records->len;
    return place < records->len && compare_at(records, place, key) == 0 ? records->pdata[place] : NULL;
}
