// The cursor on a map: along a lane, across lanes, and to where the mouse points.
#include "tui/open_page.h"

static const Tile *tile_under_cursor(const Frame *frame)
{
    return frame->rows->len ? frame->rows->pdata[frame->cursor] : NULL;
}

MapLayout frame_map_layout(Arena *arena, const Frame *frame)
{
    const Tile *tile = tile_under_cursor(frame);
    return map_layout(arena, frame->listing->all, frame->body.width, frame->body.height,
                      tile ? tile->lane : 0);
}

// The places of the rows that the filter keeps. Those are in the order of all rows.
static const Rect *places_of_rows(Arena *arena, const Frame *frame)
{
    const MapLayout layout = frame_map_layout(arena, frame);
    Rect *places = ARENA_NEW(arena, Rect, frame->rows->len);
    for (guint tile = 0, row = 0; tile < frame->listing->all->len && row < frame->rows->len; tile++)
        if (frame->listing->all->pdata[tile] == frame->rows->pdata[row])
            places[row++] = layout.places[tile];
    return places;
}

// How far a tile's middle is from its lane's first block, in half columns. A lane's head lies before that.
static int *offsets_of_rows(Arena *arena, const Frame *frame)
{
    const Rect *places = places_of_rows(arena, frame);
    int *offsets = ARENA_NEW(arena, int, frame->rows->len), start = 0;
    for (guint i = 0; i < frame->rows->len; i++) {
        const Tile *tile = frame->rows->pdata[i], *before = i ? frame->rows->pdata[i - 1] : NULL;
        if (!before || tile_is_lane(before) || before->lane != tile->lane)
            start = places[i].x;
        offsets[i] = tile_is_lane(tile) ? -MOST_SCREEN_COLUMNS : 2 * (places[i].x - start) + places[i].width;
    }
    return offsets;
}

int map_row_across(const Frame *frame, int distance)
{
    const Tile *from = tile_under_cursor(frame);
    if (!from || !distance)
        return frame->cursor;
    g_autoptr(Arena) scratch = arena_new(16 * KIB);
    const int *offsets = offsets_of_rows(scratch, frame), direction = distance > 0 ? 1 : -1;
    int best = frame->cursor;
    for (int i = frame->cursor; i >= 0 && i < (int)frame->rows->len; i += direction) {
        const int lane = ((const Tile *)frame->rows->pdata[i])->lane,
                  reached = ((const Tile *)frame->rows->pdata[best])->lane;
        if (lane != reached && abs(reached - from->lane) >= abs(distance))
            break;
        if (lane != reached ||
            abs(offsets[i] - offsets[frame->cursor]) < abs(offsets[best] - offsets[frame->cursor]))
            best = i;
    }
    return best;
}

int map_row_at(const Frame *frame, int x, int y)
{
    g_autoptr(Arena) scratch = arena_new(16 * KIB);
    const Rect *places = places_of_rows(scratch, frame);
    // A block comes after the lane that it lies in.
    int found = NONE;
    for (guint i = 0; rect_holds(frame->body, x, y) && i < frame->rows->len; i++)
        found = rect_holds(places[i], x - frame->body.x, y - frame->body.y) ? (int)i : found;
    return found;
}
