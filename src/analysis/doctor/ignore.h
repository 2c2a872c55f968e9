// The findings that the user has chosen to live with.
#pragma once

#include "analysis/doctor/doctor.h"

// Each glob that is not NULL narrows it.
typedef struct {
    const Rule *rule;
    const char *context, *subject;
    const char *app, *cluster, *project;
} Ignore;

// NULL if there is none, with an error that names the nearest.
const Rule *rule_named(const char *name, GError **error);
// Moves what the diagnosis' `ignores` cover from its `findings` to its `ignored`.
void set_ignored_aside(Diagnosis *diagnosis, const Snapshot *snapshot);
