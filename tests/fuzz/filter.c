// Filters, over a table with a column of each kind.
#include "view/core/filter.h"
#include "fuzz.h"

typedef struct {
    const char *name;
    double number;
} Row;

static Cell labels(const View *view, const void *)
{
    return list_cell(arena_list_of(view->arena, "team=web"), ROLE_PLAIN);
}

static const Column COLUMNS[] = {
    {"name", "app", AS_TEXT, FIELD(Row, name), .searched = true},
    {"depth", "depth", AS_NUMBER, FIELD(Row, number)},
    {"bytes", "size", AS_BYTES, FIELD(Row, number)},
    {"busy", "busy", AS_PERCENT, FIELD(Row, number)},
    {"reconciledAt", "reconciled at", AS_AGE, FIELD(Row, number)},
    {"labels", NULL, AS_LIST, labels},
    {},
};

static const char *row_id(const View *, const void *)
{
    return "row";
}

static const Table TABLE = {"rows", "Rows", COLUMNS, .id = row_id};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Row ROWS[] = {{"checkout", 7}, {"日本語", 1e9}, {NULL, NAN}};
    g_autoptr(Arena) arena = arena_new(0);
    g_autoptr(GError) error = NULL;
    const Filter *filter = filter_parse(arena, &TABLE, fuzz_text(arena, data, size), &error);
    g_assert(!filter != !error);
    GPtrArray *rows = arena_list(arena);
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++)
        g_ptr_array_add(rows, &ROWS[i]);
    if (!filter)
        return 0;
    const View view = {arena, .now = 2e9};
    EACH (const void, row, rows)
        filter_matches(&view, filter, row);
    filter_ambiguity(&view, filter, rows);
    return 0;
}
