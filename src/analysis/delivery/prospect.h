// Whether an app has arrived, is on its way, or cannot get there by itself.
#pragma once

#include "analysis/fleet/fleet.h"

typedef enum { PROSPECT_ARRIVED, PROSPECT_UNDER_WAY, PROSPECT_DOUBTFUL, PROSPECT_HOPELESS } Outlook;

// A doubtful one is hopeless once that has lasted for a while: a status often shows such a state in passing.
typedef struct {
    Outlook outlook;
    const char *reason; // NULL once it has arrived
} Prospect;

// `revision` may be NULL, and its commits may be cut short.
Prospect app_prospect(Arena *arena, const Fleet *fleet, const FleetApp *row, const char *revision,
                      double deadline);
// Is each of the names one of the revisions, or `alias`? Both lists are divided by commas.
bool revisions_have(const char *revisions, const char *alias, const char *named);
bool app_targets(const App *app, const char *revision);
