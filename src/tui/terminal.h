// The terminal: taking it over, giving it back whatever happens, and reading it.
#pragma once

#include "tui/layout.h"

#include <ev.h>

typedef enum { INPUT_KEY, INPUT_PASTE, INPUT_CLICK, INPUT_WHEEL, INPUT_RESIZE, INPUT_DRAINED } InputType;

// A key is a character, or one of curses' codes plus this.
constexpr int FUNCTION_KEY = 0x200000;
constexpr int KEY_ESCAPE = 27;
#define CONTROL(letter) ((letter) & 0x1F)

typedef struct {
    InputType type;
    int key; // also a pasted character, or the wheel's direction
    int x, y;
    bool alone; // nothing else came with it, as when a person types
} Input;

typedef struct Terminal Terminal;

Terminal *terminal_new(void (*handle)(void *context, const Input *input), void *context, bool ascii);
bool terminal_start(Terminal *terminal, GError **error);
// Restores the terminal, and returns the exit status: 0, or that of the signal which ended the loop.
int terminal_free(Terminal *terminal);

Rect terminal_size(const Terminal *terminal);
bool terminal_is_ours(const Terminal *terminal);
// For a credential plugin that has to ask something.
void terminal_lend(void *terminal);
void terminal_reclaim(void *terminal);
void terminal_suspend(Terminal *terminal);
// OSC 52. False if the text is too long for that.
bool terminal_copy(const char *text);
