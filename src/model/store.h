// Records of one kind, by key and in key order.
#pragma once

#include "util/arena.h"

// The first member of every record. A record and all that it points to live in its own arena.
typedef struct {
    Arena *arena;
    const char *key; // "namespace/name", or the name alone
    const char *namespace, *name;
    uint32_t slot;
    uint32_t mark; // whoever fills the store notes here which reading last saw the record
} Record;

// `extra` is a guess at how many bytes its texts need. `namespace` may be NULL.
void *record_new(size_t size, size_t extra, const char *namespace, const char *name);
#define RECORD_NEW(Type, extra, namespace, name) ((Type *)record_new(sizeof(Type), extra, namespace, name))
void record_free(void *record);

typedef struct Store Store;

// Replaced and removed records go to `retired`, because a screen may still be showing them.
Store *store_new(GPtrArray *retired);
void store_free(Store *store);

void *store_get(const Store *store, const char *key);
void store_put(Store *store, void *record);
void store_remove(Store *store, const char *key);
// Removes the records whose mark is in the range.
void store_sweep(Store *store, uint32_t lowest_mark, uint32_t highest_mark);
// Sorted by key, and valid until the store changes.
const GPtrArray *store_list(Store *store);
// The index in that list of the record with the key, or of the one that would follow it.
guint store_place(Store *store, const char *key);
// The same, and each record's `slot` is its index.
const GPtrArray *store_list_numbered(Store *store);
