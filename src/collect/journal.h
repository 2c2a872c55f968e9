// Keeps in the model what has happened, and since when the doctor has seen what.
#pragma once

#include "analysis/doctor/doctor.h"
#include "analysis/timeline/chronicle.h"
#include "collect/connection.h"

typedef struct Journal Journal;

Journal *journal_new(Connection *connection);
// Takes NULL too.
void journal_free(Journal *journal);
// Goes on from the last snapshot of an earlier watch. What lasted then ends there.
void journal_inherit(Journal *journal, const Snapshot *last);
// After each report.
void journal_take(Journal *journal, const Fleet *fleet, const Chronicle *changes, const Diagnosis *diagnosis);
