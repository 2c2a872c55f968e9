// The process has one terminal, and logins take turns at it.
#pragma once

#include "backend/live/net.h"

// The owner fills in both fields. `granted` fires when the turn comes after a wait.
typedef struct {
    Net *net;
    ev_timer granted;
} TerminalTurn;

bool terminal_turn_is_free(void);
// True if it has the turn now. Otherwise it waits in line, and must stay where it is.
bool terminal_turn_ask(TerminalTurn *turn);
// Gives up the turn or the place in line. Harmless if it has neither.
void terminal_turn_end(TerminalTurn *turn);
