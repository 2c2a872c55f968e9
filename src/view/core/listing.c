// Ranks, selects and sorts the rows of a table, a slice at a time.
#include "view/core/listing.h"

#include "util/sorter.h"

struct Ranking {
    Arena *arena;
    guint next_row;
    GPtrArray *by_rank[MOST_RANKS];
};

struct ListingWork {
    Arena *arena;
    const Filter *filter;
    Arrangement arrangement;
    guint next_row;
    GPtrArray *unsorted; // the rows that are kept and have no value to sort by
    Sorter *sorter;      // the others
};

static void drop_work(Listing *listing)
{
    if (listing->work)
        arena_free(listing->work->arena);
    listing->work = NULL;
}

static void drop_ranking(Listing *listing)
{
    if (listing->ranking)
        arena_free(listing->ranking->arena);
    listing->ranking = NULL;
}

static void free_listing(void *data)
{
    Listing *listing = data;
    drop_work(listing);
    drop_ranking(listing);
    g_ptr_array_unref((GPtrArray *)listing->rows);
}

Listing *listing_new(const View *view, const Table *table)
{
    Listing *listing = ARENA_NEW(view->arena, Listing, 1);
    *listing = (Listing){.table = table, .all = arena_list(view->arena), .rows = g_ptr_array_new()};
    table->list(view, listing->all);
    if (table->rank) {
        Arena *arena = arena_new(KIB);
        listing->ranking = ARENA_NEW(arena, Ranking, 1);
        listing->ranking->arena = arena;
    }
    return arena_own(view->arena, listing, free_listing);
}

static void publish(Listing *listing, GPtrArray *rows)
{
    g_ptr_array_unref((GPtrArray *)listing->rows);
    listing->rows = rows;
    drop_work(listing);
}

static GPtrArray *fold_rows(Listing *listing, const View *view)
{
    GPtrArray *rows = g_ptr_array_new();
    rows_add(rows, listing->all);
    listing->folded = listing->table->fold(view, rows);
    return rows;
}

// False if the rows have to be filtered or sorted.
static bool publish_as_they_are(Listing *listing, const View *view, Arrangement arrangement)
{
    if (arrangement.filter || arrangement.sort || arrangement.reversed)
        return false;
    publish(listing,
            view->width && listing->table->fold ? fold_rows(listing, view) : g_ptr_array_ref(listing->all));
    return true;
}

void listing_arrange(Listing *listing, const View *view, Arrangement arrangement)
{
    listing->error = listing->folded = NULL;
    if (!listing->ranking && publish_as_they_are(listing, view, arrangement))
        return;
    drop_work(listing);
    g_autoptr(GError) error = NULL;
    Arena *arena = arena_new(KIB);
    ListingWork *work = listing->work = ARENA_NEW(arena, ListingWork, 1);
    const size_t room = arrangement.sort ? listing->all->len : 0;
    *work =
        (ListingWork){.arena = arena,
                      .filter = filter_parse(arena, listing->table, text_or(arrangement.filter, ""), &error),
                      .arrangement = arrangement,
                      .unsorted = arena_list(arena),
                      .sorter = sorter_new(arena, room, arrangement.reversed)};
    if (error) {
        listing->error = arena_strdup(view->arena, error->message);
        publish(listing, g_ptr_array_new());
    }
}

static bool rank_rows(Listing *listing, const View *view, Deadline deadline)
{
    Ranking *ranking = listing->ranking;
    while (ranking->next_row < listing->all->len) {
        void *row = listing->all->pdata[ranking->next_row];
        GPtrArray **equals = &ranking->by_rank[listing->table->rank(view, row)];
        *equals = *equals ? *equals : arena_list(ranking->arena);
        g_ptr_array_add(*equals, row);
        if (deadline_passed_at(++ranking->next_row, deadline))
            return false;
    }
    g_ptr_array_set_size(listing->all, 0);
    for (int rank = 0; rank < MOST_RANKS; rank++)
        rows_add(listing->all, ranking->by_rank[rank]);
    drop_ranking(listing);
    return true;
}

static void keep_row(ListingWork *work, const View *view, void *row)
{
    const Column *column = work->arrangement.sort;
    const Cell cell = column ? column_cell(view, column, row) : text_cell(NULL, ROLE_PLAIN);
    SortKey key = {.number = NAN, .item = row};
    if (column && (column->format == AS_TEXT || column->format == AS_LIST))
        key.text = cell.list && cell.list->len ? cell.list->pdata[0] : text_or(cell.text, NULL);
    else if (column)
        key.number = column->format == AS_AGE ? cell.number : -cell.number;
    if (key.text || !isnan(key.number))
        sorter_add(work->sorter, key);
    else
        g_ptr_array_add(work->unsorted, row);
}

static bool select_rows(Listing *listing, const View *view, Deadline deadline)
{
    ListingWork *work = listing->work;
    const GPtrArray *all = listing->all;
    const bool backwards = work->arrangement.reversed && !work->arrangement.sort;
    g_autoptr(Arena) scratch = arena_new(4 * KIB);
    // A value to sort by has to last; what the filter looks at does not.
    View filtering = *view, sorting = *view;
    filtering.arena = scratch;
    sorting.arena = work->arena;
    while (work->next_row < all->len) {
        void *row = all->pdata[backwards ? all->len - 1 - work->next_row : work->next_row];
        if (filter_matches(&filtering, work->filter, row))
            keep_row(work, &sorting, row);
        arena_reset(scratch);
        if (deadline_passed_at(++work->next_row, deadline))
            return false;
    }
    return true;
}

bool listing_work(Listing *listing, const View *view, Deadline deadline)
{
    ListingWork *work = listing->work;
    if (!work)
        return true;
    if (listing->ranking && !rank_rows(listing, view, deadline))
        return false;
    if (publish_as_they_are(listing, view, work->arrangement))
        return true;
    GPtrArray *rows = select_rows(listing, view, deadline) ? sorter_work(work->sorter, deadline) : NULL;
    if (!rows)
        return false;
    rows_add(rows, work->unsorted);
    publish(listing, g_ptr_array_ref(rows));
    return true;
}
