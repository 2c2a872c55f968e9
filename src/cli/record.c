// Records without a screen, until a signal or --for ends it.
#include "cli/print.h"
#include "cli/run.h"
#include "engine/recording.h"
#include "view/pages/timeline.h"

#include <ev.h>
#include <signal.h>

// Analysing takes half a percent of the time, as long as that leaves a moment every few seconds.
constexpr int PACE_FACTOR = 200;
constexpr int SHORTEST_PACE = 1;
constexpr int LONGEST_PACE = 5;

// The panes read two things more than the doctor.
#define KINDS_RECORDED (TIMELINE_PAGE.needs | KIND(VPA_PODS) | KIND(CLUSTER_HASH))

static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};

static void on_signal(struct ev_loop *, ev_signal *watcher, int)
{
    *(bool *)watcher->data = true;
}

// Says each change once. False if it is of no use to go on.
static bool tell_how_it_goes(const Run *run, char **said)
{
    bool hopeless;
    const Snapshot *snapshot = installation_peek(run->installation);
    const char *trouble = installation_recording_trouble(run->installation, &hopeless),
               *unread = snapshot->sources[KIND_APP].error;
    g_autofree char *news = trouble  ? g_strconcat("not recording: ", trouble, NULL)
                            : unread ? g_strconcat("recording, but the apps cannot be read: ", unread, NULL)
                                     : g_strdup_printf("recording context %s to %s", snapshot->context,
                                                       (const char *)run->options->arguments->pdata[0]);
    if (!text_is(news, *said))
        complain("%s", news);
    g_free(*said);
    *said = g_steal_pointer(&news);
    return !hopeless;
}

// Returns how long to wait for the next.
static double record_moment(Installation *installation)
{
    const gint64 began = g_get_monotonic_time();
    installation_report(installation);
    const double cost = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    installation_record_now(installation);
    return CLAMP(PACE_FACTOR * cost, SHORTEST_PACE, LONGEST_PACE);
}

int run_record(Run *run)
{
    Installation *installation = run->installation;
    const double end = installation_now(installation) + run->options->duration;
    g_autofree char *said = NULL;
    bool stopped = false, sound = true, seen = false, hopeless;
    ev_signal watchers[G_N_ELEMENTS(SIGNALS)];
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++) {
        ev_signal_init(&watchers[i], on_signal, SIGNALS[i]);
        watchers[i].data = &stopped;
        // Under nohup a hang-up is to be ignored.
        if (signal(SIGNALS[i], SIG_IGN) != SIG_IGN || SIGNALS[i] != SIGHUP)
            ev_signal_start(EV_DEFAULT, &watchers[i]);
    }
    installation_subscribe(installation, KINDS_RECORDED, NULL);
    for (double due = 0; sound && !stopped && !(installation_now(installation) >= end);
         installation_turn(installation)) {
        // A wait far beyond the pace means that the clock went back.
        const double wait = due - installation_now(installation);
        if ((wait > 0 && wait < 2 * LONGEST_PACE) ||
            !snapshot_settled(installation_peek(installation), KIND(APP)))
            continue;
        due = installation_now(installation) + record_moment(installation);
        seen |= snapshot_has(installation_peek(installation), KIND_APP);
        sound = tell_how_it_goes(run, &said);
    }
    // What the last report has found is in the snapshot after it.
    for (int i = 0; i < 2 && sound; i++)
        record_moment(installation);
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++)
        ev_signal_stop(EV_DEFAULT, &watchers[i]);
    if (sound && !seen)
        complain("the apps were not read at any time");
    return sound && seen && !installation_recording_trouble(installation, &hopeless) ? 0 : EXIT_TROUBLE;
}
