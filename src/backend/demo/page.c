#include "backend/demo/page.h"

#include "util/fnv.h"
#include "util/text.h"
#include "util/units.h"

#include <stdio.h>

Page page_new(Arena *arena)
{
    return (Page){arena_string(arena), arena};
}

// It prints in place, since this is where the demo spends its time.
G_GNUC_PRINTF(2, 0) static void emit_list(Page *page, const char *format, va_list arguments)
{
    enum { LONGEST_FORMAT = 2 * KIB, USUAL_SIZE = KIB };
    char quoted[LONGEST_FORMAT];
    const size_t length = strlen(format);
    g_assert(length < sizeof quoted);
    for (size_t i = 0; i <= length; i++)
        quoted[i] = (char)(format[i] == '\'' ? '"' : format[i]);

    const size_t start = page->text->len;
    va_list again;
    va_copy(again, arguments);
    g_string_set_size(page->text, start + USUAL_SIZE);
    const size_t size = (size_t)vsnprintf(page->text->str + start, USUAL_SIZE + 1, quoted, arguments);
    g_string_set_size(page->text, start + size);
    if (size > USUAL_SIZE)
        vsnprintf(page->text->str + start, size + 1, quoted, again);
    va_end(again);
}

void emit(Page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_list(page, format, arguments);
    va_end(arguments);
}

void emit_next(Page *page, const char *format, ...)
{
    if (page->text->len && !strchr("[{", page->text->str[page->text->len - 1]))
        g_string_append_c(page->text, ',');
    va_list arguments;
    va_start(arguments, format);
    emit_list(page, format, arguments);
    va_end(arguments);
}

void emit_string(Page *page, const char *text)
{
    const size_t start = page->text->len;
    char *out = g_string_set_size(page->text, start + 2 * strlen(text) + 2)->str + start;
    *out++ = '"';
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || *text == '\n')
            *out++ = '\\';
        *out++ = (char)(*text == '\n' ? 'n' : *text);
    }
    *out++ = '"';
    g_string_truncate(page->text, (size_t)(out - page->text->str));
}

void emit_pairs(Page *page, const char *pairs)
{
    g_string_append(page->text, "{\"");
    for (; *pairs; pairs++) {
        if (*pairs == '=' || *pairs == ',')
            g_string_append(page->text, *pairs == '=' ? "\":\"" : "\",\"");
        else
            g_string_append_c(page->text, *pairs);
    }
    g_string_append(page->text, "\"}");
}

const char *page_time(const Page *page, double time)
{
    return format_time(page->arena, time);
}

const char *page_base64(const Page *page, const char *text)
{
    return arena_own(page->arena, g_base64_encode((const guchar *)text, strlen(text)), g_free);
}

const char *made_up_hex(Arena *arena, const char *name, uint64_t number, int digits)
{
    char *hex = arena_alloc(arena, (size_t)digits + 1);
    uint64_t state = fnv64(FNV64_START + number, name, strlen(name));
    for (int i = 0; i < digits; i++) {
        state = (state ^ state >> 31) * UINT64_C(0x9e3779b97f4a7c15) + 1;
        hex[i] = "0123456789abcdef"[state >> 60];
    }
    return hex;
}

const char *made_up_uuid(Arena *arena, const char *name, uint64_t number)
{
    char *uuid = (char *)made_up_hex(arena, name, number, 36);
    uuid[8] = uuid[13] = uuid[18] = uuid[23] = '-';
    uuid[14] = '4';
    uuid[19] = 'a';
    return uuid;
}
