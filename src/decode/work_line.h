// The lines of a controller's log that tell of its work on an app.
#pragma once

#include "model/costs.h"

typedef struct {
    const char *app;    // its key; NULL for any other line
    const char *object; // whose change asks for a reconcile, or NULL
    double time;        // NAN if it has none that can be read
    Work work;          // one reconcile, one wake, or nothing
} WorkLine;

// A quick look, which most lines fail.
bool may_be_work_line(const char *line, size_t size);
// `namespace` is that of an app whose line names none.
WorkLine decode_work_line(Arena *arena, const char *line, size_t size, const char *namespace);
