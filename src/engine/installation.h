// One Argo CD, as the dashboard and the commands see it: its backend, its collector, its requests and its
// reports. Any number can live on one loop.
#pragma once

#include "actions/actions.h"
#include "backend/backend.h"
#include "backend/demo/demo.h"
#include "backend/live/live.h"
#include "engine/report.h"

struct ev_loop;
typedef struct Installation Installation;
typedef struct Subscription Subscription;

// What they point to must outlive the installation, except for its context, its namespaces and `demo`.
typedef struct {
    const DemoOptions *demo; // NULL for a real cluster
    LiveOptions live;
    const char *namespace;          // NULL to find it
    const GPtrArray *installations; // the namespaces in which others are known to be; may be NULL
    const char *redis, *redis_password;
    const char *only_app;             // the name of the only apps to list, or NULL
    bool read_only, write;            // the options of those names
    const GPtrArray *read_only_globs; // of contexts; may be NULL
    const GPtrArray *ignores;         // the doctor's Ignores; may be NULL
    GHashTable *cluster_contexts;     // by a managed cluster's server or name; may be NULL
    const char *config_path;          // where those are set
    const char *replay;               // the recording that stands for a cluster; else NULL
    const char *record;               // the file to record to; else NULL
    double keep;                      // for how long
    bool journals;                    // it keeps a timeline
    bool saveable;                    // and what installation_save needs
    bool headless;                    // no key is waiting, so recording may wait for the disk
    double interval;
    double patience; // how long a controller may take to pick a request up
} InstallationOptions;

Installation *installation_open(struct ev_loop *loop, const InstallationOptions *options, GError **error);
// Ends its subscriptions too. Its reports stay valid for whoever holds them.
void installation_close(Installation *installation);
// Whether a credential plugin may take the terminal.
void installation_allow_login(Installation *installation, bool allowed);
bool is_redis_address(const char *text);

// For its name, its contexts and the demo's controls. Reading goes through subscriptions.
Backend *installation_backend(const Installation *installation);
double installation_now(const Installation *installation);

// Before the apps are first subscribed to: reads their outlines at once, and the list after them.
void installation_outline_first(Installation *installation);
// The same, but the outlines stand for the list, except for the apps that installation_complete names.
void installation_outline_only(Installation *installation);
// NULL names all. They are there after installation_await.
void installation_complete(Installation *installation, const GPtrArray *keys);

// Keeps the kinds current, and the details with those keys, which may be NULL, until it ends.
Subscription *installation_subscribe(Installation *installation, KindSet kinds, const GPtrArray *details);
// Takes NULL too.
void subscription_end(Subscription *subscription);
void installation_pause(Installation *installation, bool paused);
void installation_reload(Installation *installation);

// The present state without its analysis. It lasts only until the next call here, or the next turn of the
// loop.
const Snapshot *installation_peek(const Installation *installation);
// Analyses the present state at once. The report lasts until the next one; report_ref keeps it longer.
const Report *installation_report(Installation *installation);

// That report, or a newer one; NULL if there is none yet.
const Report *installation_last_report(const Installation *installation);

// Offered a new report in each turn of the loop, until it returns true. It must stop at the deadline.
typedef bool ReportReader(void *context, const Report *report, Deadline deadline);
// From now on, analyses what changes, in slices and at a pace that leaves the loop mostly idle.
// `sharers` is how many installations divide that time among them. A second call changes the reader.
void installation_follow(Installation *installation, guint sharers, ReportReader *read, void *context);

// For a command, which runs the loop through these. One turn takes a quarter of a second at most.
void installation_turn(Installation *installation);
// Waits until all that is subscribed to has been read or has failed.
void installation_await(Installation *installation);
// Whatever has not answered by now has failed.
void installation_give_up(Installation *installation);
// Scrapes once more, so that there are rates.
void installation_rescrape(Installation *installation);

// The user's requests, as in actions/batches.h.
const char *installation_request(Installation *installation, const Action *action, const GPtrArray *apps,
                                 Terms terms);
void installation_set_options(Installation *installation, const char *batch, bool prune, bool dry_run);
void installation_confirm(Installation *installation, const char *batch);
void installation_stop(Installation *installation, const char *batch);
