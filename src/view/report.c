#include "view/report.h"

Report report_begin(Model *model, double now)
{
    Arena *arena = arena_new(64 * KIB);
    model->changed = 0;
    return (Report){arena, fleet_analyse(arena, model, now), NULL, model->retired->len};
}

void report_finish(Report *report, const Report *previous)
{
    report->diagnosis = diagnose(report->arena, report->fleet, previous->diagnosis);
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
    report_finish(&next, report);
    report_replace(report, &next, model);
}

View report_view(const Report *report, Arena *arena, Place place, double now)
{
    return (View){arena, report->fleet->model,       report->fleet, report->diagnosis, now,
                  place, .what_if = WHAT_IF_NOTHING, .load = NAN};
}
