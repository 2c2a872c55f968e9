// The codecs of single numbers and texts.
#include "collect/recording/shape.h"

#include "model/cache.h"
#include "model/metrics.h"
#include "util/text.h"

// A double is stored as a distance: between whole numbers, or else between the bits. One that is too far
// from the old one for that is stored as bytes.
enum { BY_WHOLE, BY_BITS };
constexpr double LARGEST_WHOLE = 1e15;

static bool is_whole(double number)
{
    return fabs(number) <= LARGEST_WHOLE && number == (double)(int64_t)number;
}

static uint64_t bits_of(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static int64_t whole_or_zero(double number)
{
    return is_whole(number) ? (int64_t)number : 0;
}

static bool put_double(GString *out, const Field *field, double old, double number)
{
    if (old == number || (isnan(old) && isnan(number)))
        return false;
    const uint64_t distance = fold_sign((int64_t)(bits_of(number) - bits_of(old)));
    if (is_whole(number)) {
        put_sorted(out, field->id, WIRE_NUMBER);
        put_number(out, fold_sign((int64_t)number - whole_or_zero(old)) << 1 | BY_WHOLE);
    } else if (!isnan(old) && !isnan(number) && distance >> 55 == 0) {
        put_sorted(out, field->id, WIRE_NUMBER);
        put_number(out, distance << 1 | BY_BITS);
    } else {
        const uint64_t bits = GUINT64_TO_LE(bits_of(number));
        put_sorted(out, field->id, WIRE_BYTES);
        put_bytes(out, (const char *)&bits, sizeof bits);
    }
    return true;
}

static bool write_double(GString *out, const Field *field, const void *old, const void *value)
{
    return put_double(out, field, old ? *(const double *)old : NAN, *(const double *)value);
}

static bool write_second(GString *out, const Field *field, const void *old, const void *value)
{
    return put_double(out, field, old ? floor(*(const double *)old) : NAN, floor(*(const double *)value));
}

static bool read_double(Input *in, const Field *, Wire wire, void *value)
{
    double *number = value;
    if (wire == WIRE_NUMBER) {
        const uint64_t code = take_number(in);
        const int64_t distance = unfold_sign(code >> 1);
        const uint64_t bits = bits_of(*number) + (uint64_t)distance;
        if ((code & 1) == BY_BITS)
            memcpy(number, &bits, sizeof bits);
        else
            *number = (double)(whole_or_zero(*number) + distance);
    } else if (wire == WIRE_BYTES) {
        const Input bytes = take_bytes(in);
        uint64_t bits = 0;
        if (bytes.next && bytes.end - bytes.next == sizeof bits)
            memcpy(&bits, bytes.next, sizeof bits);
        else
            input_fail(in);
        bits = GUINT64_FROM_LE(bits);
        memcpy(number, &bits, sizeof bits);
    }
    return wire == WIRE_NUMBER || wire == WIRE_BYTES;
}

static void blank_double(Arena *, const Field *, void *value)
{
    *(double *)value = NAN;
}

const Codec DOUBLE_CODEC = {.write = write_double, .read = read_double, .blank = blank_double};
const Codec SECOND_CODEC = {.write = write_second, .read = read_double, .blank = blank_double};

static bool put_integer(GString *out, const Field *field, int64_t old, int64_t number)
{
    if (old != number) {
        put_sorted(out, field->id, WIRE_NUMBER);
        put_number(out, fold_sign(number));
    }
    return old != number;
}

static int64_t take_integer(Input *in, int64_t least, int64_t most)
{
    const int64_t number = unfold_sign(take_number(in));
    if (number < least || number > most)
        input_fail(in);
    return in->failed ? 0 : number;
}

static bool write_int(GString *out, const Field *field, const void *old, const void *value)
{
    return put_integer(out, field, old ? *(const int *)old : 0, *(const int *)value);
}

static bool read_int(Input *in, const Field *, Wire wire, void *value)
{
    if (wire == WIRE_NUMBER)
        *(int *)value = (int)take_integer(in, INT_MIN, INT_MAX);
    return wire == WIRE_NUMBER;
}

static bool write_unsigned(GString *out, const Field *field, const void *old, const void *value)
{
    return put_integer(out, field, old ? *(const unsigned *)old : 0, *(const unsigned *)value);
}

static bool read_unsigned(Input *in, const Field *field, Wire wire, void *value)
{
    if (wire == WIRE_NUMBER)
        *(unsigned *)value = (unsigned)take_integer(in, 0, field->most);
    return wire == WIRE_NUMBER;
}

static bool write_bool(GString *out, const Field *field, const void *old, const void *value)
{
    return put_integer(out, field, old && *(const bool *)old, *(const bool *)value);
}

static bool read_bool(Input *in, const Field *, Wire wire, void *value)
{
    if (wire == WIRE_NUMBER)
        *(bool *)value = take_integer(in, 0, 1);
    return wire == WIRE_NUMBER;
}

const Codec INT_CODEC = {.write = write_int, .read = read_int};
const Codec UNSIGNED_CODEC = {.write = write_unsigned, .read = read_unsigned};
const Codec BOOL_CODEC = {.write = write_bool, .read = read_bool};

static bool put_other_text(GString *out, const Field *field, const char *old, const char *text)
{
    if (text_is(old, text))
        return false;
    g_autoptr(Arena) scratch = field->mask && text ? arena_new(512) : NULL;
    put_sorted(out, field->id, WIRE_BYTES);
    put_text(out, scratch ? field->mask(scratch, text) : text);
    return true;
}

static bool write_text(GString *out, const Field *field, const void *old, const void *value)
{
    return put_other_text(out, field, pointer_at(old), pointer_at(value));
}

static bool read_text(Input *in, const Field *field, Wire wire, void *value)
{
    if (wire != WIRE_BYTES)
        return false;
    const char *text = take_text(in, in->arena, field->exact);
    *(const char **)value = text || !field->required ? text : "";
    return true;
}

static void blank_text(Arena *, const Field *field, void *value)
{
    *(const char **)value = field->required ? "" : NULL;
}

static void own_text(Arena *arena, const Field *, void *value)
{
    *(const char **)value = arena_strdup(arena, pointer_at(value));
}

const Codec TEXT_CODEC = {.write = write_text, .read = read_text, .blank = blank_text, .own = own_text};

// A Family and a ClusterMetrics are each stored as their first member, which names them.
static bool write_named(GString *out, const Field *field, const void *old, const void *value)
{
    static_assert(offsetof(Family, name) == 0 && offsetof(ClusterMetrics, server) == 0, "names come first");
    return write_text(out, field, pointer_at(old), pointer_at(value));
}

static bool read_family(Input *in, const Field *, Wire wire, void *value)
{
    if (wire != WIRE_BYTES)
        return false;
    const char *name = take_text(in, in->arena, false);
    const Family *family = FAMILIES;
    while (family < FAMILY_OTHER && !text_is(family->name, name))
        family++;
    *(const Family **)value = name ? family : NULL;
    return true;
}

// It has only its server, by which the scrape's `finish` finds the real one.
static bool read_cluster(Input *in, const Field *, Wire wire, void *value)
{
    if (wire != WIRE_BYTES)
        return false;
    const char *server = take_text(in, in->arena, false);
    const bool named = server && input_spend(in, sizeof(ClusterMetrics));
    ClusterMetrics *cluster = named ? ARENA_NEW(in->arena, ClusterMetrics, 1) : NULL;
    if (cluster)
        cluster->server = server;
    *(const ClusterMetrics **)value = cluster;
    return true;
}

const Codec FAMILY_CODEC = {.write = write_named, .read = read_family};
const Codec CLUSTER_CODEC = {.write = write_named, .read = read_cluster};
