// A page as it stands on the screen: its panels' cursors, filters and order.
#pragma once

#include "tui/edition.h"
#include "tui/layout.h"

typedef struct {
    const Panel *panel;
    // From the edition on the screen.
    const Listing *listing;
    const GPtrArray *rows;
    Doc *doc;
    const char *caption;

    int cursor, top;
    char *cursor_id; // the cursor follows its row, once the user has moved it
    char *filter;    // in a text, what is searched for
    const Column *sort;
    bool reversed;
    int widths[MOST_COLUMNS]; // the widest seen while scrolling, so that columns keep still
    Rect area, body;          // as last painted; the body is where rows or lines are
} Frame;

typedef struct {
    Place place;
    Edition *shown, *next; // NULL while it is not on top, and while no newer one is being made
    Frame frames[MOST_PANELS];
    int count, focus;
} Sheet;

Sheet *sheet_new(Place place);
void sheet_free(Sheet *sheet);
// Drops its content, and keeps the cursors.
void sheet_clear(Sheet *sheet);
// Shows a new edition at once; a long filter, sort or text is then finished by sheet_work.
void sheet_build(Sheet *sheet, View view);
bool sheet_work(Sheet *sheet, Deadline deadline);
// Makes an edition from a newer report, and shows that only when it is whole. True once it has.
bool sheet_renew(Sheet *sheet, View view, Deadline deadline);

const View *sheet_view(const Sheet *sheet);
Frame *sheet_frame(Sheet *sheet);
// The row under the cursor, or NULL.
const void *sheet_row(Sheet *sheet);
RowKind sheet_row_kind(Sheet *sheet);
bool frame_is_hidden(const Sheet *sheet, const Frame *frame);

// False if it was at that end already.
bool sheet_move(Sheet *sheet, int distance);
// To the next panel, or the previous; false if there is none.
bool sheet_shift_focus(Sheet *sheet, int direction);
void sheet_set_filter(Sheet *sheet, const char *text);
// After a change to the focused frame's order.
void sheet_sort(Sheet *sheet);
// In a text: to the next line that matches, from `skip` lines on. False if none does.
bool sheet_find(Sheet *sheet, int skip);

void sheet_paint(Sheet *sheet, Rect room, double now, GHashTable *marks);
