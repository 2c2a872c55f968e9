// Signs, their ASCII stand-ins, bars and sparklines.
#include "view/core/style.h"

enum { HISTORY_SECONDS = 5 * MINUTE, LEVELS = 8 };

const char *role_mark(Role role)
{
    return role == ROLE_GOOD ? "● " : role == ROLE_WARNING ? "▲ " : role == ROLE_BAD ? "✖ " : "";
}

char glyph_ascii(gunichar character)
{
    static const char DRAWN[] = "●▲✖○▶◀→↕▼…·×÷─│╭╮╰╯├└█■▁▂▃▄▅▆▇", PLAIN[] = "*!xo><>|v~-x/-|+++++`##_.,-=+%";
    const char *found = character > 0x7F ? g_utf8_strchr(DRAWN, -1, character) : NULL;
    return (char)(found              ? PLAIN[g_utf8_pointer_to_offset(DRAWN, found)]
                  : character > 0x7F ? '?'
                                     : (int)character);
}

const char *draw_bar(Arena *arena, double fraction, int width)
{
    GString *bar = arena_string(arena);
    const double filled = fraction > 0 ? fmax(1, round(fraction * width)) : 0;
    for (int i = 0; i < width && !isnan(fraction); i++)
        g_string_append(bar, i < filled ? "■" : "·");
    return bar->str;
}

const char *draw_history(Arena *arena, History history, double now, int width)
{
    GString *line = arena_string(arena);
    const double start = now - HISTORY_SECONDS, step = (double)HISTORY_SECONDS / MAX(width, 1);
    // A queue that only ever holds an item or two should not look like a mountain range.
    const double top = fmax(history_peak(history, start, now), LEVELS - 1);
    for (int i = 0; i < width; i++) {
        const double peak = history_peak(history, start + i * step, start + (i + 1) * step);
        const double level = ceil(CLAMP(peak / top, 0, 1) * (LEVELS - 1));
        g_string_append_unichar(line, isnan(level) ? ' ' : 0x2581 + (gunichar)level);
    }
    return line->str;
}
