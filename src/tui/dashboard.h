// The interactive screen.
#pragma once

#include "engine/installation.h"
#include "util/json.h"
#include "view/core/view.h"

typedef struct {
    InstallationOptions installation; // the first that is shown
    const GPtrArray *contexts;        // globs of those to show together; else NULL
    const char *at;                   // the moment at which a replay begins; may be NULL
    const char *theme;                // from the command line
    const char *config_path, *config_theme;
    int config_theme_line;
    const cJSON *keys;
    bool ascii;
} DashboardOptions;

// Returns the exit status, with the terminal as it was.
int dashboard_run(const DashboardOptions *options, GError **error);
// The list of keys, with the user's own bindings.
const Page *dashboard_keys_page(const DashboardOptions *options, GError **error);
