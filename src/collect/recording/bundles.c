// The codecs of what is stored as one run of bytes: histories, lists of texts, and maps of texts.
#include "collect/recording/shape.h"

#include "util/text.h"

// What GLib takes for an empty list or map, and for each entry.
constexpr int COLLECTION_COST = 256;
constexpr int ENTRY_COST = 48;

static bool put_bundle(GString *out, const Field *field, GString *bundle)
{
    put_sorted(out, field->id, WIRE_BYTES);
    put_bytes(out, bundle->str, bundle->len);
    g_string_free(bundle, TRUE);
    return true;
}

static uint32_t value_bits(Sample sample)
{
    uint32_t bits;
    memcpy(&bits, &sample.value, sizeof bits);
    return bits;
}

static bool same_sample(Sample a, Sample b)
{
    return a.time == b.time && value_bits(a) == value_bits(b);
}

// The value's bytes are reversed, since those of a round number end in zeros.
static void put_sample(GString *out, Sample sample, uint32_t earlier)
{
    put_sorted(out, fold_sign((int64_t)sample.time - earlier), STEP_NEW);
    put_number(out, GUINT32_SWAP_LE_BE(value_bits(sample)));
}

static bool write_history(GString *out, const Field *field, const void *old, const void *value)
{
    const History before = old ? *(const History *)old : (History){}, after = *(const History *)value;
    GString *steps = g_string_sized_new(64);
    bool same = before.count == after.count;
    for (int i = 0, j = 0; j < after.count;) {
        int from = i, run = 0;
        while (from < before.count && before.samples[from].time < after.samples[j].time)
            from++;
        while (from + run < before.count && j + run < after.count &&
               same_sample(before.samples[from + run], after.samples[j + run]))
            run++;
        same = same && run == after.count;
        if (!run) {
            put_sample(steps, after.samples[j], j ? after.samples[j - 1].time : 0);
            j++;
            continue;
        }
        if (from > i)
            put_sorted(steps, (uint64_t)(from - i), STEP_MOVE);
        put_sorted(steps, (uint64_t)run, STEP_KEEP);
        i = from + run;
        j += run;
    }
    if (!same)
        return put_bundle(out, field, steps);
    g_string_free(steps, TRUE);
    return false;
}

// A history that is being read has room for the most samples or for none, so that it changes in place.
static Sample *history_room(Arena *arena, const Sample *samples, int count)
{
    return memcpy(ARENA_NEW(arena, Sample, HISTORY_LIMIT), samples, (size_t)count * sizeof *samples);
}

static bool read_history(Input *in, const Field *, Wire wire, void *value)
{
    if (wire != WIRE_BYTES)
        return false;
    History *history = value;
    Sample samples[HISTORY_LIMIT];
    uint64_t count = 0, cursor = 0;
    Input steps = take_bytes(in);
    while (steps.next != steps.end) {
        const uint64_t lead = take_number(&steps), number = lead >> SORT_BITS;
        const Step step = lead & SORT_MASK;
        const bool within = number && number <= (uint64_t)history->count - cursor;
        if (step == STEP_NEW && count < HISTORY_LIMIT) {
            const uint32_t low = (uint32_t)take_number(&steps), bits = GUINT32_SWAP_LE_BE(low);
            samples[count].time = (count ? samples[count - 1].time : 0) + (uint32_t)unfold_sign(number);
            memcpy(&samples[count++].value, &bits, sizeof bits);
        } else if (step == STEP_KEEP && within && count + number <= HISTORY_LIMIT) {
            memcpy(samples + count, history->samples + cursor, number * sizeof *samples);
            count += number;
            cursor += number;
        } else if (step == STEP_MOVE && within) {
            cursor += number;
        } else {
            input_fail(&steps);
        }
    }
    if (steps.failed)
        input_fail(in);
    if (history->samples)
        memcpy((Sample *)history->samples, samples, count * sizeof *samples);
    else if (input_spend(in, sizeof samples))
        history->samples = history_room(in->arena, samples, (int)count);
    history->count = history->samples ? (int)count : 0;
    return true;
}

static void own_history(Arena *arena, const Field *, void *value)
{
    History *history = value;
    history->samples = history->count ? history_room(arena, history->samples, history->count) : NULL;
}

const Codec HISTORY_CODEC = {.write = write_history, .read = read_history, .own = own_history};

static bool write_texts(GString *out, const Field *field, const void *old, const void *value)
{
    const GPtrArray *before = pointer_at(old), *after = pointer_at(value);
    const guint count = after ? after->len : 0;
    bool same = count == (before ? before->len : 0);
    for (guint i = 0; same && before && i < count; i++)
        same = text_is(before->pdata[i], after->pdata[i]);
    if (same)
        return false;
    GString *texts = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        put_text(texts, after->pdata[i]);
    return put_bundle(out, field, texts);
}

// The next text of a bundle, which is never NULL.
static char *take_entry(Input *in, Input *bundle, bool exact)
{
    const char *text = take_text(bundle, in->arena, exact);
    if (bundle->failed || !input_spend(in, ENTRY_COST)) {
        input_fail(in);
        input_fail(bundle);
    }
    return (char *)text_or(text, "");
}

static bool read_texts(Input *in, const Field *, Wire wire, void *value)
{
    if (wire != WIRE_BYTES)
        return false;
    GPtrArray *texts = *(GPtrArray **)value;
    g_ptr_array_set_size(texts, 0);
    for (Input bundle = take_bytes(in); bundle.next != bundle.end;)
        g_ptr_array_add(texts, take_entry(in, &bundle, false));
    return true;
}

static void blank_texts(Arena *arena, const Field *, void *value)
{
    *(GPtrArray **)value = arena_list(arena);
}

static void own_texts(Arena *arena, const Field *, void *value)
{
    GPtrArray *copies = arena_list(arena);
    const GPtrArray *texts = pointer_at(value);
    EACH (const char, text, texts)
        g_ptr_array_add(copies, arena_strdup(arena, text));
    *(GPtrArray **)value = copies;
}

const Codec TEXTS_CODEC = {.write = write_texts, .read = read_texts, .blank = blank_texts, .own = own_texts};

static gboolean differs_in(void *key, void *text, void *other)
{
    void *its = NULL;
    return !g_hash_table_lookup_extended(other, key, NULL, &its) || !text_is(its, text);
}

static bool write_map(GString *out, const Field *field, const void *old, const void *value)
{
    GHashTable *before = (GHashTable *)pointer_at(old), *after = (GHashTable *)pointer_at(value);
    const guint count = after ? g_hash_table_size(after) : 0;
    bool same = count == (before ? g_hash_table_size(before) : 0);
    g_autoptr(GString) pairs = g_string_new(NULL);
    GHashTableIter entries;
    if (after)
        g_hash_table_iter_init(&entries, after);
    for (void *key, *text; after && g_hash_table_iter_next(&entries, &key, &text);) {
        same = same && !differs_in(key, text, before);
        if (text) {
            put_text(pairs, key);
            put_text(pairs, text);
        }
    }
    return !same && put_bundle(out, field, g_steal_pointer(&pairs));
}

static bool read_map(Input *in, const Field *field, Wire wire, void *value)
{
    if (wire != WIRE_BYTES)
        return false;
    GHashTable *map = *(GHashTable **)value;
    g_hash_table_remove_all(map);
    input_spend(in, COLLECTION_COST);
    for (Input bundle = take_bytes(in); bundle.next != bundle.end;) {
        char *key = take_entry(in, &bundle, false);
        g_hash_table_insert(map, key, take_entry(in, &bundle, field->exact));
    }
    return true;
}

static void blank_map(Arena *arena, const Field *, void *value)
{
    *(GHashTable **)value = arena_map(arena);
}

static void own_map(Arena *arena, const Field *, void *value)
{
    GHashTable *copy = arena_map(arena);
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, *(GHashTable **)value);
    for (void *key, *text; g_hash_table_iter_next(&entries, &key, &text);)
        g_hash_table_insert(copy, arena_strdup(arena, key), arena_strdup(arena, text));
    *(GHashTable **)value = copy;
}

const Codec MAP_CODEC = {.write = write_map, .read = read_map, .blank = blank_map, .own = own_map};
