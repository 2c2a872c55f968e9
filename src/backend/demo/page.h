// Text that is being written as an answer.
#pragma once

#include "util/arena.h"

typedef struct {
    GString *text;
    Arena *arena; // for whatever the writing needs
} Page;

Page page_new(Arena *arena);

// printf in which each ' of the format stands for ", so that JSON reads as JSON. Nothing is escaped.
void emit(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The same, after a comma unless it is the first member or element.
void emit_next(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
// A JSON string, of text whose only special characters are quotes, backslashes and newlines.
void emit_string(Page *page, const char *text);
// A JSON object, of "a=b,c=d".
void emit_pairs(Page *page, const char *pairs);

const char *page_time(const Page *page, double time);
const char *page_base64(const Page *page, const char *text);
// Hex digits that depend on nothing but the name and the number.
const char *made_up_hex(Arena *arena, const char *name, uint64_t number, int digits);
const char *made_up_uuid(Arena *arena, const char *name, uint64_t number);
