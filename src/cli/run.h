// One-shot commands: wait for what a page needs, then print it.
#pragma once

#include "cli/options.h"
#include "engine/installation.h"

struct Run {
    Installation *installation;
    const Options *options;
    Arena *arena;
    const char *server;  // of --cluster
    const char *cluster; // the same, for a page about the autoscalers of a managed cluster
    Subscription *details;
    const char *app_filter; // --filter, where that is for apps and the rows are groups of them
};

// Returns the exit status.
int run_command(Installation *installation, const Options *options);
// `contexts` are globs, or NULL for the current one.
int run_across(const InstallationOptions *installation, const GPtrArray *contexts, const Options *options,
               GError **error);
int run_follow_logs(Run *run, Place place);
int run_action(Run *run);
int run_record(Run *run);
int run_wait(Run *run);

// The keys of the apps that the arguments, --cluster, --shard and --filter name; NULL after a complaint.
const GPtrArray *run_select_apps(Run *run);
// Prints the page about them, which that filter is not for.
void run_print_apps(Run *run, Place place);

// Waits until each of `needs` has been read or has failed.
void run_gather(Run *run, KindSet needs);
// Lets time pass for rates, or for --for, and has each scrape again. The caller waits for that.
void run_watch(Run *runs, guint count, const Page *page);
// Has the view's details read, in place of those before. Returns their keys.
const GPtrArray *run_want_details(Run *run, const View *view);
// Says why, and returns false, unless one of the kinds could be read.
bool run_check_main(const Run *run, KindSet main);
// Of the present state. It lasts until the next one is made.
View run_view(Run *run, Place place);
// The same for printing: whatever has not answered by now has failed.
View run_final_view(Run *run, Place place);
// Names on standard error the sources that could not be read.
void run_warn_about_sources(const View *view);
// With -o json, prints the sources. Returns `status`.
int run_give_up(Run *run, int status);
