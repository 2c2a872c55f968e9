// Styled text on the curses screen. Everything passes through here, and is made harmless on the way.
#pragma once

#include "tui/layout.h"

// Where the next text goes, and where the room for it ends.
typedef struct {
    int x, y, end;
    bool selected;
} Pen;

void canvas_use_ascii(bool ascii);
void canvas_begin(void);
void canvas_end(void);

// Text that does not fit ends in an ellipsis.
void pen_put(Pen *pen, Role role, const char *text);
void pen_put_character(Pen *pen, Role role, gunichar character);
// Repeats the character up to column `end`.
void pen_fill(Pen *pen, Role role, gunichar character, int end);
void pen_put_line(Pen *pen, const Doc *doc, guint line);
int doc_line_width(const Doc *doc, guint line);

// Where the picture has nothing, the screen keeps what it has.
void canvas_picture(int left, int top, const Picture *picture);

// Clears the area, draws a frame round it, and returns a pen for its title.
Pen canvas_frame(Rect area, Role role);
Rect frame_inside(Rect area);

// Paints a doc's lines from `top` on, wrapped, and returns the first that it had no room for.
// What matches `search`, which is in lower case or NULL, stands out.
guint canvas_doc(Rect area, const Doc *doc, guint top, const char *search);
// How many rows it takes; counting stops past `most`.
int doc_height(const Doc *doc, int width, int most);
// The highest `top` that leaves no empty rows.
guint doc_last_top(const Doc *doc, Rect area);
