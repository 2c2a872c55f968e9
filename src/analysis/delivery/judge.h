// What the steps of a verdict have to work with.
#pragma once

#include "analysis/delivery/verdict.h"
#include "analysis/delivery/windows.h"
#include "model/clues.h"
#include "util/text.h"
#include "util/units.h"

// A step of a sync, or a deletion, that lasts longer than this calls for a look.
constexpr int PATIENCE = 3 * MINUTE;

struct Delivery {
    Arena *arena;
    Fleet *fleet;
    const Snapshot *snapshot;
    double now;
    Windows *windows;
    GHashTable *failed_entries; // lists of CacheEntries that hold an error, by the app's name in keys
    GHashTable *rivals;        // the app that warns of a shared resource, by the key of the one that it names
    GHashTable *misses;        // the latest MissedStatus, by the app's key
    GHashTable *source_errors; // an app's error, by the repository that it is about
    guint judged;
};

// A step returns a verdict with a reason, or NO_VERDICT if it does not apply.
typedef Verdict Step(const Delivery *delivery, const FleetApp *row);
constexpr Verdict NO_VERDICT = {.reason = NULL};

Step judge_broken, judge_failing, judge_operation, judge_held;
void index_failed_entries(Delivery *delivery);
void index_rivals(Delivery *delivery);
void index_misses(Delivery *delivery);
// These are NULL unless a controller has logged that, and no status has been written since.
const char *why_unwritten(const Delivery *delivery, const App *app);
const char *why_uncompared(const Delivery *delivery, const App *app);

Verdict calm(AppState state, double since, const char *reason);
// The reason is `lead` and then `words`, which are what the app may share with others.
Verdict troubled(const Delivery *delivery, AppState state, Trouble trouble, double since, const char *lead,
                 const char *words);
// What makes the app unhealthy, or NULL if that is not known.
const char *culprit_of(const Delivery *delivery, const App *app);
