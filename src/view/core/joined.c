// Wraps each row with the view that it belongs to, and each column so that it looks there.
#include "view/core/joined.h"

typedef struct {
    const View *view;
    const void *row;
} JoinedRow;

Cell joined_cell(const View *view, const Column *inner, const void *row)
{
    const JoinedRow *joined = row;
    View own = *joined->view;
    own.arena = view->arena;
    Cell cell = column_cell(&own, inner, joined->row);
    // An age is by its own cluster's clock.
    if (inner->format == AS_AGE && !cell.shown)
        cell.shown = format_age(&own, cell.number);
    return cell;
}

static Cell get_context(const View *, const void *row)
{
    return text_cell(((const JoinedRow *)row)->view->snapshot->context, ROLE_PLAIN);
}

static Cell get_installation(const View *, const void *row)
{
    return text_cell(((const JoinedRow *)row)->view->snapshot->namespace, ROLE_PLAIN);
}

static void list_joined(const View *view, GPtrArray *rows)
{
    const Table *inner = view->place.table->inner;
    EACH (const View, part, view->parts) {
        GPtrArray *own = arena_list(view->arena);
        inner->list(part, own);
        if (inner->rank)
            rows_rank(part, own, inner->rank);
        JoinedRow *joined = ARENA_NEW(view->arena, JoinedRow, own->len);
        for (guint i = 0; i < own->len; i++) {
            joined[i] = (JoinedRow){.view = part, .row = own->pdata[i]};
            g_ptr_array_add(rows, &joined[i]);
        }
    }
}

const Table *table_joined(Arena *arena, const Table *table)
{
    Column *columns = ARENA_NEW(arena, Column, MOST_COLUMNS + 1), *next = columns;
    *next++ = (Column){.key = "context", .title = "context", .get = get_context, .searched = true};
    *next++ = (Column){.key = "installation", .get = get_installation};
    for (const Column *column = table->columns; column->get; column++, next++) {
        *next = *column;
        next->inner = column;
        next->outlined = NULL;
    }
    Table *joined = ARENA_NEW(arena, Table, 1);
    *joined = (Table){
        .key = table->key, .title = table->title, .columns = columns, .list = list_joined, .inner = table};
    return joined;
}

Page *page_joined(Arena *arena, const Page *page)
{
    Page *joined = ARENA_NEW(arena, Page, 1);
    *joined = (Page){.name = page->name, .title = page->title, .needs = page->needs};
    for (int i = 0; panel_exists(&page->panels[i]); i++) {
        joined->panels[i] = page->panels[i];
        if (page->panels[i].table)
            joined->panels[i].table = table_joined(arena, page->panels[i].table);
    }
    return joined;
}
