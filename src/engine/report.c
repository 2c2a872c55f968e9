#include "engine/report.h"

Report report_begin(Model *model, double now)
{
    Arena *arena = arena_new(64 * KIB);
    model->changed = 0;
    Fleet *fleet = fleet_begin(arena, model, now);
    return (Report){arena, fleet, diagnosis_begin(arena, fleet), model->retired->len};
}

bool report_work(Report *report, const Report *previous, Deadline deadline)
{
    return fleet_work(report->arena, report->fleet, deadline) &&
           diagnosis_work(report->diagnosis, previous->diagnosis, deadline);
}

void report_replace(Report *report, Report *next, Model *model)
{
    arena_free(report->arena);
    model_release(model, next->retired);
    *report = *next;
    *next = (Report){0};
}

void report_renew(Report *report, Model *model, double now)
{
    Report next = report_begin(model, now);
    report_work(&next, report, NO_DEADLINE);
    report_replace(report, &next, model);
}

View report_view(const Report *report, Arena *arena, Place place, double now)
{
    return (View){arena, report->fleet->model,       report->fleet, report->diagnosis, now,
                  place, .what_if = WHAT_IF_NOTHING, .load = NAN};
}
