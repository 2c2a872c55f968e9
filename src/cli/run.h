// One-shot commands: wait for what a page needs, then print it.
#pragma once

#include "cli/options.h"
#include "collect/collector.h"
#include "engine/report.h"

struct ev_loop;

typedef struct {
    struct ev_loop *loop;
    Collector *collector;
    const Options *options;
    Arena *arena;
    Report report;
} Run;

// Returns the exit status.
int run_command(struct ev_loop *loop, Collector *collector, const Options *options);
int run_action(Run *run);

// Lets the loop turn once, for a quarter of a second at most.
void run_turn(Run *run);
// Waits for `main` to be read, and then a little longer for the rest of `needs`.
void run_gather(Run *run, KindSet needs, KindSet main);
// Says why, and returns false, unless one of the kinds could be read.
bool run_check_main(const Run *run, KindSet main);
View run_view(Run *run, Place place);
// The same for printing: whatever has not answered by now has failed.
View run_final_view(Run *run, Place place);
// With -o json, prints the sources. Returns `status`.
int run_give_up(Run *run, int status);
