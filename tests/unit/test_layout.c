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
            shapes[i] = (PanelShape){g_rand_int_range(random, 3, 80), 4, i % 2 && g_rand_boolean(random),
                                     i == 0, i == focus};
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

TEST(the_columns_that_matter_fit_in_80)
{
    int widths[MOST_COLUMNS] = {0}, used = 0;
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
                                       CASE(the_columns_that_matter_fit_in_80)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
