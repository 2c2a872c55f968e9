// Formats JSON and metrics straight into a growing string.
#include "backend/demo/emit.h"

#include "util/text.h"
#include "util/units.h"

#include <stdio.h>

Emitter emitter_new(Arena *arena)
{
    return (Emitter){.text = arena_string(arena), .arena = arena};
}

// It prints in place, since this is where the demo spends its time.
G_GNUC_PRINTF(2, 0) static void emit_list(Emitter *out, const char *format, va_list arguments)
{
    constexpr int LONGEST_FORMAT = 2 * KIB;
    constexpr int USUAL_SIZE = KIB;
    char quoted[LONGEST_FORMAT];
    const size_t length = strlen(format);
    g_assert(length < sizeof quoted);
    for (size_t i = 0; i <= length; i++)
        quoted[i] = (char)(format[i] == '\'' ? '"' : format[i]);

    const size_t start = out->text->len;
    va_list again;
    va_copy(again, arguments);
    g_string_set_size(out->text, start + USUAL_SIZE);
    const size_t size = (size_t)vsnprintf(out->text->str + start, USUAL_SIZE + 1, quoted, arguments);
    g_string_set_size(out->text, start + size);
    if (size > USUAL_SIZE)
        vsnprintf(out->text->str + start, size + 1, quoted, again);
    va_end(again);
}

void emit(Emitter *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_list(out, format, arguments);
    va_end(arguments);
}

void emit_next(Emitter *out, const char *format, ...)
{
    if (out->text->len && !strchr("[{", out->text->str[out->text->len - 1]))
        g_string_append_c(out->text, ',');
    va_list arguments;
    va_start(arguments, format);
    emit_list(out, format, arguments);
    va_end(arguments);
}

void emit_string(Emitter *out, const char *text)
{
    const size_t start = out->text->len;
    char *cursor = g_string_set_size(out->text, start + 2 * strlen(text) + 2)->str + start;
    *cursor++ = '"';
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || *text == '\n')
            *cursor++ = '\\';
        *cursor++ = (char)(*text == '\n' ? 'n' : *text);
    }
    *cursor++ = '"';
    g_string_truncate(out->text, (size_t)(cursor - out->text->str));
}

void emit_pairs(Emitter *out, const char *pairs)
{
    g_string_append(out->text, "{\"");
    for (; *pairs; pairs++) {
        if (*pairs == '=' || *pairs == ',')
            g_string_append(out->text, *pairs == '=' ? "\":\"" : "\",\"");
        else
            g_string_append_c(out->text, *pairs);
    }
    g_string_append(out->text, "\"}");
}

const char *emitter_time(const Emitter *out, double time)
{
    return format_time(out->arena, time);
}

const char *emitter_base64(const Emitter *out, const char *text)
{
    return arena_own(out->arena, g_base64_encode((const guchar *)text, strlen(text)), g_free);
}
