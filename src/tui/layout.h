// Where panels and columns go. Pure geometry.
#pragma once

#include "view/core/picture.h"
#include "view/core/view.h"

constexpr int MOST_ROWS = 1000;
constexpr int MOST_SCREEN_COLUMNS = 2000;

typedef struct {
    int height; // that would show all of it; 0 hides it
    int least;  // with less it is not worth showing
    bool beside, grows, focused;
    bool extra;     // it is left out unless the others have room enough
    bool whole;     // no extra comes before all of it is shown
    int most, step; // a picture takes spare lines up to this height, so many at a time
    Rect area;      // the result; empty when it does not fit
} PanelShape;

// Sets only the x and the width of each area, which the heights then depend on.
void layout_across(PanelShape *shapes, int count, Rect room);
void layout_down(PanelShape *shapes, int count, Rect room);

// `widths` come in as what each column's part needs, and go out as what it gets: 0 if it is left out.
// Returns the gap between columns.
int layout_columns(const Column *columns, int *widths, int room);
