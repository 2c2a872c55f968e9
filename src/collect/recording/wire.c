// Numbers take seven bits to a byte, lowest first. Bytes follow their count plus one, so that 0 is NULL.
#include "collect/recording/wire.h"

#include "util/text.h"

constexpr int MORE = 0x80;
constexpr int DEEPEST = 16;

void put_number(GString *out, uint64_t number)
{
    for (; number >= MORE; number >>= 7)
        g_string_append_c(out, (char)(number | MORE));
    g_string_append_c(out, (char)number);
}

void put_sorted(GString *out, uint64_t number, unsigned sort)
{
    put_number(out, number << SORT_BITS | sort);
}

void put_bytes(GString *out, const char *bytes, size_t size)
{
    put_number(out, bytes ? size + 1 : 0);
    if (bytes)
        g_string_append_len(out, bytes, (gssize)size);
}

void put_text(GString *out, const char *text)
{
    put_bytes(out, text, text ? strlen(text) : 0);
}

void input_fail(Input *in)
{
    in->failed = true;
    in->next = in->end;
}

bool input_spend(Input *in, size_t amount)
{
    in->allowance -= (gint64)amount;
    if (in->allowance < 0)
        input_fail(in);
    return !in->failed;
}

uint64_t take_number(Input *in)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && in->next != in->end; shift += 7) {
        const uint8_t byte = (uint8_t)*in->next++;
        number |= (uint64_t)(byte & (MORE - 1)) << shift;
        if (byte < MORE)
            return number;
    }
    input_fail(in);
    return 0;
}

Input take_bytes(Input *in)
{
    const uint64_t size = take_number(in);
    if (size && size - 1 > (uint64_t)(in->end - in->next))
        input_fail(in);
    if (!size || in->failed)
        return (Input){.next = NULL};
    const char *start = in->next;
    in->next += size - 1;
    return (Input){.next = start, .end = in->next};
}

const char *take_text(Input *in, Arena *arena, bool exact)
{
    const Input bytes = take_bytes(in);
    if (!bytes.next)
        return NULL;
    const size_t size = (size_t)(bytes.end - bytes.next);
    const char *text = arena_strndup(arena, bytes.next, size);
    bool plain = size <= MESSAGE_LIMIT;
    for (size_t i = 0; i < size; i++)
        plain &= text[i] >= ' ' && text[i] <= '~';
    return exact || plain ? text : text_clean(arena, text, MESSAGE_LIMIT);
}

static void skip_nested(Input *in, Wire wire, int depth)
{
    if (depth > DEEPEST) {
        input_fail(in);
    } else if (wire == WIRE_NUMBER) {
        take_number(in);
    } else if (wire == WIRE_BYTES) {
        take_bytes(in);
    } else {
        for (uint64_t lead; (lead = take_number(in));) {
            const unsigned sort = lead & SORT_MASK;
            if (wire == WIRE_STRUCT)
                skip_nested(in, sort, depth + 1);
            else if (sort == STEP_NEW || sort == STEP_PATCH)
                skip_nested(in, WIRE_STRUCT, depth + 1);
        }
    }
}

void skip_value(Input *in, Wire wire)
{
    skip_nested(in, wire, 0);
}
