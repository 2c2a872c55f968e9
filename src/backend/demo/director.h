// Keeps the world in step with the clock, and plays the scenario's steps on it.
#pragma once

#include "backend/demo/demo.h"
#include "backend/demo/sim_clock.h"
#include "backend/demo/world.h"

typedef struct {
    const Scenario *scenario;
    DemoClock mode;
    bool plays;
    SimClock clock;
    World *world;
    double warm_at; // when the warm-up ends
    int played;
    int owed;         // steps that play in a rush, one after the other
    double next_at;   // when the step on show has had its time
    double paused_at; // or NAN
} Director;

// The scenario must outlive the director. Stopping frees the world and the timers.
void director_start(Director *director, struct ev_loop *loop, const Scenario *scenario,
                    const DemoOptions *options);
void director_stop(Director *director);
// The world as it is now.
World *director_world(Director *director);
// How long Redis takes to answer just now.
double director_redis_latency(const Director *director);
// On a pinned clock, lets time pass for what has just been done to play out.
void director_allow(Director *director, double seconds);

StageState director_state(const Director *director);
void director_toggle_pause(Director *director);
void director_step(Director *director);
