// Walks the two sorted lists of each kind side by side. A record that both share costs one comparison.
#include "collect/recording/encoder.h"

#include "collect/recording/lists.h"
#include "collect/recording/screening.h"
#include "util/text.h"

constexpr int RECORDS_PER_STEP = 8;
constexpr int SHARED_PER_STEP = 4096;

typedef struct {
    const Snapshot *snapshot; // NULL for nothing
    Arena *arena;
    ScreenedValues values;
} Side;

struct Encoder {
    Side before, after;
    size_t row; // of STORED_KINDS
    bool in_kind;
    guint old_done, done, kept;
    // The record that is being written.
    const Record *old, *record;
    size_t field;
    ListWriter list;
    bool changed; // or what is written of it can no longer be taken back
};

Encoder *encoder_new(void)
{
    return g_new0(Encoder, 1);
}

static void clear_side(Side *side)
{
    snapshot_unref(side->snapshot);
    arena_free(side->arena);
    *side = (Side){.snapshot = NULL};
}

void encoder_reset(Encoder *encoder)
{
    clear_side(&encoder->before);
    clear_side(&encoder->after);
    list_writer_clear(&encoder->list);
    *encoder = (Encoder){.row = 0};
}

void encoder_free(Encoder *encoder)
{
    encoder_reset(encoder);
    g_free(encoder);
}

void encoder_begin(Encoder *encoder, const Snapshot *snapshot, GString *out)
{
    Arena *arena = arena_new(4 * KIB);
    encoder->after = (Side){.snapshot = snapshot, .arena = arena, .values = screen_values(arena, snapshot)};
    encoder->row = 0;
    shape_write(out, &IDENTITY_SHAPE, encoder->before.snapshot, snapshot);
}

static const GPtrArray *records_of(const Side *side, const StoredKind *stored)
{
    static const GPtrArray NOTHING = {.len = 0};
    if (!side->snapshot || !stored->shape)
        return &NOTHING;
    return stored->kind == KIND_CONFIGMAP ? side->values.configmaps
           : stored->kind == KIND_SECRET  ? side->values.secrets
                                          : snapshot_list(side->snapshot, stored->kind);
}

// False if there is nothing to say about the kind.
static bool open_kind(Encoder *encoder, const StoredKind *stored, GString *out)
{
    const Snapshot *before = encoder->before.snapshot;
    const size_t start = out->len;
    put_number(out, stored->id);
    const bool changed = shape_write(out, &SOURCE_SHAPE, before ? &before->sources[stored->kind] : NULL,
                                     &encoder->after.snapshot->sources[stored->kind]);
    encoder->old_done = encoder->done = encoder->kept = 0;
    if (changed || records_of(&encoder->before, stored) != records_of(&encoder->after, stored))
        return true;
    g_string_truncate(out, start);
    return false;
}

// False if it has stopped within a long list.
static bool write_fields(Encoder *encoder, const Shape *shape, GString *out)
{
    for (; encoder->field < shape->count; encoder->field++) {
        const Field *field = &shape->fields[encoder->field];
        const void *old = field_in(field, encoder->old), *value = field_in(field, encoder->record);
        if (field->codec != &LIST_CODEC) {
            encoder->changed |= field->id && field->codec->write(out, field, old, value);
            continue;
        }
        const size_t start = out->len;
        const bool resumed = encoder->list.field;
        if (!resumed)
            encoder->list = list_writer_begin(out, field, old, value);
        if (!list_writer_step(&encoder->list, out)) {
            encoder->changed = true;
            return false;
        }
        if (resumed || encoder->list.changed)
            encoder->changed = true;
        else
            g_string_truncate(out, start);
        list_writer_clear(&encoder->list);
    }
    put_number(out, 0);
    encoder->record = NULL;
    return true;
}

static void put_kept(Encoder *encoder, GString *out)
{
    if (encoder->kept)
        put_sorted(out, encoder->kept, STEP_KEEP);
    encoder->kept = 0;
}

static void write_record(Encoder *encoder, const StoredKind *stored, const Record *old, const Record *record,
                         GString *out)
{
    const size_t start = out->len;
    if (old) {
        put_sorted(out, encoder->kept, STEP_PATCH);
    } else {
        g_autoptr(Arena) scratch = stored->raw_key ? arena_new(512) : NULL;
        put_kept(encoder, out);
        put_sorted(out, 1, STEP_NEW);
        put_text(out, record->namespace);
        put_text(out, scratch ? text_keep(scratch, record->name) : record->name);
    }
    encoder->old = old;
    encoder->record = record;
    encoder->field = 0;
    encoder->changed = !old;
    write_fields(encoder, stored->shape, out);
    encoder->kept = encoder->changed ? 0 : encoder->kept + 1;
    if (!encoder->changed)
        g_string_truncate(out, start);
}

// True at the end of both lists. What no step mentions there is kept.
static bool write_records(Encoder *encoder, const StoredKind *stored, GString *out)
{
    const GPtrArray *before = records_of(&encoder->before, stored),
                    *after = records_of(&encoder->after, stored);
    for (int written = 0, shared = 0;
         written < RECORDS_PER_STEP && shared < SHARED_PER_STEP && !encoder->record;) {
        const Record *old = encoder->old_done < before->len ? before->pdata[encoder->old_done] : NULL;
        const Record *record = encoder->done < after->len ? after->pdata[encoder->done] : NULL;
        if (before == after || (!old && !record))
            return true;
        const int order = old == record ? 0 : !old ? 1 : !record ? -1 : strcmp(old->key, record->key);
        encoder->old_done += order <= 0;
        encoder->done += order >= 0;
        shared += old == record;
        written += old != record;
        if (old == record) {
            encoder->kept++;
        } else if (order < 0) {
            put_kept(encoder, out);
            put_sorted(out, 1, STEP_MOVE);
        } else {
            write_record(encoder, stored, order ? NULL : old, record, out);
        }
    }
    return false;
}

bool encoder_step(Encoder *encoder, GString *out)
{
    if (encoder->row == STORED_KIND_COUNT) {
        put_number(out, 0);
        clear_side(&encoder->before);
        encoder->before = encoder->after;
        encoder->after = (Side){.snapshot = NULL};
        return true;
    }
    const StoredKind *stored = &STORED_KINDS[encoder->row];
    if (!encoder->in_kind) {
        encoder->in_kind = open_kind(encoder, stored, out);
        encoder->row += !encoder->in_kind;
    } else if (encoder->record) {
        write_fields(encoder, stored->shape, out);
    } else if (write_records(encoder, stored, out)) {
        put_number(out, 0);
        encoder->in_kind = false;
        encoder->row++;
    }
    return false;
}

const Snapshot *encoder_latest(const Encoder *encoder)
{
    return encoder->after.snapshot ? encoder->after.snapshot : encoder->before.snapshot;
}
