// The analyses of a model at one moment, from which pages are made.
#pragma once

#include "view/core/view.h"

typedef struct {
    Arena *arena;
    Fleet *fleet;
    Diagnosis *diagnosis;
    guint retired; // how many retired records it is too young to point to
} Report;

Report report_begin(Model *model, double now);
// True when it is whole. The model may change between calls.
bool report_work(Report *report, const Report *previous, Deadline deadline);
// Puts `next` in the place of `report`. Whatever was made from the old one is then invalid.
void report_replace(Report *report, Report *next, Model *model);
// All of that at once.
void report_renew(Report *report, Model *model, double now);

View report_view(const Report *report, Arena *arena, Place place, double now);
