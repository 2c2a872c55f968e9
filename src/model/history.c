// Extends a history by copying, since the record that has the old one never changes.
#include "model/history.h"

#include <string.h>

// Samples that are this old end up twice as far apart as the newest.
constexpr int DETAIL_SECONDS = 10 * MINUTE;

static bool same_value(float a, float b)
{
    return a == b || (isnan(a) && isnan(b));
}

// The sample whose merging with the next blurs least. The edges of a gap go last.
static int least_missed(const Sample *samples, int count)
{
    const double now = samples[count - 1].time;
    int best = 0;
    double least = INFINITY;
    for (int i = 0; i + 2 < count; i++) {
        const double span = (double)samples[i + 2].time - samples[i].time;
        const bool at_gap = isnan(samples[i].value) || isnan(samples[i + 1].value);
        const double blur = span / (fabs(now - samples[i].time) + DETAIL_SECONDS) + at_gap;
        best = blur < least ? i : best;
        least = fmin(least, blur);
    }
    return best;
}

History history_extended(Arena *arena, History old, double time, double value)
{
    Sample samples[HISTORY_LIMIT + 1];
    int count = 0;
    for (int i = 0; i < old.count; i++)
        if (i + 1 == old.count || old.samples[i + 1].time > time - HISTORY_SECONDS)
            samples[count++] = old.samples[i];
    const Sample newest = {.time = (uint32_t)CLAMP(time, 0, UINT32_MAX), .value = (float)value};
    if (!same_value(count ? samples[count - 1].value : NAN, newest.value))
        samples[count++] = newest;
    if (count > HISTORY_LIMIT) {
        Sample *kept = &samples[least_missed(samples, count)];
        kept->value = fmaxf(kept[0].value, kept[1].value);
        memmove(kept + 1, kept + 2, (size_t)(samples + count - (kept + 2)) * sizeof *kept);
        count--;
    }
    Sample *copy = ARENA_NEW(arena, Sample, count);
    memcpy(copy, samples, (size_t)count * sizeof *copy);
    return (History){.samples = copy, .count = count};
}

void history_peaks(History history, double from, double to, double until, double *peaks, int count)
{
    int next = 0; // the first sample after the start of the stretch
    for (int i = 0; i < count; i++) {
        const double start = from + (to - from) * i / count, end = from + (to - from) * (i + 1) / count;
        while (next < history.count && history.samples[next].time <= start)
            next++;
        peaks[i] = NAN;
        for (int at = MAX(next - 1, 0); start < until && at < history.count; at++) {
            if (history.samples[at].time > end)
                break;
            peaks[i] = fmax(peaks[i], history.samples[at].value);
        }
    }
}

double history_peak(History history, double from, double to)
{
    double peak;
    history_peaks(history, from, to, INFINITY, &peak, 1);
    return peak;
}
