// The bytes of a frame: numbers, texts and tags, and how to pass over what is not understood.
#pragma once

#include "util/arena.h"

// What follows a tag. A struct is tagged values up to a 0, and a list is steps up to a 0.
typedef enum { WIRE_NUMBER, WIRE_BYTES, WIRE_STRUCT, WIRE_LIST } Wire;

// How a list follows from the one before, along which a cursor moves. Each has a number with it.
typedef enum {
    STEP_NEW,   // an item, as its difference from a blank one; with the number 0 it is the list's end
    STEP_KEEP,  // that many items
    STEP_MOVE,  // the cursor, by a signed distance
    STEP_PATCH, // keeps that many items, and changes the next
} Step;

// A tag or a step is a number with one of four sorts in its lowest bits.
constexpr int SORT_BITS = 2;
constexpr int SORT_MASK = 3;

// Once it has failed, it gives zeros, which end every loop.
typedef struct {
    const char *next, *end;
    bool failed;
    gint64 allowance; // of memory and work, so that a small file cannot ask for much of either
    Arena *arena;     // of the record that is being read
} Input;

void put_number(GString *out, uint64_t number);
void put_sorted(GString *out, uint64_t number, unsigned sort);
// These two take NULL too.
void put_bytes(GString *out, const char *bytes, size_t size);
void put_text(GString *out, const char *text);

void input_fail(Input *in);
// False if that is more than is left.
bool input_spend(Input *in, size_t amount);
uint64_t take_number(Input *in);
// Their `next` is NULL for NULL.
Input take_bytes(Input *in);
// A copy in the arena. Unless it is to be exact, it is safe to show.
const char *take_text(Input *in, Arena *arena, bool exact);
void skip_value(Input *in, Wire wire);

static inline uint64_t fold_sign(int64_t number)
{
    return (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);
}

static inline int64_t unfold_sign(uint64_t number)
{
    return (int64_t)(number >> 1 ^ (number & 1 ? UINT64_MAX : 0));
}
