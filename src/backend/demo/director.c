// Decides when each step of a scenario plays, on each kind of clock.
#include "backend/demo/director.h"

#include "backend/demo/changes.h"

// 2026-03-10T09:00:00Z, for the runs that must be the same every time.
constexpr double FIXED_DATE = 1773133200.0;

constexpr int WARM_UP_SECONDS = 5 * MINUTE;
constexpr int USUAL_APPS = 1000;
constexpr int MOST_APPS_TO_WARM_UP = 20000;

// History costs as much as the fleet is large, so a large one gets less of it.
static double warm_up_seconds(int apps)
{
    return apps > MOST_APPS_TO_WARM_UP ? 1 : floor(WARM_UP_SECONDS * fmin(1, 1.5 * USUAL_APPS / apps));
}

static bool has_next(const Director *director)
{
    return director->played < (int)director->scenario->steps->len;
}

static void play_next(Director *director)
{
    const ScenarioStep *step = director->scenario->steps->pdata[director->played++];
    const double now = director->world->now;
    const bool whole = director->owed > 0;
    director->owed -= whole;
    director->next_at = now + step->skip + step->hold;
    if (!isnan(director->paused_at))
        director->paused_at = now + step->skip;
    changes_play(director->world, step);
    sim_clock_rush_until(&director->clock, whole ? director->next_at : now + step->skip);
}

static bool plays_next(const Director *director)
{
    return has_next(director) && (director->owed || (director->plays && isnan(director->paused_at)));
}

static void run_until(Director *director, double time)
{
    while (plays_next(director) && director->next_at <= time) {
        world_run_until(director->world, director->next_at);
        play_next(director);
    }
    world_run_until(director->world, time);
}

World *director_world(Director *director)
{
    run_until(director, sim_clock_now(&director->clock));
    return director->world;
}

// Lets the next step play on time, even if the clock stands still by then.
static void catch_up(void *context)
{
    Director *director = context;
    director_world(director);
    if (director->owed)
        sim_clock_after(&director->clock, director->next_at - sim_clock_now(&director->clock), catch_up,
                        director);
}

void director_start(Director *director, struct ev_loop *loop, const Scenario *scenario,
                    const DemoOptions *options)
{
    const bool real = options->clock == DEMO_CLOCK_REAL;
    const double warm_up = warm_up_seconds(scenario->fleet.apps);
    const double warm_at = real ? floor(ev_time()) : FIXED_DATE;
    *director = (Director){.scenario = scenario,
                           .mode = options->clock,
                           .plays = real,
                           .world = world_new(&scenario->fleet, options->seed, warm_at - warm_up),
                           .warm_at = warm_at,
                           .owed = options->steps,
                           .next_at = warm_at,
                           .paused_at = NAN};
    sim_clock_start(&director->clock, loop, warm_at - warm_up, real);
    sim_clock_rush_until(&director->clock, warm_at);
    if (options->clock != DEMO_CLOCK_RUSHED) {
        catch_up(director);
        return;
    }
    // A command looks once, so it needs no history.
    while (director->owed)
        run_until(director, director->next_at);
    run_until(director, director->next_at);
    director->clock.now = director->world->now;
    director->plays = options->watched;
    sim_clock_rush_until(&director->clock, INFINITY);
}

void director_stop(Director *director)
{
    sim_clock_stop(&director->clock);
    world_free(director->world);
}

// The collector scans a slow Redis less often, which makes the distant past cheap.
double director_redis_latency(const Director *director)
{
    const double now = director->clock.now;
    return now > director->world->born_at + 1 && now < director->warm_at - 2 * MINUTE ? 0.25 : 0;
}

void director_allow(Director *director, double seconds)
{
    if (director->mode == DEMO_CLOCK_PINNED)
        sim_clock_rush_until(&director->clock, sim_clock_now(&director->clock) + seconds);
}

StageState director_state(const Director *director)
{
    const GPtrArray *steps = director->scenario->steps;
    const ScenarioStep *step = director->played ? steps->pdata[director->played - 1] : NULL;
    return (StageState){.title = director->scenario->title,
                        .caption = step ? step->caption : NULL,
                        .pane = step ? step->pane : NULL,
                        .group = step ? step->group : NULL,
                        .step = director->played,
                        .step_count = (int)steps->len,
                        .paused = !isnan(director->paused_at)};
}

void director_toggle_pause(Director *director)
{
    const double now = director_world(director)->now;
    if (isnan(director->paused_at)) {
        director->paused_at = now;
        return;
    }
    if (director->mode == DEMO_CLOCK_REAL && director->played)
        director->next_at += fmax(0, now - director->paused_at);
    director->paused_at = NAN;
}

// On a pinned clock a step waits for the rush before it, so that it matters not when its key is pressed.
void director_step(Director *director)
{
    director_world(director);
    if (director->played + director->owed >= (int)director->scenario->steps->len)
        return;
    if (director->mode != DEMO_CLOCK_PINNED) {
        play_next(director);
        return;
    }
    director->owed++;
    if (director->owed == 1) {
        director->next_at = director->clock.rush_until;
        catch_up(director);
    }
}
