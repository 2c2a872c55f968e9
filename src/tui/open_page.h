// A page as it stands on the screen: its panels' cursors, filters and order.
#pragma once

#include "tui/content.h"
#include "tui/layout.h"
#include "view/core/motion.h"

typedef struct {
    const Panel *panel;
    // From the content on the screen.
    const Listing *listing;
    const GPtrArray *rows;
    Doc *doc;
    const GPtrArray *charts;
    const char *caption;

    int cursor, top;
    char *cursor_id; // the cursor follows its row, once the user has moved it
    int sought;      // how many rows a search for that one has passed; 0 unless one is under way
    char *filter;    // in a text, what is searched for
    const Column *sort;
    bool reversed;
    bool scrolled;            // a text is not at its end
    int widths[MOST_COLUMNS]; // the widest seen while scrolling, so that columns keep still
    Rect area, body;          // as last painted; the body is where rows or lines are
} Frame;

typedef struct {
    Place place;
    PageContent *shown, *next; // NULL while it is not on top, and while no newer one is being made
    bool awaits_next;          // a key has asked for `next`, which is still being prepared
    Frame frames[MOST_PANELS];
    int count, focus;
} OpenPage;

OpenPage *open_page_new(Place place);
void open_page_free(OpenPage *page);
// Drops its part, and keeps the cursors.
void open_page_clear(OpenPage *page);
// Shows a new content at once; a long filter, sort or text is then finished by open_page_work.
void open_page_build(OpenPage *page, View view);
bool open_page_work(OpenPage *page, Deadline deadline);
bool open_page_is_complete(const OpenPage *page);
// Makes an content from a newer report, and shows that only when it is whole. True once it has.
bool open_page_renew(OpenPage *page, View view, Deadline deadline);

// A log stands still while the user is not at its end. Its view then has no facts.
bool open_page_is_held(const OpenPage *page);

const View *open_page_view(const OpenPage *page);
Frame *open_page_frame(OpenPage *page);
// The row under the cursor, or NULL.
const void *open_page_row(OpenPage *page);
RowKind open_page_row_kind(OpenPage *page);
bool frame_is_hidden(const OpenPage *page, const Frame *frame);
bool frame_takes_focus(const OpenPage *page, const Frame *frame);

// False if it was at that end already. On a map the distance is in lanes.
bool open_page_move(OpenPage *page, int distance);
// Puts the cursor on a row. False if it was there already.
bool open_page_select(OpenPage *page, int row);
// To the next panel, or the previous; false if there is none.
bool open_page_shift_focus(OpenPage *page, int direction);
void open_page_set_filter(OpenPage *page, const char *text);
// After a change to the focused frame's order.
void open_page_sort(OpenPage *page);
// In a text: to the next line that matches, from `skip` lines on. False if none does.
bool open_page_find(OpenPage *page, int skip);

// For a map, as it was last painted: the row so many lanes from the cursor, and the one at a place or NONE.
MapLayout frame_map_layout(Arena *arena, const Frame *frame);
int map_row_across(const Frame *frame, int distance);
int map_row_at(const Frame *frame, int x, int y);

void open_page_paint(OpenPage *page, Rect room, double now, GHashTable *marks, Motion *motion);
