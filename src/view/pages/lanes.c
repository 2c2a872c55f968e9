// The rows of a map: lanes, and clusters as their blocks.
#include "view/pages/pages.h"

// With more lanes than this, the caption alone names the unit.
constexpr int MOST_LANES_WITH_UNITS = 14;

Lane *lane_new(Arena *arena, GPtrArray *lanes, Tile head)
{
    Lane *lane = ARENA_NEW(arena, Lane, 1);
    *lane = (Lane){.head = ARENA_NEW(arena, Tile, 1), .blocks = arena_list(arena)};
    *lane->head = head;
    g_ptr_array_add(lanes, lane);
    return lane;
}

void lane_add(Arena *arena, Lane *lane, TileType type, const Cluster *cluster, double load, const char *echo)
{
    Tile *block = ARENA_NEW(arena, Tile, 1);
    *block = (Tile){.type = type,
                    .id = echo ? arena_printf(arena, "%s %s", cluster->server, echo) : cluster->server,
                    .name = cluster->name,
                    .load = load,
                    .number = lane->head->number,
                    .subject = cluster};
    g_ptr_array_add(lane->blocks, block);
}

// Blocks keep their places when they become due elsewhere, and what is not there stands last.
static int rank_of(TileType type)
{
    return block_is_absent(type) ? 2 : type == BLOCK_WOULD_ARRIVE;
}

static int compare_blocks(const void *left, const void *right)
{
    const Tile *a = *(Tile *const *)left, *b = *(Tile *const *)right;
    const int by_rank = rank_of(a->type) - rank_of(b->type);
    const int by_load = compare_numbers(fmax(b->load, 0), fmax(a->load, 0));
    return by_rank ? by_rank : by_load ? by_load : strcmp(a->name, b->name);
}

// Reconcile time is seconds of it in a second, and reads best as time in a minute.
static const char *format_load(Arena *arena, Load load, double value)
{
    return load == LOAD_RECONCILE ? format_duration(arena, value * MINUTE) : format_number(arena, value);
}

const char *load_caption(Load load)
{
    static const char *const CAPTIONS[LOAD_COUNT] = {[LOAD_APPS] = "by apps",
                                                     [LOAD_RESOURCES] = "by resources",
                                                     [LOAD_RECONCILE] = "by reconcile time in a minute"};
    return CAPTIONS[load];
}

static const char *lane_figure(Arena *arena, const Lane *lane, Load load, bool with_unit)
{
    double sum = NAN;
    bool predicted = false, any = false;
    EACH (const Tile, block, lane->blocks) {
        if (block_is_absent(block->type))
            continue;
        sum = add_known(sum, block->load);
        predicted |= block->type == BLOCK_PREDICTED;
        any = true;
    }
    if (!any && lane->head->type == TILE_LAST_LANE)
        return "";
    sum = any ? sum : 0;
    const char *unit = !with_unit || load != LOAD_APPS ? "" : sum == 1 ? " app" : " apps";
    return arena_printf(arena, "%s%s%s", predicted && !isnan(sum) ? "~" : "", format_load(arena, load, sum),
                        unit);
}

void lanes_list(const View *view, const GPtrArray *lanes, Load load, GPtrArray *rows)
{
    for (guint i = 0; i < lanes->len; i++) {
        const Lane *lane = lanes->pdata[i];
        lane->head->lane = (int)i;
        lane->head->figure = lane_figure(view->arena, lane, load, lanes->len <= MOST_LANES_WITH_UNITS);
        g_ptr_array_add(rows, lane->head);
        g_ptr_array_sort(lane->blocks, compare_blocks);
        EACH (Tile, block, lane->blocks) {
            block->lane = (int)i;
            block->figure = format_load(view->arena, load, block->load);
            g_ptr_array_add(rows, block);
        }
    }
}

static Cell tile_state(const View *, const void *row)
{
    const Tile *tile = row;
    return text_cell(tile_is_lane(tile) ? tile->state.text : block_meaning(tile->type).text, ROLE_PLAIN);
}

const Column TILE_COLUMNS[] = {
    {.title = "name", FIELD(Tile, name), .searched = true},
    {.title = "state", .get = tile_state, .searched = true},
    {},
};

const char *tile_id(const View *, const void *row)
{
    return ((const Tile *)row)->id;
}

RowKind tile_kind(const void *row)
{
    const Tile *tile = row;
    return !tile_is_lane(tile) ? ROW_CLUSTER : tile->subject ? ROW_POD : ROW_OTHER;
}

static void list_ownerless(const View *view, GPtrArray *rows)
{
    GPtrArray *all = arena_list(view->arena);
    CLUSTERS_TABLE.list(view, all);
    EACH (Cluster, cluster, all)
        if (cluster->state == OWNERSHIP_UNOWNED || (cluster->state == OWNERSHIP_UNKNOWN && !cluster->owners))
            g_ptr_array_add(rows, cluster);
}

static const Table OWNERLESS_TABLE = {.title = "Clusters that no pod is seen to own",
                                      .list = list_ownerless,
                                      CLUSTER_ROWS,
                                      .empty = "There are none."};

static const Page OWNERLESS_PAGE = {
    .name = "ownerless", .title = "Clusters", .panels = {{.table = &OWNERLESS_TABLE, .grows = true}}};

Place tile_open(const View *, const void *row)
{
    const Tile *tile = row;
    if (!tile_is_lane(tile))
        return (Place){.page = &CLUSTER_PAGE, .subject = ((const Cluster *)tile->subject)->server};
    return (Place){.page = tile->subject ? &SHARD_PAGE : &OWNERLESS_PAGE, .subject = tile->id};
}
