// Sizes and paints a map, with its legend and a line about what the cursor is on.
#include "tui/paint.h"

#include <ev.h>

// The map takes up to this much of its own page, or of another. It gets more if the rest has no use for it.
constexpr int OWN_PERCENT = 45;
constexpr int ROOMY_PERCENT = 55;
constexpr int ROOMY_HEIGHT = 28;
constexpr int GUEST_PERCENT = 30;
constexpr int USUAL_PITCH = 4;
constexpr int LEAST_ROWS = 4;

void measure_map(const Frame *frame, PanelShape *shape, int reserved, int room)
{
    const GPtrArray *tiles = frame->listing->all;
    const int percent = !frame->panel->focused ? GUEST_PERCENT
                        : room < ROOMY_HEIGHT  ? OWN_PERCENT
                                               : ROOMY_PERCENT;
    const int width = shape->area.width - 4, share = room * percent / 100 - reserved;
    int pitch = USUAL_PITCH;
    while (pitch > 1 && map_height(tiles, width, pitch) > share)
        pitch--;
    const int rows = map_height(tiles, width, pitch);
    shape->height = reserved + rows;
    shape->least = reserved + MIN(rows, MAX(share, LEAST_ROWS));
    shape->most = reserved + map_height(tiles, width, TALLEST_LANE);
    shape->step = map_height(tiles, width, TALLEST_LANE) - map_height(tiles, width, TALLEST_LANE - 1);
}

static GHashTable *matching_tiles(Arena *arena, const Frame *frame)
{
    if (!frame->filter)
        return NULL;
    GHashTable *matching = arena_own(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    EACH (Tile, tile, frame->rows)
        g_hash_table_add(matching, tile);
    return matching;
}

// A fault must not hide on another page of lanes.
static void write_paging(const GPtrArray *tiles, const MapLayout *layout, Doc *doc)
{
    if (layout->end_lane - layout->first_lane == layout->lanes)
        return;
    int faulty = 0;
    EACH (const Tile, tile, tiles)
        faulty += tile->type == TILE_LANE &&
                  (tile->lane < layout->first_lane || tile->lane >= layout->end_lane) &&
                  (tile->state.role == ROLE_BAD || tile->state.role == ROLE_WARNING);
    if (faulty)
        doc_add(doc, ROLE_WARNING, " %s%d out of view ", role_mark(ROLE_WARNING), faulty);
    doc_add(doc, ROLE_DIM, " %d/%d ", layout->end_lane, layout->lanes);
}

// The legend gives way to a block under the cursor, and a lane under the cursor to the legend.
static void paint_foot(const Painter *painter, const Frame *frame, const MapLayout *layout,
                       const MapScene *scene)
{
    const GPtrArray *tiles = frame->listing->all;
    Doc *about = doc_new(painter->view.arena), *legend = doc_new(painter->view.arena);
    if (scene->selected)
        doc_add(about, ROLE_PLAIN, " %s ", frame->panel->table->describe(&painter->view, scene->selected));
    doc_end(about, NONE);
    map_legend(tiles, scene->arrived, legend);
    write_paging(tiles, layout, legend);
    doc_end(legend, NONE);
    Pen pen = {.x = frame->area.x + 1,
               .y = frame->area.y + frame->area.height - 1,
               .end = frame->area.x + frame->area.width - 2};
    const int start = pen.end - doc_line_width(legend, 0);
    if (scene->selected && (!tile_is_lane(scene->selected) || pen.x + doc_line_width(about, 0) <= start))
        pen_put_line(&pen, about, 0);
    if (pen.x <= start || pen.x == frame->area.x + 1) {
        pen.x = MAX(pen.x, start);
        pen_put_line(&pen, legend, 0);
    }
}

void paint_map(const Painter *painter, Frame *frame)
{
    Arena *arena = painter->view.arena;
    const GPtrArray *tiles = frame->listing->all;
    const MapLayout layout = frame_map_layout(arena, frame);
    MapScene scene = {.selected =
                          painter->focused && frame->rows->len ? frame->rows->pdata[frame->cursor] : NULL,
                      .matching = matching_tiles(arena, frame)};
    motion_follow(painter->motion, arena, tiles, &layout, ev_time(), &scene);
    Picture picture = picture_new(arena, frame->body.width, frame->body.height);
    map_draw(arena, tiles, &layout, scene, &picture);
    canvas_picture(frame->body.x, frame->body.y, &picture);
    paint_foot(painter, frame, &layout, &scene);
}
