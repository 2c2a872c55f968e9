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

// The sign that says the same as the role's colour, and a space; "" if it has none.
const char *role_mark(Role role);
// The stand-in, one column wide, for a character that we draw with; any other comes back as "?".
char glyph_ascii(gunichar character);

const char *draw_bar(Arena *arena, double fraction, int width);
// The last five minutes.
const char *draw_history(Arena *arena, History history, double now, int width);
