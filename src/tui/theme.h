// Themes: YAML files that give each role its colours.
#pragma once

#include "view/core/style.h"

constexpr int COLOUR_DEFAULT = -1;

typedef struct {
    int foreground, background; // in the 256-colour palette
    bool bold, dim, reverse, underline;
} Style;

typedef struct {
    Style styles[ROLE_COUNT];
} Theme;

// A path; else the user's theme of that name; else the built-in one. Roles that it omits keep the default's.
bool theme_load(Theme *theme, const char *name, GError **error);
// "a, b, c", to be freed.
char *theme_names(void);
// False if the terminal has too few colours for it, and so shows the default theme.
bool theme_apply(const Theme *theme);
