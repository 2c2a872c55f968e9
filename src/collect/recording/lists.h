// Writes how a list of structs has changed, a part at a time, since one may have an item for every app.
#pragma once

#include "collect/recording/shape.h"

typedef struct {
    const Field *field;
    const GPtrArray *before, *after; // either may be NULL
    guint done, cursor, kept;        // `kept` items are as they were, and not written yet
    guint indexed;
    guint *places; // a hash table of the old items' places plus one; made when one is not at the cursor
    bool *taken;   // for each old item
    bool changed;
} ListWriter;

// Adds the tag. The addresses are those of the member, as for a Codec.
ListWriter list_writer_begin(GString *out, const Field *field, const void *old, const void *value);
// Does a little, and returns true once the list is closed.
bool list_writer_step(ListWriter *writer, GString *out);
void list_writer_clear(ListWriter *writer);
