// What an installation is made of, for the files of the engine alone.
#pragma once

#include "actions/batches.h"
#include "collect/collector.h"
#include "engine/installation.h"

#include <ev.h>

// Against an answer that trickles in for ever.
enum { LONGEST_WAIT = 10 * MINUTE };

// When reports are made, and for whom.
typedef struct {
    ReportReader *read;
    void *context;
    Report *next; // while it is being made or read
    ev_prepare before_wait;
    ev_timer work, idle;
    double cost; // of the last report, with its reading
    double finished_at;
    bool overdue;
} Pacer;

struct Installation {
    struct ev_loop *loop;
    Collector *collector;
    Batches *batches;
    GPtrArray *subscriptions;
    InstallationOptions options;
    const Report *report; // the last whole one, or NULL
    Pacer pacer;
    bool paused;
};

// Takes the backend over.
Installation *installation_new(struct ev_loop *loop, Backend *backend, CollectorOptions collector,
                               const InstallationOptions *options);
ClusterOpener open_managed_cluster;
// Of the present state. The caller owns a reference.
Report *installation_begin_report(Installation *installation);
// Takes the reference over.
void installation_keep(Installation *installation, const Report *report);
void pacer_stop(Installation *installation);
bool installation_is_loading(const Installation *installation);
