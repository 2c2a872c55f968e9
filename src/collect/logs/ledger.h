// Adds up the lines of one controller's log, and knows which stretches of time they cover.
#pragma once

#include "decode/work_line.h"

typedef struct Ledger Ledger;

// Lines of the COSTS_STEP before `now` count as recent too.
Ledger *ledger_new(double now);
void ledger_free(Ledger *ledger);

// Begins a reading, and returns the time from which lines are wanted. Any that it repeats count once.
double ledger_rewind(Ledger *ledger, double now);
// Past `most_apps`, lines of further apps are left out.
void ledger_add(Ledger *ledger, const WorkLine *line, double now, guint most_apps);
// The time of the latest line that was added, or from which lines are wanted.
double ledger_latest(const Ledger *ledger);
// Every line up to that time has been added.
void ledger_hear(Ledger *ledger, double until);
// The lines up to that time that have not been added never will be.
void ledger_skip(Ledger *ledger, double until);

// A new record, under the pod's key.
WorkLog *ledger_publish(Ledger *ledger, const char *key, double now);
