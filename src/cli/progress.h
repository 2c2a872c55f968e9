// How a long command is going, on standard error.
#pragma once

#include <glib.h>

typedef struct {
    double seconds_between; // two lines in a log
    char *said;
    gint64 said_at;
} Progress;

// A terminal gets one line that is written over, with `clock` before it. A log gets a line when the text has
// changed.
void progress_show(Progress *progress, const char *text, const char *clock);
void progress_end(Progress *progress);
