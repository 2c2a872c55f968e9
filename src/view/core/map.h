// The shard map's geometry: a lane for each shard, and in it a block for each cluster, as wide as its load.
#pragma once

#include "view/core/doc.h"
#include "view/core/picture.h"

typedef enum {
    TILE_LANE,      // the head of a lane; the blocks that follow it are the lane's
    TILE_LAST_LANE, // the same, for the one that stays in view below the others
    BLOCK_OWNED,    // seen to be here
    BLOCK_MISPLACED,
    BLOCK_SHARED,
    BLOCK_ORPHANED,
    BLOCK_WAITING,  // between two pods of a rollout
    BLOCK_LEAVING,  // still here, and due elsewhere
    BLOCK_ARRIVED,  // here since a moment ago
    BLOCK_EXPECTED, // where one that is elsewhere is due
    BLOCK_PREDICTED,
    BLOCK_UNKNOWN, // neither seen nor predicted
    BLOCK_IDLE,
    BLOCK_WOULD_ARRIVE, // in a simulation
    BLOCK_WOULD_STRAND,
    BLOCK_WOULD_LEAVE,
    TILE_TYPE_COUNT,
} TileType;

typedef struct {
    TileType type;
    const char *id; // a cluster keeps its own from lane to lane
    const char *name;
    const char *figure; // its load, in words
    double load;        // of a block; NAN if it is not known
    const char *number; // its lane's shard
    Span state;         // of a lane: its sign's role, and a note that may be NULL
    int lane;           // counts the lanes before it
    const void *subject;
} Tile;

typedef struct {
    int lanes; // without the last
    int columns, rows, pitch;
    int first_lane, end_lane; // of those in view
    int head_width;           // of a lane's number, sign and, if there is room, name
    int figure_width, note_width, number_width;
    int track_width;
    Rect *places; // of each tile; a lane's is the whole of it. Those out of view lie outside the picture
} MapLayout;

constexpr int TALLEST_LANE = 6;

// The rows that show every lane, `pitch` rows apart.
int map_height(const GPtrArray *tiles, int width, int pitch);
// The page of lanes that has `lane`, as roomy as fits.
MapLayout map_layout(Arena *arena, const GPtrArray *tiles, int width, int height, int lane);

// The last lane always has its name.
int map_head_width(const MapLayout *layout, const Tile *lane);

// What a picture of the map shows besides its layout.
typedef struct {
    const Rect *places;   // where the tiles are just now; NULL for where the layout has them
    const bool *arrived;  // for each tile; may be NULL
    const Tile *selected; // or NULL
    GHashTable *matching; // the tiles that a filter keeps; NULL without a filter
} MapScene;

void map_draw(Arena *arena, const GPtrArray *tiles, const MapLayout *layout, MapScene scene,
              Picture *picture);
// Adds what the signs of its blocks mean to the doc's unfinished line.
void map_legend(const GPtrArray *tiles, const bool *arrived, Doc *doc);
// The sign and the words for a block of that type.
Span block_meaning(TileType type);

static inline bool tile_is_lane(const Tile *tile)
{
    return tile->type <= TILE_LAST_LANE;
}

// It only marks where its cluster was, or will be.
static inline bool block_is_absent(TileType type)
{
    return type == BLOCK_EXPECTED || type == BLOCK_WOULD_LEAVE;
}
