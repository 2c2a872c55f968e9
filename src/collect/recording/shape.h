// Describes structs field by field, so that one table serves to write, read and copy each of them.
#pragma once

#include "collect/recording/wire.h"
#include "model/history.h"
#include "model/snapshot.h"

#include <stddef.h>

typedef struct Field Field;
typedef struct Shape Shape;

// How one sort of member is stored. Its functions get the member's address.
typedef struct {
    // Adds the tag and the change; false, and nothing added, if there is none. A NULL `old` is a blank one.
    bool (*write)(GString *out, const Field *field, const void *old, const void *value);
    // Changes it in place. False, and nothing read, if that wire is not its own.
    bool (*read)(Input *in, const Field *field, Wire wire, void *value);
    void (*blank)(Arena *arena, const Field *field, void *value); // NULL leaves zeros
    void (*own)(Arena *arena, const Field *field, void *value);   // replaces what it points to by copies
} Codec;

struct Field {
    unsigned id; // names it in the file for good; 0 if it is not stored
    size_t offset, size;
    const Codec *codec;
    const Shape *shape;                                  // of the struct, or of the items
    const Field *element;                                // of an array
    unsigned most;                                       // of an enum or a count
    bool required;                                       // a text that is never NULL
    bool identifies;                                     // tells an item from the others of its list
    bool exact;                                          // it is parsed and never shown, so its lines stay
    const char *(*mask)(Arena *arena, const char *text); // for a text that the model has raw
};

struct Shape {
    const char *name;
    size_t size;
    const Field *fields;
    size_t count;
    void (*clear_padding)(void *value); // for the test that no member lacks its field; may be NULL
};

// One kind of record in the file.
typedef struct {
    unsigned id; // names it in the file for good
    Kind kind;
    const Shape *shape;               // NULL if it has only a source
    void *(*create)(const char *key); // instead of record_new
    void (*finish)(void *record);     // restores what is not stored, and makes indexes safe
    bool raw_key;
} StoredKind;

extern const StoredKind STORED_KINDS[];
extern const size_t STORED_KIND_COUNT;
extern const Shape IDENTITY_SHAPE, SOURCE_SHAPE;

extern const Codec TEXT_CODEC, DOUBLE_CODEC, SECOND_CODEC, INT_CODEC, UNSIGNED_CODEC, BOOL_CODEC;
extern const Codec HISTORY_CODEC, TEXTS_CODEC, MAP_CODEC, FAMILY_CODEC, CLUSTER_CODEC;
extern const Codec STRUCT_CODEC, POINTER_CODEC, ARRAY_CODEC, CONTAINER_CODEC, CHAIN_CODEC;
// The first reads NULL as an empty list, and the second keeps the two apart.
extern const Codec LIST_CODEC, OPTIONAL_LIST_CODEC;

// Adds the fields that differ and the closing 0, and says whether any did. `old` may be NULL.
bool shape_write(GString *out, const Shape *shape, const void *old, const void *value);
void shape_read(Input *in, const Shape *shape, void *value);
// These two are given zeroed memory.
void shape_blank(Arena *arena, const Shape *shape, void *value);
void shape_copy(Arena *arena, const Shape *shape, void *to, const void *from);
void *shape_read_new(Input *in, const Shape *shape);
void *shape_duplicate(Arena *arena, const Shape *shape, const void *from);

// NULL stays NULL.
static inline const void *field_in(const Field *field, const void *value)
{
    return value ? (const char *)value + field->offset : NULL;
}

// What the member at that address points to; NULL if there is no such member.
static inline const void *pointer_at(const void *member)
{
    return member ? *(const void *const *)member : NULL;
}
