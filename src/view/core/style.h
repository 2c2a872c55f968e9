// What text means, for a theme to colour. Colour is never the only signal.
#pragma once

#include "model/history.h"
#include "util/arena.h"

typedef enum {
    ROLE_PLAIN,
    ROLE_DIM,
    ROLE_TITLE,
    ROLE_ACCENT,
    ROLE_GOOD,
    ROLE_WARNING,
    ROLE_BAD,
    ROLE_PREDICTED,
    ROLE_SIMULATED,
    ROLE_ADDED,
    ROLE_REMOVED,
    ROLE_BORDER,
    ROLE_SELECTED,
    ROLE_BADGE,
    ROLE_COUNT,
} Role;

constexpr int BRAILLE_BLANK = 0x2800;
constexpr int SPARKLINE_SECONDS = 5 * MINUTE;

// The sign that says the same as the role's colour, and a space; "" if it has none.
const char *role_mark(Role role);
// The stand-in, one column wide, for a character that we draw with; any other comes back as "?".
char glyph_ascii(gunichar character);

// Names differ at their ends, so it is their middle that goes. Other text is left as it is.
const char *fit_name(Arena *arena, const char *text, int width);
// Shares `width` among the amounts. However small one is, it gets a column unless it is 0.
void share_columns(const int *amounts, int count, int width, int *widths);
const char *draw_bar(Arena *arena, double fraction, int width);
// The last five minutes.
const char *draw_history(Arena *arena, History history, double now, int width);
