// Five-field cron schedules, as Argo CD's sync windows read them.
#pragma once

#include "util/base.h"

typedef struct {
    uint64_t minutes, hours, days, months, weekdays; // one bit for each value
    bool either_day; // both day fields are restricted, and then either may match
} Cron;

bool cron_parse(Cron *cron, const char *schedule);
// Did it fire after `from` and up to `to`? Both are local times, in seconds since the epoch.
bool cron_fired(const Cron *cron, int64_t from, int64_t to);
