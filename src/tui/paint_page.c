// Draws a page's panels.
#include "tui/paint.h"
#include "view/core/listing.h"
#include "view/pages/sources.h"

constexpr int GRAPHIC_WIDTH = 20;
constexpr int WIDEST_CELL = 400;
constexpr int MOST_NOTICE_ROWS = 3;

static const char *cell_text(const View *view, const Column *column, Cell cell, int width)
{
    const char *text =
        fit_name(view->arena, cell_format(view, column, cell, width), width - 2 * column->marked);
    return column->marked ? arena_printf(view->arena, "%s%s", text_or(role_mark(cell.role), "○ "), text)
                          : text;
}

static void measure_row(const View *view, Frame *frame, const void *row)
{
    int *width = frame->widths;
    for (const Column *column = frame->panel->table->columns; column->get; column++, width++) {
        if (!column->title)
            continue;
        const int wanted =
            column_is_graphic(column)
                ? GRAPHIC_WIDTH
                : text_width(cell_text(view, column, column_cell(view, column, row), WIDEST_CELL));
        // A column of notes takes no room while there are none.
        if (wanted)
            *width = MAX(*width, MAX(MIN(wanted, WIDEST_CELL), text_width(column->title)));
    }
}

static void put_cell(Pen *pen, const Column *column, Role role, const char *text, int width)
{
    Pen cell = {.x = pen->x, .y = pen->y, .end = MIN(pen->x + width, pen->end), .selected = pen->selected};
    if (column_is_numeric(column))
        pen_fill(&cell, ROLE_PLAIN, ' ', pen->x + width - text_width(text));
    pen_put(&cell, role, text);
    pen->x = cell.x;
}

static void put_shares(Pen *pen, const View *view, const GArray *shares, int width)
{
    Doc *bar = doc_new(view->arena);
    doc_shares(bar, shares, width);
    pen_put_line(pen, bar, 0);
}

// The heading for a NULL row.
static void paint_row(const Painter *painter, const Frame *frame, Pen pen, const void *row, const int *widths,
                      int gap)
{
    const View *view = &painter->view;
    const Table *table = frame->panel->table;
    const bool marked = row && g_hash_table_size(painter->marks) &&
                        g_hash_table_contains(painter->marks, table->id(view, row));
    pen_put_character(&pen, ROLE_ACCENT, marked ? '*' : ' ');
    for (const Column *column = table->columns; column->get; column++, widths++) {
        if (!*widths)
            continue;
        const int next = pen.x + *widths + gap;
        const Cell cell = row ? column_cell(view, column, row)
                              : text_cell(NULL, column == frame->sort ? ROLE_ACCENT : ROLE_DIM);
        if (cell.shares)
            put_shares(&pen, view, cell.shares, *widths);
        else
            put_cell(&pen, column, cell.role, row ? cell_text(view, column, cell, *widths) : column->title,
                     *widths);
        pen_fill(&pen, ROLE_PLAIN, ' ', next);
    }
    pen_fill(&pen, ROLE_PLAIN, ' ', pen.end);
}

// In a rollout some pod always fails to answer, and among the pods its own row says why.
static bool is_explained_by_rows(const View *view, const Frame *frame)
{
    return view->fleet->rolling && frame->listing->all->len &&
           frame->panel->table->sources == (KIND(POD) | KIND(METRICS)) &&
           snapshot_knows(view->snapshot, KIND_POD) &&
           view->snapshot->sources[KIND_METRICS].state == SOURCE_STALE;
}

static Doc *notice_of(const View *view, const Frame *frame)
{
    const Table *table = frame->panel->table;
    const Span notice = source_notice(view, table->sources);
    Doc *doc = doc_new(view->arena);
    if (notice.text && !is_explained_by_rows(view, frame) &&
        (notice.role != ROLE_DIM || !frame->listing->all->len ||
         !snapshot_settled(view->snapshot, table->sources)))
        doc_line(doc, notice.role, "%s%s", role_mark(notice.role), notice.text);
    if (frame->listing->error)
        doc_line(doc, ROLE_BAD, "%s", frame->listing->error);
    else if (frame->listing->work && !frame->rows->len)
        doc_line(doc, ROLE_DIM, "Working…");
    else if (frame->listing->all->len && !frame->rows->len)
        doc_line(doc, ROLE_DIM, "Nothing matches. Fields for field:value are %s.",
                 table_column_names(view->arena, table));
    else if (!frame->rows->len && !notice.text && table->empty)
        doc_line(doc, ROLE_DIM, "%s", table->empty);
    return doc;
}

// Returns the room that is left below it.
static Rect paint_notice(const Painter *painter, const Frame *frame, Rect inside)
{
    const Doc *notice = notice_of(&painter->view, frame);
    const int count = (int)frame->rows->len;
    const int notice_rows = MIN(doc_height(notice, inside.width, inside.height),
                                count ? CLAMP(inside.height - 3, 1, MOST_NOTICE_ROWS) : inside.height);
    if (notice_rows == 1 && notice->lines->len == 1)
        pen_put_line(&(Pen){.x = inside.x, .y = inside.y, .end = inside.x + inside.width}, notice, 0);
    else
        canvas_doc((Rect){.x = inside.x, .y = inside.y, .width = inside.width, .height = notice_rows}, notice,
                   0, NULL);
    return (Rect){.x = inside.x,
                  .y = inside.y + notice_rows,
                  .width = inside.width,
                  .height = inside.height - notice_rows};
}

static void paint_table(const Painter *painter, Frame *frame)
{
    const Rect inside = frame->body;
    const int count = (int)frame->rows->len, heading = inside.height > 1;
    frame->body.y += heading;
    frame->body.height -= heading;
    if (!count || !frame->body.height)
        return;

    frame->top = CLAMP(frame->top, frame->cursor - frame->body.height + 1, frame->cursor);
    frame->top = CLAMP(frame->top, 0, MAX(count - frame->body.height, 0));
    const int end = MIN(count, frame->top + frame->body.height);
    for (int i = frame->top; i < end; i++)
        measure_row(&painter->view, frame, frame->rows->pdata[i]);
    int widths[MOST_COLUMNS];
    memcpy(widths, frame->widths, sizeof widths);
    const int gap = layout_columns(frame->panel->table->columns, widths, inside.width);
    for (int i = frame->top - heading; i < end; i++) {
        const Pen pen = {.x = inside.x - 1,
                         .y = frame->body.y + i - frame->top,
                         .end = inside.x + inside.width + 1,
                         .selected = painter->focused && i == frame->cursor};
        paint_row(painter, frame, pen, i < frame->top ? NULL : frame->rows->pdata[i], widths, gap);
    }
}

// Below the rows; on the frame's edge when they take all the room.
static void paint_folded(const Painter *painter, const Frame *frame)
{
    const Rect body = frame->body;
    Pen pen = {
        .x = body.x - 1, .y = body.y + MIN((int)frame->rows->len, body.height), .end = body.x + body.width};
    pen_put(&pen, ROLE_DIM, arena_printf(painter->view.arena, " %s ", frame->listing->folded));
}

static void paint_title(const Painter *painter, const Frame *frame, Pen pen)
{
    Arena *arena = painter->view.arena;
    const Place *place = &painter->view.place;
    pen_put(&pen, painter->focused ? ROLE_TITLE : ROLE_PLAIN,
            arena_printf(arena, " %s ", frame->doc ? frame->panel->title : frame->panel->table->title));
    if (frame->filter && frame->rows && !frame->listing->work)
        pen_put(&pen, ROLE_ACCENT,
                arena_printf(arena, "/%s · %u of %u ", frame->filter, frame->rows->len,
                             frame->listing->all->len));
    else if (frame->filter)
        pen_put(&pen, ROLE_ACCENT, arena_printf(arena, "/%s ", frame->filter));
    if (frame->reversed && !frame->sort)
        pen_put(&pen, ROLE_ACCENT, "reversed ");
    if (frame->sort)
        pen_put(&pen, ROLE_ACCENT,
                arena_printf(arena, "%s %s ", frame->reversed == column_is_numeric(frame->sort) ? "▲" : "▼",
                             frame->sort->title));
    if (frame->rows && frame->listing->work)
        pen_put(&pen, ROLE_ACCENT, "… ");
    if (frame->panel->tails && frame->scrolled)
        pen_put(&pen, ROLE_WARNING, "· held until you go to the end ");
    if (painter->view.where && painter->focused)
        pen_put(&pen, ROLE_ACCENT, arena_printf(arena, "· %s ", painter->view.where));
    const char *caption = frame->doc && place->page->about_app ? place->subject : frame->caption;
    if (!text_is_empty(caption))
        pen_put(&pen, frame->panel->is_map && painter->view.fleet->rolling ? ROLE_ACCENT : ROLE_DIM,
                arena_printf(arena, "· %s ", caption));
}

static void paint_frame(const Painter *painter, Frame *frame)
{
    const Rect area = frame->area;
    if (frame->doc && !frame->panel->title) {
        canvas_doc((Rect){.x = area.x + 1, .y = area.y, .width = area.width - 2, .height = area.height},
                   frame->doc, 0, NULL);
        return;
    }
    paint_title(painter, frame, canvas_frame(area, painter->focused ? ROLE_ACCENT : ROLE_BORDER));
    int shown_end, total;
    if (frame->doc) {
        frame->body = frame_inside(area);
        if (frame->panel->tails && !frame->scrolled)
            frame->top = (int)doc_last_top(frame->doc, frame->body);
        const guint top = MIN((guint)frame->top, doc_last_top(frame->doc, frame->body));
        shown_end = (int)canvas_doc(frame->body, frame->doc, top, frame->filter);
        total = (int)frame->doc->lines->len;
    } else {
        frame->body = paint_notice(painter, frame, frame_inside(area));
        if (frame->panel->is_map) {
            if (frame->listing->all->len && frame->body.height > 0)
                paint_map(painter, frame);
            return;
        }
        paint_table(painter, frame);
        if (frame->listing->folded)
            paint_folded(painter, frame);
        total = (int)frame->rows->len;
        shown_end = MIN(total, frame->top + frame->body.height);
    }
    if (area.height > 1 && (frame->top || shown_end < total)) {
        const char *position =
            arena_printf(painter->view.arena, " %d/%d ",
                         frame->rows && painter->focused ? frame->cursor + 1 : shown_end, total);
        const int end = area.x + area.width - 2;
        pen_put(&(Pen){.x = MAX(area.x + 1, end - text_width(position)),
                       .y = area.y + area.height - 1,
                       .end = end},
                ROLE_DIM, position);
    }
}

static void measure_frame(const View *view, const Frame *frame, PanelShape *shape, int most)
{
    const int inside = shape->area.width - 4;
    if (frame->charts) {
        measure_charts(frame, shape, most);
    } else if (frame->doc && !frame->panel->title) {
        shape->height = doc_height(frame->doc, inside + 2, most);
        shape->least = most / 3;
    } else if (frame->doc) {
        shape->height = 2 + MAX(1, doc_height(frame->doc, inside, most));
        shape->least = MAX(3, most / 3);
    } else {
        const int notice = MIN(doc_height(notice_of(view, frame), inside, most),
                               frame->listing->all->len ? MOST_NOTICE_ROWS : most);
        const int rows = (int)(frame->listing->folded ? frame->rows->len + 1 : frame->listing->all->len);
        shape->height = 2 + MAX(1, notice + (rows ? 1 + rows : 0));
        shape->least = 4;
        if (frame->panel->is_map && rows)
            measure_map(frame, shape, 2 + notice, most);
    }
}

// An extra table that got no room shows once it has the focus, so the border above its place names it.
static void hint_at_extra_table(const OpenPage *page, Arena *arena, int index)
{
    const Frame *frame = &page->frames[index];
    const Rect above = page->frames[MAX(index - 1, 0)].area;
    if (!frame->panel->extra || !frame->panel->table || frame_is_hidden(page, frame) || above.height < 2)
        return;
    pen_put(&(Pen){.x = above.x + 1, .y = above.y + above.height - 1, .end = above.x + above.width - 2},
            ROLE_ACCENT,
            arena_printf(arena, " %s · %s shows it ", frame->panel->table->title,
                         page->focus > index ? "Up" : "Down"));
}

void open_page_paint(OpenPage *page, Rect room, double now, GHashTable *marks, Motion *motion)
{
    g_autoptr(Arena) scratch = arena_new(32 * KIB);
    Painter painter = {.view = *open_page_view(page), .marks = marks, .motion = motion};
    painter.view.arena = scratch;
    painter.view.now = now;
    PanelShape shapes[MOST_PANELS];
    for (int i = 0; i < page->count; i++)
        shapes[i] =
            (PanelShape){.beside = i > 0 && page->frames[i].panel->beside &&
                                   !frame_is_hidden(page, &page->frames[i - 1]) &&
                                   (page->frames[i].panel->extra || !frame_is_hidden(page, &page->frames[i])),
                         .grows = page->frames[i].panel->grows,
                         .focused = i == page->focus,
                         .whole = page->frames[i].panel->whole,
                         .extra = page->frames[i].panel->extra};
    layout_across(shapes, page->count, room);
    for (int i = 0; i < page->count; i++)
        if (!frame_is_hidden(page, &page->frames[i]))
            measure_frame(&painter.view, &page->frames[i], &shapes[i], room.height);
    layout_down(shapes, page->count, room);
    for (int i = 0; i < page->count; i++) {
        page->frames[i].area = shapes[i].area;
        painter.focused = i == page->focus;
        // A chart moves on with its figures, and not with the clock: an idle screen stays silent.
        if (shapes[i].area.height && page->frames[i].charts)
            paint_charts(&painter, &page->frames[i], open_page_view(page)->now);
        else if (shapes[i].area.height)
            paint_frame(&painter, &page->frames[i]);
        else
            hint_at_extra_table(page, scratch, i);
    }
}
