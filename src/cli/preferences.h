// The optional config file.
#pragma once

#include "util/json.h"

typedef struct {
    const char *path;
    const char *theme;
    int theme_line;
    double interval;              // NAN if it is not set
    const GPtrArray *read_only;   // globs of context names
    GPtrArray *contexts;          // the same, of the installations to show together
    GHashTable *cluster_contexts; // by a managed cluster's server or name
    GPtrArray *ignores;           // the doctor's Ignores
    const cJSON *keys;            // for the dashboard to check; may be NULL
} Preferences;

// Without a file, all is unset.
bool preferences_load(Preferences *config, Arena *arena, GError **error);
