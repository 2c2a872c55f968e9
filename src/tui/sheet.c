#include "tui/sheet.h"

#include "tui/canvas.h"
#include "view/listing.h"
#include "view/sources.h"

enum { SLICE_MICROSECONDS = 4000 };

Sheet *sheet_new(Place place)
{
    Sheet *sheet = g_new0(Sheet, 1);
    sheet->place = place;
    sheet->place.subject = g_strdup(place.subject);
    for (const Panel *panel = place.page->panels; panel_exists(panel); panel++) {
        if (panel->command_only)
            continue;
        sheet->focus = panel->focused ? sheet->count : sheet->focus;
        sheet->frames[sheet->count++].panel = panel;
    }
    return sheet;
}

void sheet_clear(Sheet *sheet)
{
    arena_free(g_steal_pointer(&sheet->arena));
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

Frame *sheet_frame(Sheet *sheet)
{
    return &sheet->frames[sheet->focus];
}

const void *sheet_row(Sheet *sheet)
{
    const Frame *frame = sheet_frame(sheet);
    return frame->rows && frame->rows->len ? frame->rows->pdata[frame->cursor] : NULL;
}

static void find_cursor(const Sheet *sheet, Frame *frame)
{
    const int count = (int)frame->rows->len, was = frame->cursor = CLAMP(frame->cursor, 0, MAX(count - 1, 0));
    for (int distance = 0; frame->cursor_id && distance < count; distance++) {
        const int index = (was + distance) % count;
        if (text_is(frame->panel->table->id(&sheet->view, frame->rows->pdata[index]), frame->cursor_id)) {
            frame->cursor = index;
            return;
        }
    }
}

static void apply_filter(const Sheet *sheet, Frame *frame)
{
    g_autoptr(Arena) scratch = arena_new(KIB);
    g_autoptr(GError) error = NULL;
    const Filter *filter =
        frame->filter ? filter_parse(scratch, frame->panel->table, frame->filter, &error) : NULL;
    g_ptr_array_set_size(frame->rows, 0);
    rows_add(frame->rows, error ? NULL : frame->all);
    if (filter)
        filter_rows(&sheet->view, filter, frame->rows);
    frame->filter_error = error ? arena_strdup(sheet->arena, error->message) : NULL;
    find_cursor(sheet, frame);
}

static void write_slice(const Sheet *sheet, const Frame *frame)
{
    frame->doc->deadline = g_get_monotonic_time() + SLICE_MICROSECONDS;
    frame->panel->write(&sheet->view, frame->doc);
}

static void build_frame(const Sheet *sheet, Frame *frame)
{
    const Table *table = frame->panel->table;
    if (!table) {
        frame->doc = doc_new(sheet->arena);
        write_slice(sheet, frame);
        return;
    }
    if (!frame->top)
        memset(frame->widths, 0, sizeof frame->widths);
    table->list(&sheet->view, frame->all = arena_list(sheet->arena));
    frame->caption = table->caption ? table->caption(&sheet->view, frame->all) : NULL;
    if (frame->sort)
        sort_rows(&sheet->view, frame->sort, frame->reversed, frame->all);
    else if (frame->reversed)
        rows_reverse(frame->all);
    frame->rows = arena_list(sheet->arena);
    apply_filter(sheet, frame);
}

static bool has_same_documents(const Sheet *sheet, const Model *model)
{
    for (guint i = 0; i < sheet->documents->len; i++)
        if (model_get(model, KIND_DOCUMENT, sheet->documents->pdata[i]) != sheet->documents_had->pdata[i])
            return false;
    return true;
}

void sheet_build(Sheet *sheet, View view)
{
    const Page *page = sheet->place.page;
    if (!sheet->arena || !page->still || !has_same_documents(sheet, view.model))
        sheet_clear(sheet);
    const bool fresh = !sheet->arena;
    view.arena = sheet->arena = fresh ? arena_new(16 * KIB) : sheet->arena;
    sheet->view = view;
    if (!fresh)
        return;
    sheet->documents = arena_list(sheet->arena);
    sheet->documents_had = arena_list(sheet->arena);
    if (page->documents)
        page->documents(&sheet->view, sheet->documents);
    EACH (const char, key, sheet->documents)
        g_ptr_array_add(sheet->documents_had, (void *)model_get(view.model, KIND_DOCUMENT, key));
    if (page->prepare)
        page->prepare(&sheet->view);
    for (int i = 0; i < sheet->count; i++)
        build_frame(sheet, &sheet->frames[i]);
    if (frame_is_hidden(sheet, sheet_frame(sheet)) && !sheet_shift_focus(sheet, 1))
        sheet_shift_focus(sheet, -1);
}

bool sheet_is_complete(const Sheet *sheet)
{
    // A text goes on from a place in its document, so not once that has been replaced.
    return !sheet->frames[0].doc || !sheet->frames[0].doc->resume ||
           !has_same_documents(sheet, sheet->view.model);
}

void sheet_continue(Sheet *sheet)
{
    write_slice(sheet, &sheet->frames[0]);
}

bool frame_is_hidden(const Sheet *sheet, const Frame *frame)
{
    if (!frame->panel->optional)
        return false;
    if (frame->doc)
        return !frame->doc->lines->len;
    const Span notice = source_notice(&sheet->view, frame->panel->table->sources);
    return !frame->all->len && (!notice.text || notice.role == ROLE_DIM);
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
        frame->cursor_id = g_strdup(frame->panel->table->id(&sheet->view, sheet_row(sheet)));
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
    if (frame->doc) {
        sheet_find(sheet, 0);
        return;
    }
    // Typing starts again from the best match; clearing stays on the row.
    if (frame->filter) {
        g_clear_pointer(&frame->cursor_id, g_free);
        frame->cursor = 0;
    } else {
        sheet_move(sheet, 0);
    }
    apply_filter(sheet, frame);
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
