// What an installation is made of, for the files of the engine alone.
#pragma once

#include "actions/batches.h"
#include "collect/collector.h"
#include "collect/journal.h"
#include "engine/player.h"
#include "engine/recording.h"

#include <ev.h>

// Against an answer that trickles in for ever.
constexpr int LONGEST_WAIT = 10 * MINUTE;

// When reports are made, and for whom.
typedef struct {
    ReportReader *read;
    void *context;
    guint sharers;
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
    Journal *journal;     // these three may be NULL
    Recording *recording;
    Player *player;
    Pacer pacer;
    bool paused;
};

// Takes the backend over.
Installation *installation_new(struct ev_loop *loop, Backend *backend, CollectorOptions collector,
                               const InstallationOptions *options);
ClusterOpener open_managed_cluster;
// What the next report goes on from; may be NULL.
const Report *installation_previous(const Installation *installation);
// Of the present state. The caller owns a reference.
Report *installation_begin_report(Installation *installation);
// Takes the reference over.
void installation_keep(Installation *installation, const Report *report);
// Of all the long work on the loop, one slice is done in each turn. True if this is that one.
bool take_turn(struct ev_loop *loop);
void pacer_stop(Installation *installation);
bool installation_is_loading(const Installation *installation);

Backend *player_open(struct ev_loop *loop, const char *path, GError **error);
// The moment that it stands at.
const Snapshot *player_snapshot(Player *player);

bool recording_start(Installation *installation, GError **error);
void recording_stop(Installation *installation);
