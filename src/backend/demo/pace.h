// The demo's virtual clock. It fires one timer in each turn of the loop, so that keys get theirs.
#pragma once

#include "backend/demo/agenda.h"

#include <ev.h>

typedef struct {
    struct ev_loop *loop;
    ev_timer turn;
    Agenda *timers;
    double now;
    double rush_until; // up to this time it jumps from timer to timer
    bool follows_wall; // after that; else it stands still
    double wall;       // when `now` was last set
} Pace;

void pace_start(Pace *pace, struct ev_loop *loop, double now, bool follows_wall);
void pace_stop(Pace *pace);

double pace_now(const Pace *pace);
Handle pace_after(Pace *pace, double seconds, void (*fire)(void *context), void *context);
void pace_rush_until(Pace *pace, double time);
