// The apps that are not getting their target, in the fewest groups that each have one cause.
#pragma once

#include "analysis/delivery/verdict.h"

typedef struct {
    Trouble trouble;
    const char *id; // the same from one look to the next
    GPtrArray *apps;
    int reasons; // more than one where groups were merged; the apps of the commonest come first
    const GPtrArray *commonest;
    const char *scope, *scope_name; // "cluster" and "prod-1", for what they are all or most of; else NULL
    int scope_size;
    bool is_release; // its apps turned unhealthy on one commit
    bool is_outage;  // it stops all of its scope, or a large part of all apps
} TroubleGroup;

typedef struct TroubleGrouping TroubleGrouping;

TroubleGrouping *trouble_grouping_begin(Arena *arena, const Fleet *fleet);
// The TroubleGroups, the largest first; NULL until they are there.
const GPtrArray *trouble_grouping_work(TroubleGrouping *grouping, Deadline deadline);
