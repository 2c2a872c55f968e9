// The demo's virtual clock. It fires one timer in each turn of the loop, so that keys get theirs.
#pragma once

#include "backend/demo/timer_queue.h"

#include <ev.h>

typedef struct {
    struct ev_loop *loop;
    ev_timer turn;
    TimerQueue *timers;
    double now;
    double rush_until; // up to this time it jumps from timer to timer
    bool follows_wall; // after that; else it stands still
    double wall;       // when `now` was last set
} SimClock;

void sim_clock_start(SimClock *clock, struct ev_loop *loop, double now, bool follows_wall);
void sim_clock_stop(SimClock *clock);

double sim_clock_now(const SimClock *clock);
Handle sim_clock_after(SimClock *clock, double seconds, void (*fire)(void *context), void *context);
void sim_clock_rush_until(SimClock *clock, double time);
