// Five-field cron schedules, as Argo CD's sync windows read them.
#pragma once

#include "util/base.h"

typedef struct {
    uint64_t minutes, hours, days, months, weekdays; // one bit for each value
    bool either_day; // both day fields are restricted, and then either may match
} Cron;

bool cron_parse(Cron *cron, const char *schedule);
// The first and the last time that it fires after `from` and up to `to`, or NONE. All are local times, in
// seconds since the epoch.
int64_t cron_first(const Cron *cron, int64_t from, int64_t to);
int64_t cron_last(const Cron *cron, int64_t from, int64_t to);
