// Turns what the terminal sends into keys, clicks and pasted text.
//
// curses' own decoding waits after every Esc, knows only the one TERM that kubectl exec gets wrong, and
// passes an unknown sequence on as letters, which here would be commands.
#pragma once

#include "tui/terminal.h"

typedef struct {
    void (*handle)(void *context, const Input *input);
    void *context;
    bool pasting;
    char pending[32]; // the start of a sequence or of a character
    size_t pending_size;
} Keyboard;

// False if there was nothing to read.
bool keyboard_read(Keyboard *keyboard);
void keyboard_feed(Keyboard *keyboard, const char *bytes, size_t size);
