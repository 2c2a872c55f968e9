// The interactive screen.
#pragma once

#include "collect/collector.h"
#include "view/core/view.h"

typedef struct {
    const char *context, *namespace; // NULL for the default
    bool switched;                   // it is not the one that the command line was about
    void (*lend_terminal)(void *terminal);
    void (*reclaim_terminal)(void *terminal);
    void *terminal;
} Destination;

typedef struct {
    Collector *(*open)(void *context, const Destination *destination, GError **error);
    void *context;
    Destination destination;
    const char *theme; // from the command line
    const char *config_path, *config_theme;
    int config_theme_line;
    const cJSON *keys;
    bool ascii;
} DashboardOptions;

// Returns the exit status, with the terminal as it was.
int dashboard_run(const DashboardOptions *options, GError **error);
// The list of keys, with the user's own bindings.
const Page *dashboard_keys_page(const DashboardOptions *options, GError **error);
