#include "check.h"
#include "view/core/listing.h"

typedef struct {
    const char *name;
    int size;
} Row;

static const Column COLUMNS[] = {
    {"name", "name", AS_TEXT, FIELD(Row, name), .searched = true},
    {"size", "size", AS_NUMBER, FIELD(Row, size)},
    {},
};

static void list_rows(const View *view, GPtrArray *rows)
{
    rows_add(rows, view->facts);
}

static const Table TABLE = {"rows", "Rows", COLUMNS, list_rows};

static int compare_rows(const void *left, const void *right, void *context)
{
    const Row *a = *(Row *const *)left, *b = *(Row *const *)right;
    const Arrangement *arrangement = context;
    const int sign = arrangement->reversed ? -1 : 1;
    if (arrangement->sort == &COLUMNS[0])
        return arrangement->reversed ? strcmp(b->name, a->name) : strcmp(a->name, b->name);
    return a->size == NONE || b->size == NONE ? (a->size == NONE) - (b->size == NONE)
                                              : sign * (b->size - a->size);
}

// Against GLib's stable sort, with a deadline that has always passed.
TEST(slices_give_the_order_of_one_stable_sort)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int round = 0; round < 200; round++) {
        GPtrArray *all = arena_list(arena), *expected = arena_list(arena);
        for (int i = round % 10 ? round : 15 * round; i > 0; i--) {
            Row *row = ARENA_NEW(arena, Row, 1);
            const int size = g_rand_int_range(random, -1, 5);
            *row = (Row){arena_printf(arena, "%d", round % 3 ? g_rand_int_range(random, 0, 99) : 9999 - i),
                         size < 0 ? NONE : size};
            g_ptr_array_add(all, row);
            if (!strchr(row->name, '7'))
                g_ptr_array_add(expected, row);
        }
        Arrangement arrangement = {"!7", &COLUMNS[g_rand_boolean(random)], g_rand_boolean(random)};
        g_ptr_array_sort_with_data(expected, compare_rows, &arrangement);
        const View view = {arena, .facts = all};
        Listing *listing = listing_new(&view, &TABLE);
        listing_arrange(listing, &view, arrangement);
        while (!listing_work(listing, &view, 0))
            assert_int_equal(listing->rows->len, 0);
        assert_int_equal(listing->rows->len, expected->len);
        for (guint i = 0; i < expected->len; i++)
            assert_ptr_equal(listing->rows->pdata[i], expected->pdata[i]);
    }
}

static int rank_by_size(const View *, const void *row)
{
    return ((const Row *)row)->size % 3;
}

static void ranks_outlast_a_new_arrangement(void **)
{
    constexpr int COUNT = 3000;
    g_autoptr(Arena) arena = arena_new(0);
    Row *rows = ARENA_NEW(arena, Row, COUNT);
    GPtrArray *all = arena_list(arena);
    for (int i = 0; i < COUNT; i++) {
        rows[i].size = i;
        g_ptr_array_add(all, &rows[i]);
    }
    const View view = {.arena = arena, .facts = all};
    const Table table = {.columns = COLUMNS, .list = list_rows, .rank = rank_by_size};
    Listing *listing = listing_new(&view, &table);
    listing_arrange(listing, &view, (Arrangement){.reversed = true});
    assert_false(listing_work(listing, &view, 0));
    listing_arrange(listing, &view, (Arrangement){.reversed = false});
    while (!listing_work(listing, &view, 0))
        assert_int_equal(listing->rows->len, 0);
    for (int i = 0; i < COUNT; i++)
        assert_ptr_equal(listing->rows->pdata[i], &rows[i % 1000 * 3 + i / 1000]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(slices_give_the_order_of_one_stable_sort),
                                       CASE(ranks_outlast_a_new_arrangement)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
