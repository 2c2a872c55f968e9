// Shares a few milliseconds of each turn of the loop among all who have work, in whichever backend.
// Nobody works a second time before all who were passed over have worked once.
#pragma once

#include <ev.h>

// The owner fills in the first field.
typedef struct {
    double seconds; // of a turn, after which nobody else starts
    unsigned turn, round;
    double turn_started;
    bool passed_over; // somebody, in this turn
} Rota;

// `round` is the worker's own, and starts at 0. If the answer is no, it must ask again in the next turn.
bool rota_admits(Rota *rota, struct ev_loop *loop, unsigned *round);
