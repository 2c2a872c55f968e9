// A report is the fleet, then the verdicts on its apps, and then the diagnosis of both.
#include "engine/report.h"

Report *report_begin(const Snapshot *snapshot)
{
    Arena *arena = arena_new(64 * KIB);
    Report *report = ARENA_NEW(arena, Report, 1);
    Fleet *fleet = fleet_begin(arena, snapshot);
    *report = (Report){.snapshot = snapshot,
                       .fleet = fleet,
                       .delivery = delivery_begin(arena, fleet),
                       .diagnosis = diagnosis_begin(arena, fleet),
                       .arena = arena,
                       .references = 1};
    return report;
}

bool report_work(Report *report, const Report *previous, Deadline deadline)
{
    return fleet_work(report->arena, report->fleet, deadline) && delivery_work(report->delivery, deadline) &&
           diagnosis_work(report->diagnosis, previous ? previous->diagnosis : NULL, deadline) &&
           (!report->changes || changes_work(report->changes, previous ? previous->fleet : NULL,
                                             previous ? previous->changes : NULL, report->fleet, deadline));
}

const Report *report_ref(const Report *report)
{
    ((Report *)report)->references++;
    return report;
}

void report_unref(const Report *report)
{
    if (!report || --((Report *)report)->references > 0)
        return;
    snapshot_unref(report->snapshot);
    arena_free(report->arena);
}
