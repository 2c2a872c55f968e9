// The map as it would be after a simulated change.
#include "view/pages/pages.h"

static Span lane_state(const View *view, const ShardLoad *shard)
{
    const int change = shard->apps - shard->apps_before;
    if (shard->failed)
        return (Span){.role = ROLE_BAD, .text = "down"};
    if (shard->shard >= simulation_of(view)->change.replicas)
        return (Span){.role = ROLE_DIM, .text = "gone"};
    return (Span){.role = ROLE_SIMULATED,
                  .text = change ? arena_printf(view->arena, "%+d apps", change) : "as now"};
}

static void add_shard_lane(const View *view, GPtrArray *lanes, const ShardLoad *shard)
{
    const char *id = shard_load_id(view, shard);
    lane_new(view->arena, lanes,
             (Tile){.type = TILE_LANE,
                    .id = id,
                    .name = short_pod_name(id),
                    .number = format_number(view->arena, shard->shard),
                    .state = lane_state(view, shard),
                    .subject = shard});
}

static void add_move(const View *view, const GPtrArray *lanes, const Move *move)
{
    const int last = (int)lanes->len - 1;
    Lane *from = move->from >= 0 && move->from < last ? lanes->pdata[move->from] : NULL;
    const bool ownerless = move->stranded || move->to < 0 || move->to >= last;
    Lane *to = move->to == NONE ? NULL : lanes->pdata[ownerless ? last : move->to];
    const TileType stays = move->cluster->state == OWNERSHIP_UNOWNED   ? BLOCK_WOULD_ARRIVE
                           : move->cluster->owners                     ? BLOCK_OWNED
                           : move->cluster->state == OWNERSHIP_UNKNOWN ? BLOCK_PREDICTED
                                                                       : BLOCK_IDLE;
    if (to)
        lane_add(view->arena, to,
                 ownerless && move->load > 0 ? BLOCK_WOULD_STRAND
                 : to == from || ownerless   ? stays
                                             : BLOCK_WOULD_ARRIVE,
                 move->cluster, move->load, NULL);
    if (from && from != to)
        lane_add(view->arena, from, BLOCK_WOULD_LEAVE, move->cluster, move->load, to ? "left" : NULL);
}

static void list_tiles(const View *view, GPtrArray *rows)
{
    const Simulation *simulation = simulation_of(view);
    if (!simulation || !view->width)
        return;
    GPtrArray *lanes = arena_list(view->arena);
    EACH (const ShardLoad, shard, simulation->shards)
        add_shard_lane(view, lanes, shard);
    Lane *nobody = lane_new(view->arena, lanes,
                            (Tile){.type = TILE_LAST_LANE, .id = "nobody", .name = "unowned", .number = ""});
    EACH (const Move, move, simulation->moves)
        add_move(view, lanes, move);
    nobody->head->state = nobody->blocks->len ? (Span){.role = ROLE_BAD, .text = "no controller"}
                                              : (Span){.role = ROLE_DIM, .text = "none"};
    lanes_list(view, lanes, simulation->change.load, rows);
}

static const char *describe_tile(const View *view, const void *row)
{
    const Tile *tile = row;
    if (tile_is_lane(tile))
        return arena_printf(view->arena, "%s · %s", tile->name, tile->state.text);
    const char *fate = "stays";
    EACH (const Move, move, simulation_of(view)->moves)
        if (move->cluster == tile->subject && (move->to != move->from || move->stranded))
            fate = move->to == NONE ? "removed"
                   : move->stranded ? "no controller"
                                    : arena_printf(view->arena, "%d → %d", move->from, move->to);
    return arena_printf(view->arena, "%s · %s · %s", tile->name,
                        text_count(view->arena, ((const Cluster *)tile->subject)->apps, "app"), fate);
}

static const char *caption(const View *view, const GPtrArray *)
{
    return simulation_of(view) ? load_caption(simulation_of(view)->change.load) : NULL;
}

const Table SIMULATED_MAP = {.title = "The map afterwards",
                             TILE_ROWS,
                             .list = list_tiles,
                             .describe = describe_tile,
                             .caption = caption};
