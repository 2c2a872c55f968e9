#include "check.h"
#include "tui/layout.h"
#include "view/pages/pages.h"

static bool overlap(Rect a, Rect b)
{
    return a.height && b.height && a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

TEST(panels_never_overlap_and_the_focused_one_is_shown)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 5000; round++) {
        const Rect room = {0, 2, g_rand_int_range(random, 1, 200), g_rand_int_range(random, 1, 60)};
        PanelShape shapes[MOST_PANELS];
        const int count = g_rand_int_range(random, 1, MOST_PANELS + 1),
                  focus = g_rand_int_range(random, 0, count);
        for (int i = 0; i < count; i++)
            shapes[i] = (PanelShape){.height = g_rand_int_range(random, 3, 80),
                                     .least = 4,
                                     .beside = i % 2 && g_rand_boolean(random),
                                     .grows = i == 0,
                                     .focused = i == focus,
                                     .extra = i != focus && g_rand_boolean(random),
                                     .most = g_rand_int_range(random, 0, 60),
                                     .step = g_rand_int_range(random, 0, 4)};
        layout_across(shapes, count, room);
        layout_down(shapes, count, room);
        assert_true(shapes[focus].area.height > 0);
        for (int i = 0; i < count; i++) {
            const Rect area = shapes[i].area;
            assert_true(area.x + area.width <= room.width && area.y + area.height <= room.y + room.height);
            for (int other = 0; other < i; other++)
                assert_false(overlap(area, shapes[other].area));
        }
    }
}

TEST(a_chart_gives_way_on_a_small_screen_and_fills_a_large_one)
{
    static const struct {
        int room, table, chart;
    } CASES[] = {{.room = 12, .table = 12, .chart = 0}, {.room = 50, .table = 10, .chart = 40}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const Rect room = {.width = 80, .height = CASES[i].room};
        PanelShape shapes[] = {{.height = 10, .least = 4, .grows = true, .focused = true},
                               {.height = 8, .least = 6, .extra = true, .most = room.height, .step = 1}};
        layout_across(shapes, 2, room);
        layout_down(shapes, 2, room);
        assert_int_equal(shapes[0].area.height, CASES[i].table);
        assert_int_equal(shapes[1].area.height, CASES[i].chart);
    }
}

TEST(the_columns_that_matter_fit_in_80)
{
    int widths[MOST_COLUMNS] = {}, used = 0;
    for (int i = 0; APP_COLUMNS[i].get; i++)
        widths[i] = !APP_COLUMNS[i].title ? 0 : APP_COLUMNS[i].least ? 60 : 10;
    const int gap = layout_columns(APP_COLUMNS, widths, 76);
    for (int i = 0; APP_COLUMNS[i].get; i++) {
        used += widths[i] ? widths[i] + gap : 0;
        assert_true(widths[i] || !APP_COLUMNS[i].title || APP_COLUMNS[i].spare);
    }
    assert_int_equal(used - gap, 76);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(panels_never_overlap_and_the_focused_one_is_shown),
                                       CASE(a_chart_gives_way_on_a_small_screen_and_fills_a_large_one),
                                       CASE(the_columns_that_matter_fit_in_80)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
