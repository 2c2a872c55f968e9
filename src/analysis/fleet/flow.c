// A queue's rates, waits and time to drain, from one scrape and its window.
#include "analysis/fleet/flow.h"

#include "util/text.h"

static const struct {
    const char *name, *title;
} TITLES[] = {
    {.name = REFRESH_QUEUE, .title = "refresh"},
    {.name = OPERATION_QUEUE, .title = "operation"},
    {.name = "project_reconciliation_queue", .title = "project"},
    {.name = "app_hydration_queue", .title = "hydration"},
    {.name = "manifest_hydration_queue", .title = "manifests"},
};

// After a burst the window holds more adds than completions, however fast the queue is emptying.
static double shrink_rate(const Scrape *scrape, const QueueFlow *flow)
{
    const Queue *queue = flow->queue;
    double rate = flow->done - flow->adds;
    for (int i = 0; i < queue->depths.count; i++) {
        const Sample before = queue->depths.samples[i];
        // A sample's time is cut to whole seconds.
        if (before.time >= floor(scrape->mark_times[0]) && queue->depth < 0.8 * before.value)
            rate = fmax(rate, (before.value - queue->depth) / (scrape->asked_at - before.time));
    }
    return rate;
}

static double least_depth(const Scrape *scrape, const Queue *queue)
{
    double least = queue->depth;
    for (int i = queue->depths.count - 1; i > 0 && queue->depths.samples[i].time > scrape->mark_times[0]; i--)
        least = fmin(least, queue->depths.samples[i - 1].value);
    return least;
}

QueueFlow queue_flow(const Controller *controller, const Queue *queue)
{
    const Scrape *scrape = controller->scrape;
    QueueFlow flow = {
        .controller = controller,
        .queue = queue,
        .title = queue->name,
        .workers = NONE,
        .least_depth = least_depth(scrape, queue),
        .adds = scrape_rate(scrape, &queue->adds),
        .done = scrape_rate(scrape, &queue->work.count),
        .retries = scrape_rate(scrape, &queue->retries),
        .mean_wait = scrape_mean(scrape, &queue->wait),
        .wait = scrape_quantile(scrape, &queue->wait, 0.5),
        .wait_p95 = scrape_quantile(scrape, &queue->wait, 0.95),
        .work = scrape_quantile(scrape, &queue->work, 0.5),
        .work_p95 = scrape_quantile(scrape, &queue->work, 0.95),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TITLES); i++) {
        if (text_is(TITLES[i].name, queue->name)) {
            flow.title = TITLES[i].title;
            flow.workers = 1;
        }
    }
    if (text_is(queue->name, REFRESH_QUEUE))
        flow.workers = controller->settings.status_workers;
    if (text_is(queue->name, OPERATION_QUEUE))
        flow.workers = controller->settings.operation_workers;
    // Work is counted when it ends, so a stuck worker would look idle without what is still running.
    const double window = scrape_window(scrape);
    const double running =
        queue->unfinished * (queue->longest_running > window ? window / queue->longest_running : 1);
    const double busy = (scrape_increase(scrape, &queue->work.sum) + running) / window / flow.workers;
    flow.busy = flow.workers <= 0 ? NAN : busy > 1 ? 1 : busy;
    const double shrinking = shrink_rate(scrape, &flow);
    flow.drain = queue->depth <= 0 ? 0 : shrinking <= 0 ? INFINITY : queue->depth / shrinking;
    return flow;
}

const char *queue_flow_id(Arena *arena, const QueueFlow *flow)
{
    return arena_printf(arena, "%s %s", flow->controller->pod->record.name, flow->queue->name);
}

bool queue_is_saturated(QueueFlow flow)
{
    return flow.queue->depth > MAX(flow.workers, 0) && (flow.mean_wait > 30 || flow.busy > 0.85);
}

double repo_server_pending(const Snapshot *snapshot, const Pod *pod)
{
    const Scrape *scrape = snapshot_get(snapshot, KIND_REPO_METRICS, pod->record.key);
    if (!scrape || scrape_is_failing(snapshot, scrape))
        return NAN;
    double pending = 0;
    EACH (const RepoMetrics, repo, scrape->repos)
        pending += repo->pending;
    return pending;
}
