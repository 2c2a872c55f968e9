// A record is copied when a frame first touches it, and changes in place until it is published. So a jump
// costs as much as the frames hold, and not a copy of a record for each of its changes.
#include "collect/recording/decoder.h"

#include "collect/recording/shape.h"
#include "model/model.h"
#include "util/text.h"

// Real recordings stay far below this allowance, which grows with the bytes that are read.
constexpr int FIRST_ALLOWANCE = 64 * MIB;
constexpr int ALLOWANCE_PER_BYTE = 400;
constexpr int MOST_ALLOWANCE = 2000 * MIB;
constexpr int TEXT_ROOM = 256;

typedef struct {
    Record *record;
    bool listed; // the model has a record of its key
    bool draft;  // it is ours, and not the model's
} Slot;

struct Decoder {
    Model *model;
    Snapshot head;             // the identity and the sources
    Arena *arena;              // of the head's texts
    GArray *slots[KIND_COUNT]; // in the writer's order, which masks may have made another than the keys'
    KindSet drafted;
    gint64 granted, spent;
};

Decoder *decoder_new(void)
{
    Decoder *decoder = g_new0(Decoder, 1);
    decoder->arena = arena_new(KIB);
    decoder->granted = FIRST_ALLOWANCE;
    decoder->head.read_only = "this is a replay";
    decoder->head.replayed = true;
    shape_blank(decoder->arena, &IDENTITY_SHAPE, &decoder->head);
    decoder->model = model_new(&decoder->head);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        decoder->slots[kind] = g_array_new(FALSE, FALSE, sizeof(Slot));
        shape_blank(decoder->arena, &SOURCE_SHAPE, &decoder->head.sources[kind]);
    }
    return decoder;
}

void decoder_free(Decoder *decoder)
{
    if (!decoder)
        return;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        for (guint i = 0; i < decoder->slots[kind]->len; i++)
            if (g_array_index(decoder->slots[kind], Slot, i).draft)
                record_free(g_array_index(decoder->slots[kind], Slot, i).record);
        g_array_unref(decoder->slots[kind]);
    }
    model_free(decoder->model);
    arena_free(decoder->arena);
    g_free(decoder);
}

static Record *create(const StoredKind *stored, const char *namespace, const char *name)
{
    if (!stored->create)
        return record_new(stored->shape->size, TEXT_ROOM, namespace, name);
    return stored->create(name);
}

static Slot read_new(Input *in, const StoredKind *stored)
{
    g_autoptr(Arena) scratch = arena_new(512);
    const char *namespace = take_text(in, scratch, false);
    Record *record = create(stored, namespace, text_or(take_text(in, scratch, false), ""));
    input_spend(in, 2 * stored->shape->size + TEXT_ROOM);
    in->arena = record->arena;
    shape_blank(record->arena, stored->shape, record);
    shape_read(in, stored->shape, record);
    return (Slot){.record = record, .draft = true};
}

static void read_patch(Input *in, const StoredKind *stored, Slot *slot)
{
    if (!slot->draft) {
        Record *copy = create(stored, slot->record->namespace, slot->record->name);
        shape_copy(copy->arena, stored->shape, copy, slot->record);
        slot->record = copy;
        slot->draft = true;
    }
    in->arena = slot->record->arena;
    shape_read(in, stored->shape, slot->record);
}

static void drop(Decoder *decoder, Kind kind, Slot *slot)
{
    if (slot->listed)
        model_remove(decoder->model, kind, slot->record->key);
    if (slot->draft)
        record_free(slot->record);
}

// Slots are changed where they are, and only moved to a new array once one comes or goes.
static void read_records(Decoder *decoder, Input *in, const StoredKind *stored)
{
    GArray *old = decoder->slots[stored->kind], *fresh = NULL;
    guint cursor = 0, moved = 0;
    for (uint64_t lead; (lead = take_number(in));) {
        const Step step = lead & SORT_MASK;
        const uint64_t count = step == STEP_NEW ? 0 : (lead >> SORT_BITS) + (step == STEP_PATCH);
        if (count > old->len - cursor) {
            input_fail(in);
            break;
        }
        if (step == STEP_NEW || step == STEP_MOVE) {
            fresh = fresh ? fresh : g_array_sized_new(FALSE, FALSE, sizeof(Slot), old->len);
            if (cursor > moved)
                g_array_append_vals(fresh, &g_array_index(old, Slot, moved), cursor - moved);
            moved = cursor + (guint)count;
        }
        if (step == STEP_NEW) {
            const Slot slot = read_new(in, stored);
            g_array_append_val(fresh, slot);
        }
        for (guint i = 0; step == STEP_MOVE && i < count; i++)
            drop(decoder, stored->kind, &g_array_index(old, Slot, cursor + i));
        cursor += (guint)count;
        if (step == STEP_PATCH)
            read_patch(in, stored, &g_array_index(old, Slot, cursor - 1));
        decoder->drafted |= kind_alone(stored->kind);
    }
    if (!fresh)
        return;
    if (old->len > moved)
        g_array_append_vals(fresh, &g_array_index(old, Slot, moved), old->len - moved);
    input_spend(in, old->len / 16);
    g_array_unref(old);
    decoder->slots[stored->kind] = fresh;
}

static void skip_records(Input *in)
{
    for (uint64_t lead; (lead = take_number(in));) {
        const Step step = lead & SORT_MASK;
        if (step == STEP_NEW) {
            take_bytes(in);
            take_bytes(in);
        }
        if (step == STEP_NEW || step == STEP_PATCH)
            skip_value(in, WIRE_STRUCT);
    }
}

static void read_kind(Decoder *decoder, Input *in, uint64_t id)
{
    const StoredKind *stored = NULL;
    for (size_t i = 0; !stored && i < STORED_KIND_COUNT; i++)
        stored = STORED_KINDS[i].id == id ? &STORED_KINDS[i] : NULL;
    in->arena = decoder->arena;
    if (stored)
        shape_read(in, &SOURCE_SHAPE, &decoder->head.sources[stored->kind]);
    else
        skip_value(in, WIRE_STRUCT);
    if (stored && stored->shape)
        read_records(decoder, in, stored);
    else
        skip_records(in);
}

bool decoder_apply(Decoder *decoder, const char *frame, size_t size, size_t stored)
{
    decoder->granted = MIN(decoder->granted + (gint64)stored * ALLOWANCE_PER_BYTE, MOST_ALLOWANCE);
    Input in = {.next = frame,
                .end = frame + size,
                .allowance = decoder->granted - decoder->spent,
                .arena = decoder->arena};
    input_spend(&in, size);
    shape_read(&in, &IDENTITY_SHAPE, &decoder->head);
    for (uint64_t id; (id = take_number(&in));)
        read_kind(decoder, &in, id);
    decoder->spent = decoder->granted - in.allowance;
    const double time = decoder->head.taken_at;
    return !in.failed && in.next == in.end && time >= 0 && time <= LATEST_TIME;
}

// Two keys that differed only in a password are the same once masked, and both are still to be listed.
static bool tell_apart(Decoder *decoder, const StoredKind *stored, Slot *slot)
{
    const Record *twin = model_get(decoder->model, stored->kind, slot->record->key);
    if (!twin)
        return true;
    if (!stored->raw_key)
        return false;
    g_autofree char *name =
        g_strdup_printf("%s #%" G_GUINT64_FORMAT, slot->record->name, model_serial(decoder->model));
    Record *copy = create(stored, NULL, name);
    shape_copy(copy->arena, stored->shape, copy, slot->record);
    record_free(slot->record);
    slot->record = copy;
    return !model_get(decoder->model, stored->kind, copy->key);
}

static void publish_drafts(Decoder *decoder, const StoredKind *stored)
{
    GArray *slots = decoder->slots[stored->kind];
    for (guint i = 0; i < slots->len; i++) {
        Slot *slot = &g_array_index(slots, Slot, i);
        if (!slot->draft || (!slot->listed && !tell_apart(decoder, stored, slot)))
            continue;
        if (stored->finish)
            stored->finish(slot->record);
        model_put(decoder->model, stored->kind, slot->record, slot->record->read_at);
        slot->listed = true;
        slot->draft = false;
    }
}

// The doctor's rules count on the one record that comes with such a source.
static void require_record(Decoder *decoder, Source *source, Kind kind)
{
    const bool usable =
        source->state == SOURCE_OK || (source->state == SOURCE_DENIED && !isnan(source->read_at));
    if (usable && !model_only(decoder->model, kind))
        *source = (Source){.read_at = NAN};
}

const Snapshot *decoder_publish(Decoder *decoder)
{
    for (size_t i = 0; i < STORED_KIND_COUNT; i++)
        if (kinds_have(decoder->drafted, STORED_KINDS[i].kind))
            publish_drafts(decoder, &STORED_KINDS[i]);
    decoder->drafted = 0;
    Snapshot head = decoder->head;
    require_record(decoder, &head.sources[KIND_REDIS], KIND_REDIS);
    require_record(decoder, &head.sources[KIND_CACHE_ENTRY], KIND_CACHE_USAGE);
    return model_publish_as(decoder->model, &head);
}
