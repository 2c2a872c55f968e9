// One-shot commands: wait for what a page needs, then print it.
#pragma once

#include "cli/options.h"
#include "engine/installation.h"

typedef struct {
    Installation *installation;
    const Options *options;
    Arena *arena;
} Run;

// Returns the exit status.
int run_command(Installation *installation, const Options *options);
int run_action(Run *run);

// Waits until each of `needs` has been read or has failed.
void run_gather(Run *run, KindSet needs);
// Says why, and returns false, unless one of the kinds could be read.
bool run_check_main(const Run *run, KindSet main);
// Of the present state. It lasts until the next one is made.
View run_view(Run *run, Place place);
// The same for printing: whatever has not answered by now has failed.
View run_final_view(Run *run, Place place);
// With -o json, prints the sources. Returns `status`.
int run_give_up(Run *run, int status);
