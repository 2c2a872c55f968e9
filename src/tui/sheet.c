#include "tui/sheet.h"

#include "tui/canvas.h"
#include "view/sources.h"

Sheet *sheet_new(Place place)
{
    const Panel *panels[MOST_PANELS];
    Sheet *sheet = g_new0(Sheet, 1);
    sheet->place = place;
    sheet->place.subject = g_strdup(place.subject);
    sheet->count = screen_panels(place.page, panels);
    for (int i = 0; i < sheet->count; i++) {
        sheet->frames[i].panel = panels[i];
        sheet->focus = panels[i]->focused ? i : sheet->focus;
    }
    return sheet;
}

void sheet_clear(Sheet *sheet)
{
    edition_free(g_steal_pointer(&sheet->shown));
    edition_free(g_steal_pointer(&sheet->next));
}

void sheet_free(Sheet *sheet)
{
    sheet_clear(sheet);
    for (Frame *frame = sheet->frames; frame < sheet->frames + sheet->count; frame++) {
        g_free(frame->cursor_id);
        g_free(frame->filter);
    }
    g_free((char *)sheet->place.subject);
    g_free(sheet);
}

const View *sheet_view(const Sheet *sheet)
{
    return &sheet->shown->view;
}

Frame *sheet_frame(Sheet *sheet)
{
    return &sheet->frames[sheet->focus];
}

const void *sheet_row(Sheet *sheet)
{
    const Frame *frame = sheet_frame(sheet);
    return frame->rows && frame->rows->len ? frame->rows->pdata[frame->cursor] : NULL;
}

RowKind sheet_row_kind(Sheet *sheet)
{
    return sheet_row(sheet) ? sheet_frame(sheet)->panel->table->kind : ROW_OTHER;
}

// Outwards from where it was, since a row seldom moves far.
static void find_cursor(const Sheet *sheet, Frame *frame)
{
    const int count = (int)frame->rows->len, was = frame->cursor = CLAMP(frame->cursor, 0, MAX(count - 1, 0));
    for (int step = 0; frame->cursor_id && step < count; step++) {
        const int index = (was + count + (step % 2 ? -(step + 1) : step) / 2) % count;
        if (text_is(frame->panel->table->id(sheet_view(sheet), frame->rows->pdata[index]),
                    frame->cursor_id)) {
            frame->cursor = index;
            return;
        }
    }
}

static void take_content(Sheet *sheet)
{
    for (int i = 0; i < sheet->count; i++) {
        const Content *content = &sheet->shown->contents[i];
        Frame *frame = &sheet->frames[i];
        frame->listing = content->listing;
        frame->rows = content->listing ? content->listing->rows : NULL;
        frame->doc = content->doc;
        frame->caption = content->caption;
        if (!frame->top)
            memset(frame->widths, 0, sizeof frame->widths);
        if (frame->rows && !frame->listing->work)
            find_cursor(sheet, frame);
    }
    if (frame_is_hidden(sheet, sheet_frame(sheet)) && !sheet_shift_focus(sheet, 1))
        sheet_shift_focus(sheet, -1);
}

static const Arrangement *read_arrangements(const Sheet *sheet, Arrangement *arrangements)
{
    for (int i = 0; i < sheet->count; i++)
        arrangements[i] =
            (Arrangement){sheet->frames[i].filter, sheet->frames[i].sort, sheet->frames[i].reversed};
    return arrangements;
}

bool sheet_work(Sheet *sheet, Deadline deadline)
{
    const bool complete =
        edition_work(sheet->shown, read_arrangements(sheet, (Arrangement[MOST_PANELS]){0}), deadline);
    take_content(sheet);
    return complete;
}

// A long text that has not changed is kept, and only told of the new report.
static bool keep_still_text(Sheet *sheet, View view)
{
    if (!sheet->shown || !sheet->place.page->still || !edition_is_current(sheet->shown))
        return false;
    view.arena = sheet->shown->view.arena;
    sheet->shown->view = view;
    return true;
}

void sheet_build(Sheet *sheet, View view)
{
    edition_free(g_steal_pointer(&sheet->next));
    if (keep_still_text(sheet, view))
        return;
    sheet_clear(sheet);
    sheet->shown = edition_new(view);
    while (sheet->shown->listed < sheet->count)
        edition_list_next(sheet->shown, read_arrangements(sheet, (Arrangement[MOST_PANELS]){0}));
    sheet_work(sheet, deadline_of_slice());
}

bool sheet_renew(Sheet *sheet, View view, Deadline deadline)
{
    // Such a page has one text, which is worth showing from its first slice on.
    if (sheet->place.page->still) {
        sheet_build(sheet, view);
        return true;
    }
    sheet->next = sheet->next ? sheet->next : edition_new(view);
    if (!edition_work(sheet->next, read_arrangements(sheet, (Arrangement[MOST_PANELS]){0}), deadline))
        return false;
    edition_free(sheet->shown);
    sheet->shown = g_steal_pointer(&sheet->next);
    take_content(sheet);
    return true;
}

static void arrange_again(Sheet *sheet, bool from_the_top)
{
    Frame *frame = sheet_frame(sheet);
    if (from_the_top) {
        g_clear_pointer(&frame->cursor_id, g_free);
        frame->cursor = 0;
    } else {
        sheet_move(sheet, 0);
    }
    edition_free(g_steal_pointer(&sheet->next));
    listing_arrange(sheet->shown->contents[sheet->focus].listing, sheet_view(sheet),
                    (Arrangement){frame->filter, frame->sort, frame->reversed});
    sheet_work(sheet, deadline_of_slice());
}

void sheet_sort(Sheet *sheet)
{
    arrange_again(sheet, true);
}

bool frame_is_hidden(const Sheet *sheet, const Frame *frame)
{
    if (!frame->panel->optional)
        return false;
    if (frame->doc)
        return !frame->doc->lines->len;
    const Span notice = source_notice(sheet_view(sheet), frame->panel->table->sources);
    return !frame->listing->all->len && (!notice.text || notice.role == ROLE_DIM);
}

bool sheet_move(Sheet *sheet, int distance)
{
    Frame *frame = sheet_frame(sheet);
    int *position = frame->doc ? &frame->top : &frame->cursor;
    const int last =
                  frame->doc ? (int)doc_last_top(frame->doc, frame->body) : MAX((int)frame->rows->len - 1, 0),
              before = *position;
    *position = (int)CLAMP((int64_t)before + distance, 0, last);
    if (sheet_row(sheet)) {
        g_free(frame->cursor_id);
        frame->cursor_id = g_strdup(frame->panel->table->id(sheet_view(sheet), sheet_row(sheet)));
    }
    return *position != before;
}

bool sheet_shift_focus(Sheet *sheet, int direction)
{
    for (int index = sheet->focus + direction; index >= 0 && index < sheet->count; index += direction) {
        const Frame *frame = &sheet->frames[index];
        if ((frame->panel->table || frame->panel->title) && !frame_is_hidden(sheet, frame)) {
            sheet->focus = index;
            return true;
        }
    }
    return false;
}

void sheet_set_filter(Sheet *sheet, const char *text)
{
    Frame *frame = sheet_frame(sheet);
    g_free(frame->filter);
    frame->filter = text_is_empty(text) ? NULL : frame->doc ? g_utf8_strdown(text, -1) : g_strdup(text);
    // Typing starts again from the best match; clearing stays on the row.
    if (frame->doc)
        sheet_find(sheet, 0);
    else
        arrange_again(sheet, frame->filter);
}

bool sheet_find(Sheet *sheet, int skip)
{
    Frame *frame = sheet_frame(sheet);
    const int count = (int)frame->doc->lines->len, start = skip ? frame->cursor + skip : frame->top;
    g_autoptr(GString) line = g_string_new(NULL);
    for (int distance = 0; frame->filter && distance < count; distance++) {
        const int index = ((start + (skip < 0 ? -distance : distance)) % count + count) % count;
        doc_append_line(g_string_truncate(line, 0), frame->doc, (guint)index);
        if (text_has_lower(line->str, frame->filter)) {
            frame->top = frame->cursor = index;
            return true;
        }
    }
    return false;
}
