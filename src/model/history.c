// Extends a history by copying, since the record that has the old one never changes.
#include "model/history.h"

History history_extended(Arena *arena, History old, double time, double value)
{
    const bool changed = !old.count || old.samples[old.count - 1].value != value;
    const int kept = MIN(old.count, HISTORY_LIMIT - changed);
    Sample *samples = ARENA_NEW(arena, Sample, kept + changed);
    for (int i = 0; i < kept; i++)
        samples[i] = old.samples[old.count - kept + i];
    if (changed)
        samples[kept] = (Sample){.time = time, .value = value};
    return (History){.samples = samples, .count = kept + changed};
}

double history_peak(History history, double from, double to)
{
    double peak = NAN;
    for (int i = 0; i < history.count && history.samples[i].time <= to; i++)
        peak =
            history.samples[i].time <= from ? history.samples[i].value : fmax(peak, history.samples[i].value);
    return peak;
}
