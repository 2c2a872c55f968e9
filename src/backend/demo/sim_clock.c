// Fires the demo's timers from libev, by the wall clock or in a rush.
#include "backend/demo/sim_clock.h"

#include "util/base.h"

// Time that a suspended or busy process has missed is dropped, not caught up with.
constexpr double LONGEST_JUMP = 1.0;

static double wall_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static bool is_on_wall_time(const SimClock *clock)
{
    return clock->follows_wall && clock->now >= clock->rush_until;
}

double sim_clock_now(const SimClock *clock)
{
    return clock->now + (is_on_wall_time(clock) ? fmin(wall_seconds() - clock->wall, LONGEST_JUMP) : 0);
}

static void plan_turn(SimClock *clock)
{
    const double wait = timer_queue_next_time(clock->timers) - sim_clock_now(clock);
    const bool at_once = wait <= 0 || clock->now < clock->rush_until;
    ev_timer_stop(clock->loop, &clock->turn);
    if (!at_once && !clock->follows_wall)
        return;
    ev_timer_set(&clock->turn, at_once ? 0 : fmin(wait, LONGEST_JUMP), 0);
    ev_timer_start(clock->loop, &clock->turn);
}

static void set_now(SimClock *clock, double now)
{
    clock->now = now;
    clock->wall = wall_seconds();
}

static void on_turn(struct ev_loop *, ev_timer *turn, int)
{
    SimClock *clock = turn->data;
    const double next = timer_queue_next_time(clock->timers);
    set_now(clock, fmax(sim_clock_now(clock), fmin(next, clock->rush_until)));
    if (next <= clock->now)
        timer_queue_fire_next(clock->timers);
    plan_turn(clock);
}

void sim_clock_start(SimClock *clock, struct ev_loop *loop, double now, bool follows_wall)
{
    *clock = (SimClock){.loop = loop, .timers = timer_queue_new(), .follows_wall = follows_wall};
    set_now(clock, now);
    ev_init(&clock->turn, on_turn);
    clock->turn.data = clock;
}

void sim_clock_stop(SimClock *clock)
{
    ev_timer_stop(clock->loop, &clock->turn);
    timer_queue_free(clock->timers);
}

Handle sim_clock_after(SimClock *clock, double seconds, void (*fire)(void *context), void *context)
{
    const Handle handle =
        timer_queue_add(clock->timers, sim_clock_now(clock) + fmax(seconds, 0), fire, context);
    plan_turn(clock);
    return handle;
}

void sim_clock_rush_until(SimClock *clock, double time)
{
    set_now(clock, sim_clock_now(clock));
    clock->rush_until = fmax(clock->rush_until, time);
    plan_turn(clock);
}
