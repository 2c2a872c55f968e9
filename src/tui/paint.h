// What the painters of a page's panels share.
#pragma once

#include "tui/canvas.h"
#include "tui/open_page.h"

typedef struct {
    View view; // with an arena for this paint alone
    GHashTable *marks;
    Motion *motion;
    bool focused;
} Painter;

// `reserved` rows of the shape are taken by the frame and by notices.
void measure_map(const Frame *frame, PanelShape *shape, int reserved, int room);
// Also writes on the frame's lower edge.
void paint_map(const Painter *painter, Frame *frame);

void measure_charts(const Frame *frame, PanelShape *shape, int room);
// As many as fit, each in a frame of its own. `now` is when they were made.
void paint_charts(const Painter *painter, const Frame *frame, double now);
