// The analyses of a model at one moment, from which pages are made.
#pragma once

#include "view/view.h"

typedef struct {
    Arena *arena;
    const Fleet *fleet;
    const Diagnosis *diagnosis;
    guint retired; // how many retired records it is too young to point to
} Report;

// A report is made in two steps, between which keys can be answered.
Report report_begin(Model *model, double now);
void report_finish(Report *report, const Report *previous);
// Puts `next` in the place of `report`. Whatever was made from the old one is then invalid.
void report_replace(Report *report, Report *next, Model *model);
// All of that at once.
void report_renew(Report *report, Model *model, double now);

View report_view(const Report *report, Arena *arena, Place place, double now);
