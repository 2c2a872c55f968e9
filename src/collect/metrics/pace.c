// Keeps account of the rest that a pod is owed.
#include "collect/metrics/pace.h"

#include "collect/connection.h"

// Reading metrics is most of what an idle dashboard does, so all pods together get this much each second.
// Freshness counts for more: to spare our own CPU, a scrape is put off by LONGEST_THRIFT seconds at most.
constexpr int BYTES_PER_SECOND = 512 * KIB;
constexpr int LONGEST_THRIFT = 15;
constexpr int LONGEST_REST = 5 * MINUTE;

void pace_after_scrape(Pace *pace, double now, double took, double round_size, double interval)
{
    // One slow answer may be our own start-up; two in a row are the pod.
    const double work = fmin(took, pace->took);
    // There are no rates until the second scrape.
    const double thrift = pace->due_at > 0 ? fmin(round_size / BYTES_PER_SECOND, LONGEST_THRIFT) : 0;
    const double rested_at = fmin(fmax(pace->rested_at + work, now) + REST_FACTOR * work, now + LONGEST_REST);
    *pace = (Pace){.due_at = fmax(rested_at, now + fmax(interval, thrift)),
                   .soonest_at = pace->rested_at,
                   .rested_at = rested_at,
                   .took = took};
}
