// Adds a scrape's figures to a pod's trend.
#include "model/trend.h"

static double depth_of(const Scrape *scrape, const char *name)
{
    const Queue *queue = scrape_queue(scrape, name);
    return queue ? queue->depth : NAN;
}

// Nothing waits in a queue that stays empty. In one that does not, and from which nothing is taken, the wait
// is unknown.
static double wait_of(const Scrape *scrape, const char *name)
{
    const Queue *queue = scrape_queue(scrape, name);
    if (!queue)
        return NAN;
    const bool idle = scrape_increase(scrape, &queue->wait.count) == 0 && queue->depth == 0;
    return idle ? 0 : scrape_mean(scrape, &queue->wait);
}

static double reconcile_rate(const Scrape *scrape)
{
    double rate = isnan(scrape_window(scrape)) ? NAN : 0;
    EACH (const ClusterMetrics, cluster, scrape->clusters)
        rate += scrape_rate(scrape, &cluster->reconciles);
    return rate;
}

Trend *trend_extended(const Trend *old, const Scrape *scrape)
{
    const double values[FIGURE_COUNT] = {
        [FIGURE_REFRESH_DEPTH] = depth_of(scrape, REFRESH_QUEUE),
        [FIGURE_REFRESH_WAIT] = wait_of(scrape, REFRESH_QUEUE),
        [FIGURE_OPERATION_DEPTH] = depth_of(scrape, OPERATION_QUEUE),
        [FIGURE_OPERATION_WAIT] = wait_of(scrape, OPERATION_QUEUE),
        [FIGURE_RECONCILE_RATE] = reconcile_rate(scrape),
        [FIGURE_MEMORY] = scrape->memory,
    };
    Trend *trend = RECORD_NEW(Trend, KIB, scrape->record.namespace, scrape->record.name);
    trend->scraped_at = scrape->asked_at;
    trend->process_started_at = scrape->process_started_at;

    const bool restarted = old && is_another_start(old->process_started_at, scrape->process_started_at);
    const bool gap = restarted || (old && scrape->asked_at - old->scraped_at > TREND_HOLD_SECONDS);
    g_autoptr(Arena) scratch = arena_new(8 * KIB);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        History history = old ? old->figures[figure] : (History){};
        if (gap)
            history = history_extended(scratch, history, fmin(old->scraped_at + 1, scrape->asked_at), NAN);
        trend->figures[figure] =
            history_extended(trend->record.arena, history, scrape->asked_at, values[figure]);
    }

    const History starts = old ? old->starts : (History){};
    const double count = starts.count ? starts.samples[starts.count - 1].value : 0;
    if (!isnan(scrape->process_started_at))
        trend->starts =
            history_extended(trend->record.arena, starts, scrape->process_started_at, count + restarted);
    return trend;
}
