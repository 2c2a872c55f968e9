#include "check.h"
#include "util/units.h"
#include "view/core/motion.h"

static GPtrArray *tiles;

static Tile *add(Tile tile)
{
    const Tile *before = tiles->len ? tiles->pdata[tiles->len - 1] : NULL;
    Tile *added = ARENA_NEW(arena, Tile, 1);
    *added = tile;
    added->lane = before ? before->lane + tile_is_lane(added) : 0;
    added->number = format_number(arena, added->lane);
    added->id = added->name;
    added->figure = format_number(arena, tile.load);
    g_ptr_array_add(tiles, added);
    return added;
}

static void add_lane(void)
{
    add((Tile){.type = TILE_LANE, .name = arena_printf(arena, "pod-%u", tiles->len)});
}

static void add_last_lane(void)
{
    add((Tile){.type = TILE_LAST_LANE, .name = "unowned"});
}

// "alpha" is tile 1 in lane 0, and "beta" tile 2; or, once it has moved, tile 3 in lane 1.
static void two_lanes(bool moved, TileType type)
{
    tiles = arena_list(arena);
    add_lane();
    add((Tile){.type = type, .name = "alpha", .load = 30});
    if (moved)
        add_lane();
    add((Tile){.type = type, .name = "beta", .load = 10});
    if (!moved)
        add_lane();
    add_last_lane();
}

static const char *row_of(int width, int height, int y)
{
    const MapLayout layout = map_layout(arena, tiles, width, height, 0);
    Picture picture = picture_new(arena, width, height);
    map_draw(arena, tiles, &layout, (MapScene){}, &picture);
    GString *row = arena_string(arena);
    for (int x = 0; x < width; x++)
        g_string_append_c(row, glyph_ascii(MAX(picture_at(&picture, x, y)->character, ' ')));
    return row->str;
}

TEST(a_block_is_as_wide_as_its_load_and_named_where_it_fits)
{
    two_lanes(false, BLOCK_OWNED);
    const MapLayout layout = map_layout(arena, tiles, 46, 3, 0);
    assert_int_equal(layout.places[1].width, 30);
    assert_int_equal(layout.places[2].width, 10);
    assert_string_equal(row_of(46, 3, 0), "0 o  alpha                    30 | beta 10 | 0");
    assert_string_equal(row_of(18, 3, 0), "0 o  alpha  |10| 0");
}

TEST(a_prediction_looks_different_without_colour)
{
    two_lanes(false, BLOCK_PREDICTED);
    assert_string_equal(row_of(18, 3, 0), "0 o -~alpha- ~-  0");
}

TEST(every_block_stays_in_its_lane_whatever_the_size)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 200; round++) {
        const int lanes = g_rand_int_range(random, 1, 51), width = g_rand_int_range(random, 36, 250),
                  height = g_rand_int_range(random, 2, 60), wanted = g_rand_int_range(random, 0, lanes);
        tiles = arena_list(arena);
        for (int lane = 0; lane <= lanes; lane++) {
            (lane < lanes ? add_lane : add_last_lane)();
            for (int count = g_rand_int_range(random, 0, 2000 / (lanes + 1)); count > 0; count--)
                add((Tile){.type = (TileType)g_rand_int_range(random, BLOCK_OWNED, TILE_TYPE_COUNT),
                           .name = count % 2 ? "prod-eu-1" : "東京",
                           .load = count % 7 ? g_rand_int_range(random, 0, 500) : (double)NAN});
        }
        const MapLayout layout = map_layout(arena, tiles, width, height, wanted);
        assert_in_range(wanted, layout.first_lane, layout.end_lane - 1);
        Rect lane = {};
        for (guint i = 0; i < tiles->len; i++) {
            const Tile *tile = tiles->pdata[i];
            const Rect place = layout.places[i];
            lane = tile_is_lane(tile) ? place : lane;
            const bool in_view =
                tile->lane == lanes || (tile->lane >= layout.first_lane && tile->lane < layout.end_lane);
            assert_int_equal(place.y >= 0 && place.y < height, in_view);
            assert_true(place.width > 0 && place.x >= lane.x && place.x + place.width <= lane.x + lane.width);
            assert_true(lane.x + lane.width <= width);
        }
        assert_int_equal(strlen(row_of(width, height, 0)), width);
    }
}

static MapScene follow(Motion *motion, double now)
{
    const MapLayout layout = map_layout(arena, tiles, 60, 20, 0);
    MapScene scene = {};
    motion_follow(motion, arena, tiles, &layout, now, &scene);
    return scene;
}

TEST(a_block_travels_to_its_new_lane_and_then_all_is_still)
{
    Motion *motion = arena_own(arena, motion_new(), (GDestroyNotify)motion_free);
    two_lanes(false, BLOCK_OWNED);
    follow(motion, 100);
    assert_false(motion_is_under_way(motion, 100));

    two_lanes(true, BLOCK_OWNED);
    assert_int_equal(follow(motion, 101).places[3].y, 0);
    assert_in_range(follow(motion, 101.3).places[3].y, 1, TALLEST_LANE - 1);
    assert_true(motion_is_under_way(motion, 101.3));
    const MapScene there = follow(motion, 101 + MOTION_SECONDS);
    assert_int_equal(there.places[3].y, TALLEST_LANE);
    assert_true(there.arrived[3] && !there.arrived[1]);
    assert_false(motion_is_under_way(motion, 101 + MOTION_SECONDS));
    assert_false(follow(motion, 101.1 + ARRIVAL_SECONDS).arrived[3]);
}

TEST(a_corrected_prediction_is_no_move)
{
    Motion *motion = arena_own(arena, motion_new(), (GDestroyNotify)motion_free);
    two_lanes(false, BLOCK_PREDICTED);
    follow(motion, 100);
    two_lanes(true, BLOCK_OWNED);
    const MapScene scene = follow(motion, 101);
    assert_int_equal(scene.places[3].y, TALLEST_LANE);
    assert_false(scene.arrived[3] || motion_is_under_way(motion, 101));
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(a_block_is_as_wide_as_its_load_and_named_where_it_fits),
                                       CASE(a_prediction_looks_different_without_colour),
                                       CASE(every_block_stays_in_its_lane_whatever_the_size),
                                       CASE(a_block_travels_to_its_new_lane_and_then_all_is_still),
                                       CASE(a_corrected_prediction_is_no_move)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
