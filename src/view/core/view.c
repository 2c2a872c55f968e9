// Cells and their formats, ranking rows, and the details that a page waits for.
#include "view/core/view.h"

#include "view/core/joined.h"
#include "view/core/managed.h"

constexpr int LIST_ITEMS_SHOWN = 8;
constexpr int GRAPHIC_WIDTH = 60;

View view_of_report(const Report *report, Arena *arena, Place place, double now)
{
    return (View){.arena = arena,
                  .snapshot = report->snapshot,
                  .fleet = report->fleet,
                  .diagnosis = report->diagnosis,
                  .now = now,
                  .place = place};
}

Cell get_text(const View *, const void *row)
{
    return text_cell(*(const char *const *)row, ROLE_PLAIN);
}

Cell get_int(const View *, const void *row)
{
    return int_cell(*(const int *)row, ROLE_PLAIN);
}

Cell get_double(const View *, const void *row)
{
    return number_cell(*(const double *)row, ROLE_PLAIN);
}

Cell get_bool(const View *, const void *row)
{
    return number_cell(*(const bool *)row, ROLE_PLAIN);
}

Cell column_cell(const View *view, const Column *column, const void *row)
{
    if (column->inner)
        return joined_cell(view, column->inner, row);
    if (column->hop)
        row = *(const void *const *)((const char *)row + column->hop - 1);
    return row ? column->get(view, (const char *)row + column->offset) : text_cell(NULL, ROLE_PLAIN);
}

const char *format_age(const View *view, double time)
{
    return isnan(time)
               ? "-"
               : arena_printf(view->arena, "%s ago", format_duration(view->arena, floor(view->now - time)));
}

const char *share_sign(Role role)
{
    static const char *const SIGNS[ROLE_COUNT] = {
        [ROLE_GOOD] = "■", [ROLE_ACCENT] = "▶", [ROLE_PLAIN] = "○", [ROLE_WARNING] = "▲", [ROLE_BAD] = "✖"};
    return text_or(SIGNS[role], "·");
}

// Neighbours of one role look the same, and so need only one column between them.
void doc_shares(Doc *doc, const GArray *shares, int width)
{
    int *counts = ARENA_NEW(doc->arena, int, shares->len), *widths = ARENA_NEW(doc->arena, int, shares->len);
    Role *roles = ARENA_NEW(doc->arena, Role, shares->len);
    int parts = 0;
    for (guint i = 0; i < shares->len; i++) {
        const Share *share = &g_array_index(shares, Share, i);
        parts += !parts || roles[parts - 1] != share->role;
        roles[parts - 1] = share->role;
        counts[parts - 1] += share->count;
    }
    share_columns(counts, parts, width, widths);
    for (int i = 0; i < parts; i++) {
        GString *part = arena_string(doc->arena);
        for (int column = 0; column < widths[i]; column++)
            g_string_append(part, share_sign(roles[i]));
        doc_put(doc, roles[i], part->str);
    }
    doc_end(doc, NONE);
}

static const char *format_value(const View *view, const Column *column, Cell cell, int width)
{
    switch (column->format) {
    case AS_TEXT:
        return cell.text ? cell.text : "-";
    case AS_NUMBER:
        return format_number(view->arena, cell.number);
    case AS_BYTES:
        return format_bytes(view->arena, cell.number);
    case AS_SECONDS:
        return format_duration(view->arena, cell.number);
    case AS_AGE:
        return format_age(view, cell.number);
    case AS_PERCENT:
        return isnan(cell.number) ? "-" : arena_printf(view->arena, "%.0f%%", 100 * cell.number);
    case AS_BOOL:
        return isnan(cell.number) ? "-" : cell.number != 0 ? "yes" : "no";
    case AS_LIST:
        return !cell.list       ? "-"
               : cell.list->len ? text_join(view->arena, cell.list, LIST_ITEMS_SHOWN)
                                : "none";
    case AS_BAR:
        return draw_bar(view->arena, cell.number, width);
    case AS_HISTORY:
        return draw_history(view->arena, cell.history, view->now, width);
    case AS_SHARES:
        break;
    }
    return "";
}

const char *cell_format(const View *view, const Column *column, Cell cell, int width)
{
    const char *text = width && cell.brief ? cell.brief
                       : cell.shown        ? cell.shown
                                           : format_value(view, column, cell, width);
    return cell.prefix ? arena_printf(view->arena, "%s%s", cell.prefix, text) : text;
}

bool column_is_graphic(const Column *column)
{
    return column->format >= AS_BAR;
}

bool column_is_numeric(const Column *column)
{
    return column->format >= AS_NUMBER && column->format <= AS_PERCENT;
}

const char *record_id(const View *, const void *row)
{
    return ((const Record *)row)->key;
}

void rows_add(GPtrArray *rows, const GPtrArray *from)
{
    if (from)
        g_ptr_array_extend(rows, (GPtrArray *)from, NULL, NULL);
}

KindSet place_needs(Place place)
{
    return place.cluster ? KINDS_FLEET | KIND(REDIS) : place.page->needs;
}

void view_details(const View *view, GPtrArray *keys)
{
    if (view->place.cluster)
        want_cluster(view, keys);
    if (view->place.page->details)
        view->place.page->details(view, keys);
}

bool view_prepare(View *view, Deadline deadline)
{
    const Page *page = view->place.page;
    const char *unread = view->place.cluster && !view->where ? view_enter_cluster(view) : NULL;
    if (page->prepare)
        page->prepare(view);
    view->error = text_or(unread, view->error);
    return !page->prepare_some || page->prepare_some(view, deadline);
}

void rows_rank(const View *view, GPtrArray *rows, int (*rank)(const View *view, const void *row))
{
    g_autofree void **unranked = g_memdup2(rows->pdata, rows->len * sizeof(void *));
    g_autofree uint8_t *ranks = g_malloc(rows->len);
    guint starts[MOST_RANKS + 1] = {};
    for (guint i = 0; i < rows->len; i++) {
        ranks[i] = (uint8_t)rank(view, unranked[i]);
        starts[ranks[i] + 1]++;
    }
    for (int i = 0; i < MOST_RANKS; i++)
        starts[i + 1] += starts[i];
    for (guint i = 0; i < rows->len; i++) {
        guint *next = &starts[ranks[i]];
        rows->pdata[*next] = unranked[i];
        ++*next;
    }
}

const void *table_find(const View *view, const Table *table, const char *id)
{
    GPtrArray *rows = arena_list(view->arena);
    table->list(view, rows);
    EACH (const void, row, rows)
        if (text_is(table->id(view, row), id))
            return row;
    return NULL;
}

Place table_open(const View *view, const Table *table, const void *row)
{
    Place place = table->open ? table->open(view, row)
                              : (Place){.page = table->opens ? table->opens : &ROW_PAGE,
                                        .subject = table->id(view, row),
                                        .table = table};
    if (view->place.cluster && !place.page->about_app) {
        place.cluster = view->place.cluster;
        place.part = view->place.part;
    }
    return place;
}

void doc_row(Doc *doc, const View *view, const Table *table, const void *row)
{
    for (const Column *column = table->columns; column->get; column++) {
        const Cell cell = column_cell(view, column, row);
        const char *label = text_or(column->title, column->key),
                   *value = cell_format(view, column, cell, column_is_graphic(column) ? GRAPHIC_WIDTH : 0);
        // Any other page that lists a row has a chart in place of the sparkline.
        if (label && *value && (column->format != AS_HISTORY || view->place.page == &ROW_PAGE))
            doc_field(doc, label, cell.role, value);
    }
}

void write_row(const View *view, Doc *doc)
{
    const void *row = table_find(view, view->place.table, view->place.subject);
    if (row)
        doc_row(doc, view, view->place.table, row);
    else
        doc_line(doc, ROLE_DIM, "It is gone.");
}

const Page ROW_PAGE = {
    .name = "row", .title = "Details", .panels = {{.write = write_row, .title = "Details", .grows = true}}};

const Detail *view_detail(const View *view, DetailType type, const char *subject)
{
    static const Detail UNRECORDED = {
        .error = "a recording holds no manifests, resources, history, Events or logs"};
    if (view->snapshot->replayed)
        return &UNRECORDED;
    return snapshot_get(view->snapshot, KIND_DETAIL, detail_key(view->arena, type, subject));
}

const Detail *need_detail(Doc *doc, const View *view, DetailType type, const char *subject)
{
    const Detail *detail = view_detail(view, type, subject);
    if (detail && !detail->error)
        return detail;
    // What stands above it is all that a recording can answer.
    doc->status = view->snapshot->replayed && doc->lines->len ? doc->status : STATUS_UNAVAILABLE;
    if (!detail)
        doc_line(doc, ROLE_DIM, "Reading…");
    else if (detail->missing && (type == DETAIL_RESOURCES || type == DETAIL_TREE))
        doc_line(doc, ROLE_WARNING,
                 "The cache does not have this for %s. A refresh (r) asks the controller to write it again.",
                 subject);
    else
        doc_line(doc, ROLE_BAD, "This cannot be shown: %s.", detail->error);
    return NULL;
}

void want_detail(const View *view, GPtrArray *keys, DetailType type, const char *subject)
{
    g_ptr_array_add(keys, (char *)detail_key(view->arena, type, subject));
}
