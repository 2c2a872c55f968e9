// Decides when to analyse again, and does it one slice in each turn of the loop, so that a key waits for one
// slice at most.
#include "engine/parts.h"

// Analysing takes at most a tenth of the time, and a change is still shown within a second.
constexpr int PACE_FACTOR = 9;
constexpr int IDLE_SECONDS = 10;
constexpr int START_SECONDS = 1;
constexpr double STARTING_PACE = 0.02;
constexpr double SHORTEST_PACE = 0.05;
constexpr double LONGEST_PACE = 0.7;

static bool has_news(const Installation *installation)
{
    if (!installation->report)
        return true;
    if (installation->player)
        return installation_peek(installation) != installation->report->snapshot;
    const KindSet changes = collector_changes_since(installation->collector, installation->report->snapshot);
    return installation->paused ? changes & (KIND(BATCH) | KIND(DETAIL))
                                : changes || installation->pacer.overdue;
}

bool take_turn(struct ev_loop *loop)
{
    static unsigned last_turn;
    const bool vacant = last_turn != ev_iteration(loop);
    last_turn = ev_iteration(loop);
    return vacant;
}

static void on_work(struct ev_loop *loop, ev_timer *timer, int)
{
    Installation *installation = timer->data;
    Pacer *pacer = &installation->pacer;
    if (!take_turn(loop))
        return;
    const double started_at = ev_time();
    const Deadline deadline = deadline_of_slice();
    if (!pacer->next) {
        pacer->next = installation_begin_report(installation);
        pacer->cost = 0;
        pacer->overdue = false;
    }
    if (report_work(pacer->next, installation_previous(installation), deadline) &&
        !deadline_passed(deadline) && pacer->read(pacer->context, pacer->next, deadline)) {
        installation_keep(installation, g_steal_pointer(&pacer->next));
        pacer->finished_at = ev_now(loop);
        ev_timer_again(loop, &pacer->idle);
    }
    pacer->cost += ev_time() - started_at;
}

static void before_wait(struct ev_loop *loop, ev_prepare *watcher, int)
{
    Installation *installation = watcher->data;
    Pacer *pacer = &installation->pacer;
    if (ev_is_active(&pacer->work) || (!pacer->next && !has_news(installation)))
        return;
    // The first rows and their owners are what the user waits for.
    const Snapshot *last = installation->report ? installation->report->snapshot : NULL;
    const bool starting = last && last->taken_at - last->watching_since < START_SECONDS &&
                          (!snapshot_settled(last, KIND(METRICS)) || !snapshot_list(last, KIND_APP)->len);
    const double pace = starting
                            ? STARTING_PACE * pacer->sharers
                            : CLAMP(PACE_FACTOR * pacer->cost * pacer->sharers, SHORTEST_PACE, LONGEST_PACE);
    ev_timer_set(&pacer->work, pacer->next ? 0 : fmin(pace, pacer->finished_at + pace - ev_now(loop)), 0);
    ev_timer_start(loop, &pacer->work);
}

// Ages move on, and so do the doctor's rules, even when nothing is heard from the cluster.
static void on_idle(struct ev_loop *, ev_timer *timer, int)
{
    Installation *installation = timer->data;
    installation->pacer.overdue = true;
}

void installation_follow(Installation *installation, guint sharers, ReportReader *read, void *context)
{
    Pacer *pacer = &installation->pacer;
    pacer_stop(installation);
    *pacer = (Pacer){.read = read, .context = context, .sharers = sharers, .overdue = true};
    ev_prepare_init(&pacer->before_wait, before_wait);
    ev_timer_init(&pacer->work, on_work, 0, 0);
    ev_timer_init(&pacer->idle, on_idle, IDLE_SECONDS, IDLE_SECONDS);
    pacer->before_wait.data = pacer->work.data = pacer->idle.data = installation;
    ev_prepare_start(installation->loop, &pacer->before_wait);
    ev_timer_start(installation->loop, &pacer->idle);
}

void pacer_stop(Installation *installation)
{
    Pacer *pacer = &installation->pacer;
    ev_prepare_stop(installation->loop, &pacer->before_wait);
    ev_timer_stop(installation->loop, &pacer->work);
    ev_timer_stop(installation->loop, &pacer->idle);
    report_unref(pacer->next);
}
