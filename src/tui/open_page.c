// Keeps cursors and filters in place while a page's content is replaced.
#include "tui/open_page.h"

#include "tui/canvas.h"
#include "view/pages/sources.h"

OpenPage *open_page_new(Place place)
{
    const Panel *panels[MOST_PANELS];
    OpenPage *page = g_new0(OpenPage, 1);
    page->place = place;
    page->place.subject = g_strdup(place.subject);
    page->place.part = g_strdup(place.part);
    page->place.cluster = g_strdup(place.cluster);
    page->count = screen_panels(place.page, panels);
    for (int i = 0; i < page->count; i++) {
        page->frames[i].panel = panels[i];
        page->focus = panels[i]->focused ? i : page->focus;
    }
    return page;
}

void open_page_clear(OpenPage *page)
{
    content_free(g_steal_pointer(&page->shown));
    content_free(g_steal_pointer(&page->next));
    page->awaits_next = page->frames[page->focus].scrolled = false;
}

void open_page_free(OpenPage *page)
{
    open_page_clear(page);
    for (Frame *frame = page->frames; frame < page->frames + page->count; frame++) {
        g_free(frame->cursor_id);
        g_free(frame->filter);
    }
    g_free((char *)page->place.subject);
    g_free((char *)page->place.part);
    g_free((char *)page->place.cluster);
    g_free(page);
}

const View *open_page_view(const OpenPage *page)
{
    return &page->shown->view;
}

Frame *open_page_frame(OpenPage *page)
{
    return &page->frames[page->focus];
}

const void *open_page_row(OpenPage *page)
{
    const Frame *frame = open_page_frame(page);
    return frame->rows && frame->rows->len ? frame->rows->pdata[frame->cursor] : NULL;
}

RowKind open_page_row_kind(OpenPage *page)
{
    const Table *table = open_page_frame(page)->panel->table;
    const void *row = open_page_row(page);
    return !row ? ROW_OTHER : table->kind_of ? table->kind_of(row) : table->kind;
}

// Outwards from where it was, since a row seldom moves far.
static void find_cursor(const OpenPage *page, Frame *frame, Deadline deadline)
{
    const int count = (int)frame->rows->len, was = frame->cursor = CLAMP(frame->cursor, 0, MAX(count - 1, 0));
    while (frame->cursor_id && frame->sought < count) {
        const int step = frame->sought++, index = (was + count + (step % 2 ? -(step + 1) : step) / 2) % count;
        if (text_is(frame->panel->table->id(open_page_view(page), frame->rows->pdata[index]),
                    frame->cursor_id)) {
            frame->cursor = index;
            break;
        }
        if (deadline_passed_at((guint)frame->sought, deadline))
            return;
    }
    frame->sought = 0;
}

static void stop_seeking(OpenPage *page)
{
    for (int i = 0; i < page->count; i++)
        page->frames[i].sought = 0;
}

static void take_content(OpenPage *page, Deadline deadline)
{
    for (int i = 0; i < page->count; i++) {
        const PanelContent *part = &page->shown->parts[i];
        Frame *frame = &page->frames[i];
        frame->listing = part->listing;
        frame->rows = part->listing ? part->listing->rows : NULL;
        frame->doc = part->doc;
        frame->charts = part->charts;
        frame->caption = part->caption;
        if (!frame->top)
            memset(frame->widths, 0, sizeof frame->widths);
        if (frame->rows && !frame->listing->work)
            find_cursor(page, frame, deadline);
    }
    // A panel that only lacks its facts so far keeps the focus.
    if (!page->awaits_next && frame_is_hidden(page, open_page_frame(page)) && !open_page_shift_focus(page, 1))
        open_page_shift_focus(page, -1);
}

static const Arrangement *read_arrangements(const OpenPage *page, Arrangement *arrangements)
{
    for (int i = 0; i < page->count; i++)
        arrangements[i] = (Arrangement){.filter = page->frames[i].filter,
                                        .sort = page->frames[i].sort,
                                        .reversed = page->frames[i].reversed};
    return arrangements;
}

static void show(OpenPage *page, PageContent *content)
{
    content_free(page->shown);
    page->shown = content;
    stop_seeking(page);
    while (content->listed < page->count)
        content_list_next(content, read_arrangements(page, (Arrangement[MOST_PANELS]){}));
}

bool open_page_is_complete(const OpenPage *page)
{
    for (int i = 0; i < page->count; i++)
        if (page->frames[i].sought)
            return false;
    return !page->awaits_next && content_is_complete(page->shown);
}

bool open_page_work(OpenPage *page, Deadline deadline)
{
    if (page->awaits_next && content_prepare(page->next, deadline)) {
        page->awaits_next = false;
        show(page, g_steal_pointer(&page->next));
    }
    // Until then the page stays as it was; or, if it is new, is shown without its facts.
    if (!page->shown)
        show(page, content_new(page->next->view));
    content_work(page->shown, read_arrangements(page, (Arrangement[MOST_PANELS]){}), deadline);
    take_content(page, deadline);
    return open_page_is_complete(page);
}

// What it lacks may have come from elsewhere than a detail.
static bool is_unchanged(const OpenPage *page, const Snapshot *snapshot)
{
    const Doc *first = page->shown->parts[0].doc;
    return page->place.page->still && content_is_current(page->shown, snapshot) &&
           !(first && first->status == STATUS_UNAVAILABLE);
}

bool open_page_is_held(const OpenPage *page)
{
    return page->frames[page->focus].panel->tails && page->frames[page->focus].scrolled;
}

// A long text that has not changed is kept, and only told of the new report. So is a log that is being read.
static bool keep_still_text(OpenPage *page, View view)
{
    if (!page->shown || !(open_page_is_held(page) || is_unchanged(page, view.snapshot)))
        return false;
    view.arena = page->shown->view.arena;
    page->shown->view = view;
    return true;
}

void open_page_build(OpenPage *page, View view)
{
    content_free(g_steal_pointer(&page->next));
    if (keep_still_text(page, view))
        return;
    page->next = content_new(view);
    page->awaits_next = true;
    open_page_work(page, deadline_of_slice());
}

bool open_page_renew(OpenPage *page, View view, Deadline deadline)
{
    // Such a page has one text, which is worth showing from its first slice on.
    if (page->place.page->still || open_page_is_held(page)) {
        open_page_build(page, view);
        return true;
    }
    page->next = page->next ? page->next : content_new(view);
    if (!content_work(page->next, read_arrangements(page, (Arrangement[MOST_PANELS]){}), deadline))
        return false;
    show(page, g_steal_pointer(&page->next));
    take_content(page, deadline);
    return true;
}

static void arrange_again(OpenPage *page, bool from_the_top)
{
    Frame *frame = open_page_frame(page);
    if (from_the_top) {
        g_clear_pointer(&frame->cursor_id, g_free);
        frame->cursor = 0;
    } else {
        open_page_move(page, 0);
    }
    if (!page->awaits_next)
        content_free(g_steal_pointer(&page->next));
    frame->sought = 0;
    listing_arrange(page->shown->parts[page->focus].listing, open_page_view(page),
                    (Arrangement){.filter = frame->filter, .sort = frame->sort, .reversed = frame->reversed});
    open_page_work(page, deadline_of_slice());
}

void open_page_sort(OpenPage *page)
{
    arrange_again(page, true);
}

bool frame_is_hidden(const OpenPage *page, const Frame *frame)
{
    if (frame->charts)
        return !frame->charts->len;
    if (!frame->panel->optional)
        return false;
    if (!frame->panel->table)
        return !frame->doc->lines->len;
    const Span notice = source_notice(open_page_view(page), frame->panel->table->sources);
    return !frame->listing->all->len && (!notice.text || notice.role == ROLE_DIM);
}

bool frame_takes_focus(const OpenPage *page, const Frame *frame)
{
    return (frame->panel->table || frame->panel->title) && !frame_is_hidden(page, frame);
}

bool open_page_select(OpenPage *page, int row)
{
    Frame *frame = open_page_frame(page);
    const int before = frame->cursor;
    frame->sought = 0;
    frame->cursor = CLAMP(row, 0, MAX((int)frame->rows->len - 1, 0));
    if (open_page_row(page)) {
        g_free(frame->cursor_id);
        frame->cursor_id = g_strdup(frame->panel->table->id(open_page_view(page), open_page_row(page)));
    }
    return frame->cursor != before;
}

bool open_page_move(OpenPage *page, int distance)
{
    Frame *frame = open_page_frame(page);
    if (frame->panel->is_map)
        return open_page_select(page, map_row_across(frame, distance));
    if (frame->rows)
        return open_page_select(page, whole((double)frame->cursor + distance));
    const int before = frame->top;
    const int last = (int)doc_last_top(frame->doc, frame->body);
    frame->top = (int)CLAMP((int64_t)before + distance, 0, last);
    frame->scrolled = frame->top < last;
    return frame->top != before;
}

bool open_page_shift_focus(OpenPage *page, int direction)
{
    for (int index = page->focus + direction; index >= 0 && index < page->count; index += direction) {
        if (frame_takes_focus(page, &page->frames[index])) {
            page->focus = index;
            return true;
        }
    }
    return false;
}

void open_page_set_filter(OpenPage *page, const char *text)
{
    Frame *frame = open_page_frame(page);
    g_free(frame->filter);
    frame->filter = text_is_empty(text) ? NULL : frame->doc ? g_utf8_strdown(text, -1) : g_strdup(text);
    // Typing starts again from the best match; clearing stays on the row.
    frame->scrolled &= frame->filter != NULL;
    if (frame->doc)
        open_page_find(page, 0);
    else
        arrange_again(page, frame->filter);
}

bool open_page_find(OpenPage *page, int skip)
{
    Frame *frame = open_page_frame(page);
    const int count = (int)frame->doc->lines->len, start = skip ? frame->cursor + skip : frame->top;
    g_autoptr(GString) line = g_string_new(NULL);
    for (int distance = 0; frame->filter && distance < count; distance++) {
        const int index = ((start + (skip < 0 ? -distance : distance)) % count + count) % count;
        doc_append_line(g_string_truncate(line, 0), frame->doc, (guint)index);
        if (text_has_lower(line->str, frame->filter)) {
            frame->top = frame->cursor = index;
            frame->scrolled = true;
            return true;
        }
    }
    return false;
}
