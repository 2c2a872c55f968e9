// The records of one kind: a sorted list that never changes, and the changes that will make the next list.
#pragma once

#include "model/record.h"

typedef struct Store Store;

// Takes over a record that has left the store.
typedef void Retire(void *context, Record *record);
typedef bool RecordTest(const Record *record, const void *context);

Store *store_new(Retire *retire, void *context);
// Retires every record.
void store_free(Store *store);

const void *store_get(const Store *store, const char *key);
void store_put(Store *store, Record *record);
// These two say whether anything went.
bool store_remove(Store *store, const char *key);
bool store_sweep(Store *store, RecordTest *goes, const void *context);
// Whoever wants the list beyond the next change takes a reference to it.
GPtrArray *store_list(Store *store);
