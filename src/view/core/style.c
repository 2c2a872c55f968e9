// Signs, their ASCII stand-ins, bars and sparklines.
#include "view/core/style.h"

#include <string.h>

// A sparkline stops short of the top of its row, and so of the sparkline above it.
constexpr int LEVELS = 6;

const char *role_mark(Role role)
{
    return role == ROLE_GOOD ? "● " : role == ROLE_WARNING ? "▲ " : role == ROLE_BAD ? "✖ " : "";
}

// As high as its highest dot, roughly.
static char braille_ascii(gunichar character)
{
    constexpr int TOP_ROWS = 0x1B;
    constexpr int THIRD_ROW = 0x24;
    return (char)(character & TOP_ROWS ? ':' : character & THIRD_ROW ? '.' : '_');
}

char glyph_ascii(gunichar character)
{
    static const char DRAWN[] = "●▲✖○▶◀▷◁»→↕▼…·×÷─│╭╮╰╯├┤┴└┄┆█▓▒░■▌▀▘▁▂▃▄▅▆▇¹²³⁴⁵⁶⁷⁸⁹",
                      PLAIN[] = "*!xo><><>>|v~-x/-|+++++++`-:#%=.#|  _.,-=+%123456789";
    if (character <= 0x7F)
        return (char)character;
    if ((character & ~0xFFU) == BRAILLE_BLANK)
        return braille_ascii(character);
    const char *found = g_utf8_strchr(DRAWN, -1, character);
    return (char)(found ? PLAIN[g_utf8_pointer_to_offset(DRAWN, found)] : '?');
}

const char *fit_name(Arena *arena, const char *text, int width)
{
    constexpr int SHORTEST = 8;
    const int size = (int)strlen(text), tail = width / 2;
    if (size <= width || width < SHORTEST || strchr(text, ' ') || !g_str_is_ascii(text))
        return text;
    return arena_printf(arena, "%.*s…%s", width - tail - 1, text, text + size - tail);
}

void share_columns(const int *amounts, int count, int width, int *widths)
{
    double total = 0;
    int left = width, largest = 0;
    for (int i = 0; i < count; i++)
        total += amounts[i];
    for (int i = 0; i < count; i++) {
        left -= widths[i] = amounts[i] ? (int)fmax(1, round(amounts[i] / total * width)) : 0;
        largest = amounts[i] > amounts[largest] ? i : largest;
    }
    if (total > 0)
        widths[largest] = MAX(widths[largest] + left, 1);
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
    const double start = now - SPARKLINE_SECONDS, step = (double)SPARKLINE_SECONDS / MAX(width, 1);
    // A queue that only ever holds an item or two should not look like a mountain range.
    const double top = fmax(history_peak(history, start, now), LEVELS - 1);
    for (int i = 0; i < width; i++) {
        const double peak = history_peak(history, start + i * step, start + (i + 1) * step);
        const double level = ceil(CLAMP(peak / top, 0, 1) * (LEVELS - 1));
        g_string_append_unichar(line, isnan(level) ? ' ' : 0x2581 + (gunichar)level);
    }
    return line->str;
}
