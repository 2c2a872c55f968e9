// The analyses of one snapshot, from which pages are made. Once it is whole, a report never changes.
#pragma once

#include "analysis/delivery/verdict.h"
#include "analysis/doctor/doctor.h"
#include "analysis/timeline/changes.h"

typedef struct {
    const Snapshot *snapshot;
    Fleet *fleet;
    Delivery *delivery;
    Diagnosis *diagnosis;
    Changes *changes; // since the report before, while that lasted; NULL unless a journal is kept
    Arena *arena;     // it lives there itself
    int references;
} Report;

// Takes the reference to the snapshot over. The caller owns one to the report.
Report *report_begin(const Snapshot *snapshot);
// True when it is whole. `previous` says how long each finding has lasted, and may be NULL.
bool report_work(Report *report, const Report *previous, Deadline deadline);

const Report *report_ref(const Report *report);
void report_unref(const Report *report);
