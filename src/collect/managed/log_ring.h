// The last lines of a pod's log, made fit to show. It never grows past its bounds.
#pragma once

#include "model/detail.h"

typedef struct {
    GQueue lines;
    guint most_lines;
    size_t bytes, most_bytes;
    uint64_t serial; // of the last line
} LogRing;

// What is known of one container's stream between its pieces.
typedef struct {
    const char *container;
    GString *line;
    double last_at;     // the time of its last line; NAN while none had one
    int at_last;        // how many lines had just that time
    double repeated_to; // lines before this time have been taken already,
    int repeats_left;   // and so many at it
    int key_lines_left; // within a private key, whose end may never come
    bool in_base64;     // the last line could be one of a key
} LogCursor;

// Before a stream that may begin with lines that the cursor has had.
void log_cursor_resume(LogCursor *cursor);
void log_ring_feed(LogRing *ring, LogCursor *cursor, const char *bytes, size_t size, double now);
// Takes a last line that has no line break.
void log_ring_flush(LogRing *ring, LogCursor *cursor, double now);
void log_ring_note(LogRing *ring, const LogCursor *cursor, const char *text, double now);
// The arena holds a reference to each.
const GPtrArray *log_ring_lines(Arena *arena, const LogRing *ring);
void log_ring_clear(LogRing *ring);
