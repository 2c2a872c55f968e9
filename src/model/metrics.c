// Carries counters from scrape to scrape, and gives rates and quantiles over the window.
#include "model/metrics.h"

#include "model/claims.h"
#include "util/text.h"

static void inherit_counters(Scrape *scrape, const Scrape *previous)
{
    const bool first_window = isnan(previous->mark_times[0]);
    const bool step = !first_window && previous->asked_at - previous->mark_times[1] >= WINDOW_STEP;
    scrape->mark_times[0] = first_window ? previous->asked_at : previous->mark_times[step];
    scrape->mark_times[1] = first_window || step ? previous->asked_at : previous->mark_times[1];

    GHashTableIter counters;
    void *name, *value;
    g_hash_table_iter_init(&counters, scrape->counters);
    while (g_hash_table_iter_next(&counters, &name, &value)) {
        Counter *counter = value;
        const Counter *old = g_hash_table_lookup(previous->counters, name);
        // A series that is new, or that the controller has reset, counts from zero.
        if (!old || counter->total < old->total)
            continue;
        counter->marks[0] = first_window ? old->total : old->marks[step];
        counter->marks[1] = first_window || step ? old->total : old->marks[1];
    }
}

void scrape_inherit(Scrape *scrape, const Scrape *previous)
{
    const bool restarted = !previous || !text_is(previous->pod_uid, scrape->pod_uid) ||
                           is_another_start(previous->process_started_at, scrape->process_started_at);
    if (!restarted && scrape->asked_at > previous->asked_at)
        inherit_counters(scrape, previous);
    claims_inherit(scrape, previous);
    EACH (Queue, queue, scrape->queues) {
        const Queue *old = scrape_queue(previous, queue->name);
        queue->depths = history_extended(scrape->record.arena, old ? old->depths : (History){},
                                         scrape->asked_at, queue->depth);
    }
}

bool scrape_is_failing(const Snapshot *snapshot, const Scrape *scrape)
{
    return snapshot_get(snapshot, KIND_FAILED_SCRAPE, scrape->record.key);
}

const Queue *scrape_queue(const Scrape *scrape, const char *name)
{
    if (scrape)
        EACH (const Queue, queue, scrape->queues)
            if (text_is(queue->name, name))
                return queue;
    return NULL;
}

double scrape_window(const Scrape *scrape)
{
    return scrape->asked_at - scrape->mark_times[0];
}

double scrape_increase(const Scrape *scrape, const Counter *counter)
{
    return isnan(scrape_window(scrape)) ? NAN : counter->total - counter->marks[0];
}

double scrape_rate(const Scrape *scrape, const Counter *counter)
{
    return scrape_increase(scrape, counter) / scrape_window(scrape);
}

double scrape_mean(const Scrape *scrape, const Histogram *histogram)
{
    const double count = scrape_increase(scrape, &histogram->count);
    return count > 0 ? scrape_increase(scrape, &histogram->sum) / count : NAN;
}

// Buckets are ten times apart, so the sum says more than they do about the highest one in use.
static double mean_of_top_bucket(const Scrape *scrape, const Histogram *histogram, int top)
{
    double sum = scrape_increase(scrape, &histogram->sum), below = 0, lower = 0;
    for (int i = 0; i < top; i++) {
        const double count = scrape_increase(scrape, &histogram->buckets[i]);
        sum -= (count - below) * (lower + histogram->bounds[i]) / 2;
        below = count;
        lower = histogram->bounds[i];
    }
    return sum / (scrape_increase(scrape, &histogram->count) - below);
}

// As Prometheus does it: linear within the bucket, and the highest finite bound beyond them all.
// The highest bucket in use is first narrowed to fit the sum.
double scrape_quantile(const Scrape *scrape, const Histogram *histogram, double quantile)
{
    const double rank = quantile * scrape_increase(scrape, &histogram->count);
    double below = 0, lower = 0;
    for (int i = 0; rank > 0 && i < histogram->bucket_count; i++) {
        const double count = scrape_increase(scrape, &histogram->buckets[i]), upper = histogram->bounds[i];
        if (count >= rank) {
            if (isinf(upper))
                return lower;
            const double middle = count < scrape_increase(scrape, &histogram->count)
                                      ? (lower + upper) / 2
                                      : fmax(lower, fmin(mean_of_top_bucket(scrape, histogram, i), upper));
            const double reach = fmin(middle - lower, upper - middle);
            const double estimate = middle - reach + 2 * reach * (rank - below) / (count - below);
            // No value can exceed what the sum leaves for those above it.
            const double most = scrape_mean(scrape, histogram) / MAX(1 - quantile, quantile / rank);
            return fmax(lower, fmin(estimate, most));
        }
        below = count;
        lower = upper;
    }
    return NAN;
}
