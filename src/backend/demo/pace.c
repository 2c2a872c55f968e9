#include "backend/demo/pace.h"

#include "util/base.h"

// Time that a suspended or busy process has missed is dropped, not caught up with.
#define LONGEST_JUMP 1.0

static double wall_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static bool is_on_wall_time(const Pace *pace)
{
    return pace->follows_wall && pace->now >= pace->rush_until;
}

double pace_now(const Pace *pace)
{
    return pace->now + (is_on_wall_time(pace) ? fmin(wall_seconds() - pace->wall, LONGEST_JUMP) : 0);
}

static void plan_turn(Pace *pace)
{
    const double wait = agenda_next_time(pace->timers) - pace_now(pace);
    const bool at_once = wait <= 0 || pace->now < pace->rush_until;
    ev_timer_stop(pace->loop, &pace->turn);
    if (!at_once && !pace->follows_wall)
        return;
    ev_timer_set(&pace->turn, at_once ? 0 : fmin(wait, LONGEST_JUMP), 0);
    ev_timer_start(pace->loop, &pace->turn);
}

static void set_now(Pace *pace, double now)
{
    pace->now = now;
    pace->wall = wall_seconds();
}

static void on_turn(struct ev_loop *loop UNUSED, ev_timer *turn, int events UNUSED)
{
    Pace *pace = turn->data;
    const double next = agenda_next_time(pace->timers);
    set_now(pace, fmax(pace_now(pace), fmin(next, pace->rush_until)));
    if (next <= pace->now)
        agenda_fire_next(pace->timers);
    plan_turn(pace);
}

void pace_start(Pace *pace, struct ev_loop *loop, double now, bool follows_wall)
{
    *pace = (Pace){loop, .timers = agenda_new(), .follows_wall = follows_wall};
    set_now(pace, now);
    ev_init(&pace->turn, on_turn);
    pace->turn.data = pace;
}

void pace_stop(Pace *pace)
{
    ev_timer_stop(pace->loop, &pace->turn);
    agenda_free(pace->timers);
}

Handle pace_after(Pace *pace, double seconds, void (*fire)(void *context), void *context)
{
    const Handle handle = agenda_add(pace->timers, pace_now(pace) + fmax(seconds, 0), fire, context);
    plan_turn(pace);
    return handle;
}

void pace_rush_until(Pace *pace, double time)
{
    set_now(pace, pace_now(pace));
    pace->rush_until = fmax(pace->rush_until, time);
    plan_turn(pace);
}
