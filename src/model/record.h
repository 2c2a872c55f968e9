// What every record starts with, and lists of records in the order of their keys.
#pragma once

#include "util/arena.h"

// A record and all that it points to live in its own arena. Once it is in the model it never changes.
typedef struct {
    Arena *arena;
    const char *key; // "namespace/name", or the name alone
    const char *namespace, *name;
    double read_at;  // when it was read so; its source says until when it is known to have stayed so
    uint64_t serial; // of the change that put it into the model
} Record;

// `extra` is a guess at how many bytes its texts need. `namespace` may be NULL.
void *record_new(size_t size, size_t extra, const char *namespace, const char *name);
#define RECORD_NEW(Type, extra, namespace, name) ((Type *)record_new(sizeof(Type), extra, namespace, name))
size_t record_room_for(const char *namespace, const char *name); // what those two take of `extra`
// For records that are very many: one without an arena, and with its texts right behind it. `texts` are
// replaced by their copies; the first is the key, and the others may be NULL.
void *record_new_packed(size_t size, const char **texts, size_t count);
void record_free(void *record);

// The index of the record with that key, or of the one that would follow it. It is `from` or above, and is
// found the sooner the closer it is.
guint records_place(const GPtrArray *records, guint from, const char *key);
// NULL if there is none, or no key.
const void *records_find(const GPtrArray *records, const char *key);
