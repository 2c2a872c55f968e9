// Shares the map's room among lanes, and a lane's among its blocks.
#include "view/core/map.h"

#include "util/text.h"

constexpr int NARROWEST_COLUMN = 37;
constexpr int COLUMN_GAP = 2;
constexpr int LANES_IN_ONE_COLUMN = 12; // more are put side by side
constexpr int WIDEST_NAME = 16;
constexpr int NOTE_WIDTH = 20;
constexpr int TRACK_BESIDE_NAMES = 100;
constexpr int TRACK_BESIDE_NOTES = 75;
constexpr int BISECTIONS = 24;

static int count_lanes(const GPtrArray *tiles)
{
    return tiles->len ? ((const Tile *)tiles->pdata[tiles->len - 1])->lane : 0;
}

static int most_columns(int lanes, int width)
{
    const int fitting = (width + COLUMN_GAP) / (NARROWEST_COLUMN + COLUMN_GAP);
    return CLAMP((lanes + LANES_IN_ONE_COLUMN - 1) / LANES_IN_ONE_COLUMN, 1, MAX(fitting, 1));
}

// The last row of a lane of several parts it from the next.
static int block_rows(int pitch)
{
    return MAX(pitch - 1, 1);
}

// The last lane is mostly empty, so it is not given more than a name and a figure need.
static int last_lane_rows(int pitch)
{
    return MIN(block_rows(pitch), 2);
}

int map_height(const GPtrArray *tiles, int width, int pitch)
{
    const int lanes = count_lanes(tiles), columns = most_columns(lanes, width);
    return (lanes + columns - 1) / columns * pitch + last_lane_rows(pitch);
}

static void choose_grid(MapLayout *layout, const GPtrArray *tiles, int width, int height, int lane)
{
    layout->lanes = count_lanes(tiles);
    layout->columns = most_columns(layout->lanes, width);
    layout->pitch = TALLEST_LANE;
    while (layout->pitch > 1 && map_height(tiles, width, layout->pitch) > height)
        layout->pitch--;
    layout->rows = CLAMP((layout->lanes + layout->columns - 1) / layout->columns, 1, MAX(height - 1, 1));
    const int page = layout->rows * layout->columns;
    layout->first_lane = CLAMP(lane, 0, MAX(layout->lanes - 1, 0)) / page * page;
    layout->end_lane = MIN(layout->first_lane + page, layout->lanes);
}

// The blocks matter most: names and notes stand beside them only where they leave room enough.
static void choose_margins(MapLayout *layout, const GPtrArray *tiles, int width)
{
    int name = 0;
    EACH (const Tile, tile, tiles) {
        if (tile->type == TILE_LANE)
            layout->number_width = MAX(layout->number_width, text_width(tile->number));
        if (!tile_is_lane(tile))
            continue;
        name = MAX(name, MIN(text_width(tile->name), WIDEST_NAME));
        layout->figure_width = MAX(layout->figure_width, text_width(tile->figure));
    }
    // A sign and a space follow the number, and a space parts each of the others from the next.
    layout->head_width = layout->number_width + 2;
    int track = width - (layout->head_width + 1) - (layout->figure_width + 1);
    if (track - NOTE_WIDTH - 2 >= TRACK_BESIDE_NOTES)
        track -= (layout->note_width = NOTE_WIDTH) + 2;
    if (track - name - 1 >= TRACK_BESIDE_NAMES) {
        layout->head_width += name + 1;
        track -= name + 1;
    }
    layout->track_width = MAX(track, 1);
}

int map_head_width(const MapLayout *layout, const Tile *lane)
{
    return MAX(layout->head_width,
               lane->type == TILE_LAST_LANE ? layout->number_width + 3 + text_width(lane->name) : 0);
}

typedef struct {
    const MapLayout *layout; // if the lanes' heads count
    double scale;            // columns for each unit of load
    double least;            // for a block
    bool cramped;            // then a block that is not really there gets no more than the least
} Ruler;

static double block_width(const Tile *tile, Ruler ruler)
{
    return ruler.cramped && block_is_absent(tile->type) ? ruler.least
                                                        : fmax(tile->load * ruler.scale, ruler.least);
}

static double lane_start(const Tile *lane, Ruler ruler)
{
    return ruler.layout ? map_head_width(ruler.layout, lane) - ruler.layout->head_width : 0;
}

static double longest_lane(const GPtrArray *tiles, Ruler ruler)
{
    double longest = 0, length = 0;
    EACH (const Tile, tile, tiles) {
        length = tile_is_lane(tile) ? lane_start(tile, ruler) : length + block_width(tile, ruler);
        longest = fmax(longest, length);
    }
    return longest;
}

// The same for every lane, and such that the longest just fits. Every block gets a column, unless the crumbs
// would then take more than half of a lane.
static Ruler choose_ruler(const GPtrArray *tiles, const MapLayout *layout)
{
    const int track = layout->track_width;
    const bool cramped = track < TRACK_BESIDE_NOTES;
    const double most_blocks = fmax(longest_lane(tiles, (Ruler){.least = 1}), 1);
    const double heaviest = longest_lane(tiles, (Ruler){.scale = 1, .cramped = cramped});
    Ruler fitting = {.layout = layout, .least = fmin(1, track / (2 * most_blocks)), .cramped = cramped};
    double too_much = heaviest > 0 ? track / heaviest : 0;
    for (int i = 0; i < BISECTIONS; i++) {
        Ruler tried = fitting;
        tried.scale = (fitting.scale + too_much) / 2;
        if (longest_lane(tiles, tried) <= track)
            fitting = tried;
        else
            too_much = tried.scale;
    }
    return fitting;
}

static Rect place_lane(const MapLayout *layout, const Tile *lane, int width, int height)
{
    const int index = lane->lane - layout->first_lane, rows = block_rows(layout->pitch);
    Rect place = {.x = 0, .y = 0, .width = width, .height = rows};
    if (lane->type == TILE_LAST_LANE) {
        place.y = MIN(layout->rows * layout->pitch, height - 1);
        place.height = last_lane_rows(layout->pitch);
    } else if (index < 0 || lane->lane >= layout->end_lane) {
        place.y = index < 0 ? -layout->pitch : height;
    } else {
        place.x = index / layout->rows * (width + COLUMN_GAP);
        place.y = index % layout->rows * layout->pitch;
    }
    return place;
}

MapLayout map_layout(Arena *arena, const GPtrArray *tiles, int width, int height, int lane)
{
    MapLayout layout = {.places = ARENA_NEW(arena, Rect, tiles->len)};
    choose_grid(&layout, tiles, width, height, lane);
    const int column_width = (width + COLUMN_GAP) / layout.columns - COLUMN_GAP;
    choose_margins(&layout, tiles, column_width);

    const Ruler ruler = choose_ruler(tiles, &layout);
    Rect lane_place = {};
    double length = 0;
    for (guint i = 0; i < tiles->len; i++) {
        const Tile *tile = tiles->pdata[i];
        if (tile_is_lane(tile)) {
            layout.places[i] = lane_place = place_lane(&layout, tile, column_width, height);
            length = lane_start(tile, ruler);
            continue;
        }
        // It is the edges that are rounded, so that errors do not add up along a lane.
        const int start = MIN((int)round(length), layout.track_width - 1);
        length += block_width(tile, ruler);
        layout.places[i] = (Rect){.x = lane_place.x + layout.head_width + 1 + start,
                                  .y = lane_place.y,
                                  .width = MAX((int)round(length) - start, 1),
                                  .height = lane_place.height};
    }
    return layout;
}
