// Sums of work, and the names of its parts and causes.
#include "model/costs.h"

void work_add(Work *sum, const Work *work, double times)
{
    sum->reconciles += work->reconciles * times;
    sum->seconds += work->seconds * times;
    for (Part part = 0; part < PART_COUNT; part++)
        sum->parts[part] += work->parts[part] * times;
    for (Wake wake = 0; wake < WAKE_COUNT; wake++)
        sum->wakes[wake] += work->wakes[wake] * times;
}

bool work_is_none(const Work *work)
{
    double lines = work->reconciles;
    for (Wake wake = 0; wake < WAKE_COUNT; wake++)
        lines += work->wakes[wake];
    return lines == 0;
}

const char *part_name(Part part)
{
    static const char *const NAMES[PART_COUNT] = {
        [PART_GIT] = "git",     [PART_DIFF] = "diff",   [PART_LIVE] = "live",
        [PART_PATCH] = "patch", [PART_OTHER] = "other",
    };
    return NAMES[part];
}

const char *wake_name(Wake wake)
{
    static const char *const NAMES[WAKE_COUNT] = {
        [WAKE_OBJECTS] = "its objects", [WAKE_REQUEST] = "refresh", [WAKE_HARD_REQUEST] = "hard refresh",
        [WAKE_EXPIRY] = "expiry",       [WAKE_SPEC] = "its spec",   [WAKE_SYNC] = "sync",
        [WAKE_OTHER] = "other",
    };
    return NAMES[wake];
}
