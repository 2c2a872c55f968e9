// When to scrape a pod again: often enough to be fresh, and seldom enough to take under 5% of its time.
#pragma once

#include "util/base.h"

// Starts zeroed.
typedef struct {
    double due_at;     // of the next scrape, if nothing calls for one sooner
    double soonest_at; // if something does; the rest that this cuts short is made up for afterwards
    double rested_at;  // when the pod will have had its rest for all scrapes so far
    double took;
} Pace;

// After a scrape that took that many seconds. `round_size` is the bytes of one scrape of every pod.
void pace_after_scrape(Pace *pace, double now, double took, double round_size, double interval);
