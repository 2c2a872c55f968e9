// The timeline, whole or for one app, cluster or shard.
#pragma once

#include "view/core/view.h"

// The page's `choices`, which may be NULL.
typedef struct {
    double since; // how many seconds it goes back
} TimelineChoices;

// Its place's `part` says what the subject is, if there is one.
#define OF_APP "app"
#define OF_CLUSTER "cluster"
#define OF_SHARD "shard"

extern const Page TIMELINE_PAGE;
// For a finding's page: what changed just before it began.
extern const Table BEFORE_FINDING_TABLE;

// "03:07:12", in UTC, with the day before it unless that is the day of `now`.
const char *format_clock(Arena *arena, double time, double now);
