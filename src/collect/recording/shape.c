// Walks the fields of a struct, and has the codecs of the members that are structs or arrays themselves.
#include "collect/recording/shape.h"

#include "collect/recording/screening.h"

#include <string.h>

// A blank struct takes up to this many times its size, with its empty lists.
constexpr int BLANK_COST = 4;

bool shape_write(GString *out, const Shape *shape, const void *old, const void *value)
{
    bool changed = false;
    for (const Field *field = shape->fields; field < shape->fields + shape->count; field++)
        if (field->id)
            changed |= field->codec->write(out, field, field_in(field, old), field_in(field, value));
    put_number(out, 0);
    return changed;
}

static const Field *find_field(const Shape *shape, uint64_t id)
{
    if (id && id <= shape->count && shape->fields[id - 1].id == id)
        return &shape->fields[id - 1];
    for (size_t i = 0; id && i < shape->count; i++)
        if (shape->fields[i].id == id)
            return &shape->fields[i];
    return NULL;
}

void shape_read(Input *in, const Shape *shape, void *value)
{
    for (uint64_t tag; (tag = take_number(in));) {
        const Field *field = find_field(shape, tag >> SORT_BITS);
        if (!field || !field->codec->read(in, field, tag & SORT_MASK, (char *)value + field->offset))
            skip_value(in, tag & SORT_MASK);
    }
}

void shape_blank(Arena *arena, const Shape *shape, void *value)
{
    for (const Field *field = shape->fields; field < shape->fields + shape->count; field++)
        if (field->id && field->codec->blank)
            field->codec->blank(arena, field, (char *)value + field->offset);
}

void shape_copy(Arena *arena, const Shape *shape, void *to, const void *from)
{
    for (const Field *field = shape->fields; field < shape->fields + shape->count; field++) {
        char *member = (char *)to + field->offset;
        if (field->id && to != from)
            memcpy(member, (const char *)from + field->offset, field->size);
        if (field->id && field->codec->own)
            field->codec->own(arena, field, member);
    }
}

void *shape_read_new(Input *in, const Shape *shape)
{
    void *value = arena_alloc(in->arena, shape->size);
    input_spend(in, BLANK_COST * shape->size);
    shape_blank(in->arena, shape, value);
    shape_read(in, shape, value);
    return value;
}

void *shape_duplicate(Arena *arena, const Shape *shape, const void *from)
{
    void *copy = arena_alloc(arena, shape->size);
    shape_copy(arena, shape, copy, from);
    return copy;
}

static bool write_struct(GString *out, const Field *field, const void *old, const void *value)
{
    if (old && memcmp(old, value, field->shape->size) == 0)
        return false;
    const size_t start = out->len;
    put_sorted(out, field->id, WIRE_STRUCT);
    const bool changed = shape_write(out, field->shape, old, value);
    if (!changed)
        g_string_truncate(out, start);
    return changed;
}

static bool read_struct(Input *in, const Field *field, Wire wire, void *value)
{
    if (wire == WIRE_STRUCT)
        shape_read(in, field->shape, value);
    return wire == WIRE_STRUCT;
}

static void blank_struct(Arena *arena, const Field *field, void *value)
{
    shape_blank(arena, field->shape, value);
}

static void own_struct(Arena *arena, const Field *field, void *value)
{
    shape_copy(arena, field->shape, value, value);
}

const Codec STRUCT_CODEC = {
    .write = write_struct, .read = read_struct, .blank = blank_struct, .own = own_struct};

static bool write_container(GString *out, const Field *field, const void *old, const void *value)
{
    g_autoptr(Arena) scratch = arena_new(4 * KIB);
    return write_struct(out, field, old ? screen_container(scratch, old) : NULL,
                        screen_container(scratch, value));
}

const Codec CONTAINER_CODEC = {
    .write = write_container, .read = read_struct, .blank = blank_struct, .own = own_struct};

static bool write_pointer(GString *out, const Field *field, const void *old, const void *value)
{
    return write_struct(out, field, pointer_at(old), *(void *const *)value);
}

static bool read_pointer(Input *in, const Field *field, Wire wire, void *value)
{
    return read_struct(in, field, wire, *(void **)value);
}

static void blank_pointer(Arena *arena, const Field *field, void *value)
{
    *(void **)value = arena_alloc(arena, field->shape->size);
    shape_blank(arena, field->shape, *(void **)value);
}

static void own_pointer(Arena *arena, const Field *field, void *value)
{
    *(void **)value = shape_duplicate(arena, field->shape, *(void **)value);
}

// The pointer is never NULL.
const Codec POINTER_CODEC = {
    .write = write_pointer, .read = read_pointer, .blank = blank_pointer, .own = own_pointer};

// An array is stored as a struct whose ids count its elements from 1.
static bool write_array(GString *out, const Field *field, const void *old, const void *value)
{
    if (old && memcmp(old, value, field->size) == 0)
        return false;
    const size_t start = out->len;
    put_sorted(out, field->id, WIRE_STRUCT);
    bool changed = false;
    Field element = *field->element;
    for (element.id = 1; element.offset < field->size; element.id++, element.offset += element.size)
        changed |= element.codec->write(out, &element, field_in(&element, old), field_in(&element, value));
    put_number(out, 0);
    if (!changed)
        g_string_truncate(out, start);
    return changed;
}

static bool read_array(Input *in, const Field *field, Wire wire, void *value)
{
    const Field *element = field->element;
    for (uint64_t tag; wire == WIRE_STRUCT && (tag = take_number(in));) {
        const uint64_t index = (tag >> SORT_BITS) - 1;
        if (index >= field->size / element->size ||
            !element->codec->read(in, element, tag & SORT_MASK, (char *)value + index * element->size))
            skip_value(in, tag & SORT_MASK);
    }
    return wire == WIRE_STRUCT;
}

static void blank_array(Arena *arena, const Field *field, void *value)
{
    const Field *element = field->element;
    for (size_t offset = 0; element->codec->blank && offset < field->size; offset += element->size)
        element->codec->blank(arena, element, (char *)value + offset);
}

static void own_array(Arena *arena, const Field *field, void *value)
{
    const Field *element = field->element;
    for (size_t offset = 0; element->codec->own && offset < field->size; offset += element->size)
        element->codec->own(arena, element, (char *)value + offset);
}

const Codec ARRAY_CODEC = {.write = write_array, .read = read_array, .blank = blank_array, .own = own_array};
