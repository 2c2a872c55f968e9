// Text that is being written as an answer.
#pragma once

#include "util/arena.h"

typedef struct {
    GString *text;
    Arena *arena; // for whatever the writing needs
} Emitter;

// Its text, and every text that is returned below, lives in the arena.
Emitter emitter_new(Arena *arena);

// printf in which each ' of the format stands for ", so that JSON reads as JSON. Nothing is escaped.
void emit(Emitter *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The same, after a comma unless it is the first member or element.
void emit_next(Emitter *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
// A JSON string, of text whose only special characters are quotes, backslashes and newlines.
void emit_string(Emitter *out, const char *text);
// A JSON object, of "a=b,c=d".
void emit_pairs(Emitter *out, const char *pairs);

const char *emitter_time(const Emitter *out, double time);
const char *emitter_base64(const Emitter *out, const char *text);
