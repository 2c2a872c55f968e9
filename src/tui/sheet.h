// A page as it stands on the screen: its panels' rows, cursors, filters and order.
#pragma once

#include "tui/layout.h"

typedef struct {
    const Panel *panel;
    GPtrArray *all, *rows; // before and after the filter
    Doc *doc;
    const char *caption;

    int cursor, top;
    char *cursor_id; // the cursor follows its row, once the user has moved it
    char *filter;    // in a text, what is searched for
    const char *filter_error;
    const Column *sort;
    bool reversed;
    int widths[MOST_COLUMNS]; // the widest seen while scrolling, so that columns keep still
    Rect area, body;          // as last painted; the body is where rows or lines are
} Frame;

typedef struct {
    Place place;
    Arena *arena; // NULL while it is not built
    View view;
    Frame frames[MOST_PANELS];
    int count, focus;
    GPtrArray *documents;     // the keys of those that it needs
    GPtrArray *documents_had; // the records that it was made from
} Sheet;

Sheet *sheet_new(Place place);
void sheet_free(Sheet *sheet);
void sheet_build(Sheet *sheet, View view);
// Drops the rows, and keeps the cursors.
void sheet_clear(Sheet *sheet);
bool sheet_is_complete(const Sheet *sheet);
// Writes another slice of a long text.
void sheet_continue(Sheet *sheet);

Frame *sheet_frame(Sheet *sheet);
// The row under the cursor, or NULL.
const void *sheet_row(Sheet *sheet);
bool frame_is_hidden(const Sheet *sheet, const Frame *frame);

// False if it was at that end already.
bool sheet_move(Sheet *sheet, int distance);
// To the next panel, or the previous; false if there is none.
bool sheet_shift_focus(Sheet *sheet, int direction);
void sheet_set_filter(Sheet *sheet, const char *text);
// In a text: to the next line that matches, from `skip` lines on. False if none does.
bool sheet_find(Sheet *sheet, int skip);

void sheet_paint(Sheet *sheet, Rect room, double now, GHashTable *marks);
