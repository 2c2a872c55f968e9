// A grid of styled characters, on which maps and charts are drawn before they go to the screen.
#pragma once

#include "view/core/style.h"

typedef struct {
    int x, y, width, height;
} Rect;

typedef enum {
    FILL_NONE,
    FILL_SOLID,    // the role's colour is the background
    FILL_RULED,    // the same, with a line that parts it from the row below
    FILL_SELECTED, // under the cursor
    FILL_COUNT,
} Fill;

typedef struct {
    Role role;
    Fill fill;
} Brush;

typedef struct {
    gunichar character; // 0 where nothing is drawn, and in the second column of a wide character
    Brush brush;
} Spot;

typedef struct {
    int width, height;
    Spot *spots;
} Picture;

Picture picture_new(Arena *arena, int width, int height);
// Whatever falls outside the picture is left out.
void picture_fill(Picture *picture, Rect area, Brush brush, gunichar character);
void picture_put(Picture *picture, int x, int y, Brush brush, gunichar character);
// Text that is wider than `room` ends in an ellipsis. Returns the column after it.
int picture_text(Picture *picture, int x, int y, int room, Brush brush, const char *text);

static inline const Spot *picture_at(const Picture *picture, int x, int y)
{
    return &picture->spots[y * picture->width + x];
}

static inline Brush brush_of(Role role)
{
    return (Brush){.role = role, .fill = FILL_NONE};
}

static inline bool rect_holds(Rect rect, int x, int y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}
