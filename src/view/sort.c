#include "view/listing.h"

#include "util/fnv.h"

// Rows with one value make a run, which stays as it is. Most columns have few values, so few are compared.
typedef struct {
    const char *text;
    double number;
    guint size, start;
} Run;

static guint hash_run(const void *data)
{
    const Run *run = data;
    return run->text ? g_str_hash(run->text)
                     : (guint)fnv64(FNV64_START, (const char *)&run->number, sizeof run->number);
}

static int compare_values(const Run *a, const Run *b)
{
    return a->text && b->text ? strcmp(a->text, b->text) : compare_numbers(b->number, a->number);
}

static gboolean runs_equal(const void *a, const void *b)
{
    return compare_values(a, b) == 0;
}

static int compare_runs(const void *a, const void *b)
{
    return compare_values(*(Run *const *)a, *(Run *const *)b);
}

static Run value_of(const View *view, const Column *column, const void *row)
{
    const Cell cell = column_cell(view, column, row);
    if (column->format == AS_TEXT || column->format == AS_LIST)
        return (Run){cell.list && cell.list->len ? cell.list->pdata[0] : text_or(cell.text, NULL), NAN};
    return (Run){NULL, column->format == AS_AGE ? -cell.number : cell.number};
}

void rows_reverse(GPtrArray *rows)
{
    for (guint i = 0; i < rows->len / 2; i++) {
        void *first = rows->pdata[i];
        rows->pdata[i] = rows->pdata[rows->len - 1 - i];
        rows->pdata[rows->len - 1 - i] = first;
    }
}

void sort_rows(const View *view, const Column *column, bool reversed, GPtrArray *rows)
{
    g_autoptr(Arena) scratch = arena_new(0);
    g_autoptr(GHashTable) by_value = g_hash_table_new(hash_run, runs_equal);
    View scratch_view = *view;
    scratch_view.arena = scratch;
    GPtrArray *runs = arena_list(scratch);
    Run unknown = {0}, **run_of = ARENA_NEW(scratch, Run *, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        const Run value = value_of(&scratch_view, column, rows->pdata[i]);
        Run *run = !value.text && isnan(value.number) ? &unknown : g_hash_table_lookup(by_value, &value);
        if (!run) {
            *(run = ARENA_NEW(scratch, Run, 1)) = value;
            g_hash_table_add(by_value, run);
            g_ptr_array_add(runs, run);
        }
        (run_of[i] = run)->size++;
    }
    g_ptr_array_sort(runs, compare_runs);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[reversed ? runs->len - 1 - i : i];
        run->start = unknown.start;
        unknown.start += run->size;
    }
    g_autofree void **unsorted = g_memdup2(rows->pdata, rows->len * sizeof(void *));
    for (guint i = 0; i < rows->len; i++)
        rows->pdata[run_of[i]->start++] = unsorted[i];
}
