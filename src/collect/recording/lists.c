// The codecs of lists of structs. An item is stored as its difference from the old one of the same identity.
#include "collect/recording/lists.h"

#include "model/argo.h"
#include "util/fnv.h"
#include "util/text.h"

constexpr int ITEMS_PER_STEP = 64;
constexpr int MOST_PROBES = 16;

static guint length_of(const GPtrArray *list)
{
    return list ? list->len : 0;
}

static const char *identity_in(const Field *field, const void *item)
{
    const void *member = pointer_at(field_in(field, item));
    return field->codec == &CLUSTER_CODEC ? pointer_at(member) : member;
}

static bool same_identity(const Shape *shape, const void *a, const void *b)
{
    for (const Field *field = shape->fields; field < shape->fields + shape->count; field++)
        if (field->identifies && !text_is(identity_in(field, a), identity_in(field, b)))
            return false;
    return true;
}

static guint hash_identity(const Shape *shape, const void *item)
{
    guint hash = 0;
    for (const Field *field = shape->fields; field < shape->fields + shape->count; field++)
        if (field->identifies)
            hash = hash * 31 + fnv32(text_or(identity_in(field, item), ""));
    return hash;
}

// An item that finds no place is merely written anew.
static void index_some(ListWriter *writer)
{
    const guint count = writer->before->len, end = MIN(count, writer->indexed + ITEMS_PER_STEP);
    writer->places = writer->places ? writer->places : g_new0(guint, 2 * count + MOST_PROBES);
    for (; writer->indexed < end; writer->indexed++) {
        const guint hash = hash_identity(writer->field->shape, writer->before->pdata[writer->indexed]);
        guint *place = &writer->places[hash % (2 * count)];
        for (int probe = 1; probe < MOST_PROBES && *place; probe++)
            place++;
        *place = writer->indexed + 1;
    }
}

static bool is_match(const ListWriter *writer, guint place, const void *item)
{
    return place < length_of(writer->before) && !writer->taken[place] &&
           same_identity(writer->field->shape, writer->before->pdata[place], item);
}

// G_MAXUINT if it is new.
static guint find_old(const ListWriter *writer, const void *item)
{
    const guint count = length_of(writer->before);
    const guint *places =
        count ? &writer->places[hash_identity(writer->field->shape, item) % (2 * count)] : NULL;
    for (int probe = 0; places && probe < MOST_PROBES && places[probe]; probe++)
        if (is_match(writer, places[probe] - 1, item))
            return places[probe] - 1;
    return G_MAXUINT;
}

static void put_kept(ListWriter *writer, GString *out)
{
    if (writer->kept)
        put_sorted(out, writer->kept, STEP_KEEP);
    writer->kept = 0;
}

static void write_item(ListWriter *writer, GString *out, guint place, const void *item)
{
    if (place != writer->cursor) {
        put_kept(writer, out);
        writer->changed = true;
        if (place == G_MAXUINT) {
            put_sorted(out, 1, STEP_NEW);
            shape_write(out, writer->field->shape, NULL, item);
            return;
        }
        put_sorted(out, fold_sign((int64_t)place - writer->cursor), STEP_MOVE);
    }
    writer->taken[place] = true;
    writer->cursor = place + 1;
    const size_t start = out->len;
    put_sorted(out, writer->kept, STEP_PATCH);
    if (shape_write(out, writer->field->shape, writer->before->pdata[place], item)) {
        writer->changed = true;
        writer->kept = 0;
    } else {
        g_string_truncate(out, start);
        writer->kept++;
    }
}

ListWriter list_writer_begin(GString *out, const Field *field, const void *old, const void *value)
{
    const GPtrArray *before = pointer_at(old), *after = pointer_at(value);
    put_sorted(out, field->id, WIRE_LIST);
    return (ListWriter){.field = field,
                        .before = before,
                        .after = after,
                        .taken = g_new0(bool, length_of(before) + 1),
                        .changed = length_of(before) != length_of(after)};
}

bool list_writer_step(ListWriter *writer, GString *out)
{
    for (int i = 0; i < ITEMS_PER_STEP && writer->done < length_of(writer->after); i++, writer->done++) {
        const void *item = writer->after->pdata[writer->done];
        const bool at_cursor = is_match(writer, writer->cursor, item);
        if (!at_cursor && writer->indexed < length_of(writer->before)) {
            index_some(writer);
            return false;
        }
        write_item(writer, out, at_cursor ? writer->cursor : find_old(writer, item), item);
    }
    if (writer->done < length_of(writer->after))
        return false;
    put_kept(writer, out);
    put_number(out, 0);
    return true;
}

void list_writer_clear(ListWriter *writer)
{
    g_free(writer->places);
    g_free(writer->taken);
    *writer = (ListWriter){.field = NULL};
}

static bool write_list(GString *out, const Field *field, const void *old, const void *value)
{
    const size_t start = out->len;
    ListWriter writer = list_writer_begin(out, field, old, value);
    while (!list_writer_step(&writer, out))
        continue;
    const bool changed = writer.changed;
    list_writer_clear(&writer);
    if (!changed)
        g_string_truncate(out, start);
    return changed;
}

static bool read_list(Input *in, const Field *field, Wire wire, void *value)
{
    if (wire != WIRE_LIST)
        return false;
    GPtrArray *list = *(GPtrArray **)value;
    gsize count = 0;
    g_autofree void **old = g_ptr_array_steal(list, &count);
    input_spend(in, count);
    uint64_t cursor = 0;
    for (uint64_t lead; (lead = take_number(in));) {
        const Step step = lead & SORT_MASK;
        const uint64_t number = lead >> SORT_BITS;
        if (step == STEP_NEW) {
            g_ptr_array_add(list, shape_read_new(in, field->shape));
        } else if (step == STEP_MOVE) {
            cursor += (uint64_t)unfold_sign(number);
        } else {
            // Each old item serves once, so that no two places share one.
            for (uint64_t left = number + (step == STEP_PATCH); left && !in->failed; left--) {
                if (cursor < count && old[cursor])
                    g_ptr_array_add(list, g_steal_pointer(&old[cursor++]));
                else
                    input_fail(in);
            }
            if (step == STEP_PATCH && !in->failed)
                shape_read(in, field->shape, list->pdata[list->len - 1]);
        }
    }
    return true;
}

static void blank_list(Arena *arena, const Field *, void *value)
{
    *(GPtrArray **)value = arena_list(arena);
}

static void own_list(Arena *arena, const Field *field, void *value)
{
    GPtrArray *copies = arena_list(arena);
    const GPtrArray *items = *(GPtrArray **)value;
    EACH (const void, item, items)
        g_ptr_array_add(copies, shape_duplicate(arena, field->shape, item));
    *(GPtrArray **)value = copies;
}

const Codec LIST_CODEC = {.write = write_list, .read = read_list, .blank = blank_list, .own = own_list};

// NULL is stored as a number.
static bool write_optional_list(GString *out, const Field *field, const void *old, const void *value)
{
    const GPtrArray *before = pointer_at(old), *after = pointer_at(value);
    if (length_of(after) || (before && after))
        return write_list(out, field, old, value);
    if (!before && !after)
        return false;
    put_sorted(out, field->id, after ? WIRE_LIST : WIRE_NUMBER);
    put_number(out, 0);
    return true;
}

static bool read_optional_list(Input *in, const Field *field, Wire wire, void *value)
{
    if (wire == WIRE_NUMBER) {
        take_number(in);
        *(GPtrArray **)value = NULL;
        return true;
    }
    if (!pointer_at(value) && input_spend(in, KIB))
        blank_list(in->arena, field, value);
    return pointer_at(value) && read_list(in, field, wire, value);
}

static void own_optional_list(Arena *arena, const Field *field, void *value)
{
    if (pointer_at(value))
        own_list(arena, field, value);
}

const Codec OPTIONAL_LIST_CODEC = {
    .write = write_optional_list, .read = read_optional_list, .own = own_optional_list};

// A chain of ResourceRefs is short and steady, so any change stores it whole.
static bool write_chain(GString *out, const Field *field, const void *old, const void *value)
{
    const ResourceRef *before = pointer_at(old), *after = pointer_at(value);
    for (; before && after && same_identity(field->shape, before, after); after = after->next)
        before = before->next;
    if (!before && !after)
        return false;
    put_sorted(out, field->id, WIRE_LIST);
    for (after = pointer_at(value); after; after = after->next) {
        put_sorted(out, 1, STEP_NEW);
        shape_write(out, field->shape, NULL, after);
    }
    put_number(out, 0);
    return true;
}

static bool read_chain(Input *in, const Field *field, Wire wire, void *value)
{
    if (wire != WIRE_LIST)
        return false;
    const ResourceRef **end = value;
    *end = NULL;
    for (uint64_t lead; (lead = take_number(in));) {
        if ((lead & SORT_MASK) != STEP_NEW)
            input_fail(in);
        ResourceRef *resource = shape_read_new(in, field->shape);
        *end = resource;
        end = &resource->next;
    }
    return true;
}

static void own_chain(Arena *arena, const Field *field, void *value)
{
    for (const ResourceRef **link = value; *link;) {
        ResourceRef *copy = shape_duplicate(arena, field->shape, *link);
        copy->next = (*link)->next;
        *link = copy;
        link = &copy->next;
    }
}

const Codec CHAIN_CODEC = {.write = write_chain, .read = read_chain, .own = own_chain};
