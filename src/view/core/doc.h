// Lines of styled text. Whoever prints them makes them safe for the terminal.
#pragma once

#include "view/core/style.h"

typedef struct {
    Role role;
    const char *text;
} Span;

typedef struct {
    guint first_span, span_count;
    int hang; // how far its further rows are indented when it wraps; NONE cuts it instead
} Line;

// Up to STATUS_UNAVAILABLE, also the exit status of a command that prints it.
typedef enum {
    STATUS_FINE,
    STATUS_NOTABLE,
    STATUS_UNAVAILABLE,
    STATUS_PARTIAL, // what there is is printed, and the command ends as if there were nothing
} ExitStatus;

typedef struct {
    Arena *arena;
    GArray *spans, *lines;
    guint open_span; // where the unfinished line starts
    ExitStatus status;
    const char *caveat; // for a command to say on standard error
    // A long text is written in slices: its writer stops when time is up, and is called again.
    Deadline deadline;
    guint items_written;
    bool unfinished;
} Doc;

Doc *doc_new(Arena *arena);
// Adds to the unfinished line.
void doc_add(Doc *doc, Role role, const char *format, ...) G_GNUC_PRINTF(3, 4);
// The same without a copy: the text must last as long as the doc.
void doc_put(Doc *doc, Role role, const char *text);
void doc_end(Doc *doc, int hang);
void doc_line(Doc *doc, Role role, const char *format, ...) G_GNUC_PRINTF(3, 4);
// A blank line, unless it comes first, and a title.
void doc_heading(Doc *doc, const char *title);
// "label   value", and nothing for a NULL value.
void doc_field(Doc *doc, const char *label, Role role, const char *value);
// YAML or a shell script, with its keys and comments set off.
void doc_code(Doc *doc, const char *text);

// The next of `items` to write; NULL at their end, and when time is up.
const void *doc_next_item(Doc *doc, const GPtrArray *items);

const Span *doc_spans(const Doc *doc, guint line, guint *count);
void doc_append_line(GString *out, const Doc *doc, guint line);
const char *doc_text(Arena *arena, const Doc *doc);
