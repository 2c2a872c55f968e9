// What to do about a group of apps, by what Argo CD says of them.
#pragma once

#include "analysis/doctor/exam.h"

typedef struct {
    Trouble trouble;
    const char *signs; // parts of the message that bars divide, of which one must be there; NULL takes any
    const char *rule;
    const char *causes; // instead of the rule's
    const char *fix;
    const char *(*command)(const Exam *exam, const GPtrArray *apps);
} Remedy;

// Every trouble has one. `replayed` says that the cache holds its error, though the message may not.
const Remedy *find_remedy(const FleetApp *app, bool replayed);
