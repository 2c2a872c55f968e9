// The command line.
#pragma once

#include "actions/actions.h"
#include "analysis/simulation/simulation.h"
#include "view/core/view.h"

constexpr int EXIT_NOTABLE = STATUS_NOTABLE;
constexpr int EXIT_TROUBLE = STATUS_UNAVAILABLE;
constexpr int EXIT_INCONCLUSIVE = 3;

typedef enum {
    ARGUMENTS_NONE,
    ARGUMENTS_APP,
    ARGUMENTS_APPS,
    ARGUMENTS_KEY,
    ARGUMENTS_TWO_KEYS,
    ARGUMENTS_FILE
} Arguments;

typedef struct Run Run;

typedef struct {
    const char *name; // one word or two
    const char *help;
    const Page *page; // NULL for one that main deals with
    Arguments arguments;
    int (*run)(Run *run); // instead of printing the page once; returns the exit status
    const Action *action;
    bool offline;
} Command;

// Numbers that were not given are NONE or NAN.
typedef struct {
    const Command *command; // NULL for the dashboard
    const GPtrArray *arguments;
    bool help, version;

    const char *kubeconfig, *context, *namespace, *as, *redis;
    const char *contexts;
    GPtrArray *as_groups;
    double request_timeout, interval;
    bool read_only, write;
    const char *theme;
    bool ascii;

    const char *demo; // "" for the default scenario
    int seed, demo_apps, demo_steps;

    const char *output, *columns, *filter, *sort;
    double duration; // --for
    bool show_secrets;
    const char *by, *group_by;
    int deployment; // an ID in an app's history

    const char *record, *replay, *at, *app;
    double keep, since;

    const char *container;
    int tail;
    bool follow, previous;

    const char *fail_on;
    Severity failing_severity; // from that
    GPtrArray *ignored_rules;
    GPtrArray *ignores; // from those

    int replicas, fill;
    const char *algorithm, *balance, *add_cluster, *remove_cluster, *fail_pod, *hpa;
    double load;
    bool plan;
    WhatIf what_if; // from those

    const char *cluster;
    int shard;
    const char *revision, *from;
    GPtrArray *resources;
    bool hard, prune, dry_run, pause, yes;
} Options;

extern const Command COMMANDS[];

bool options_parse(Options *options, Arena *arena, int argc, char **argv, GError **error);
void options_print_help(void);

static inline bool options_want_json(const Options *options)
{
    return text_is(options->output, "json");
}

static inline bool options_want_markdown(const Options *options)
{
    return text_is(options->output, "markdown");
}

static inline bool options_want_prometheus(const Options *options)
{
    return text_is(options->output, "prometheus");
}
