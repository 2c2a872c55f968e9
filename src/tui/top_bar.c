// The top bar: where we are, and the panes' names, as far as there is room.
#include "tui/canvas.h"
#include "tui/ui.h"

typedef enum { TABS_SPACED, TABS_TIGHT, TABS_NUMBERED } Tabs;

// Two spans for each pane: its number and its name.
static Doc *write_tabs(const Ui *ui, Arena *arena, Tabs tabs)
{
    Doc *doc = doc_new(arena);
    const char *pad = tabs == TABS_SPACED ? " " : "";
    for (int pane = 0; pane < PANE_COUNT; pane++) {
        const bool shown = pane == ui->session.pane;
        doc_add(doc, shown ? ROLE_TITLE : ROLE_ACCENT, "%s%d", pad, pane + 1);
        doc_add(doc, shown ? ROLE_TITLE : ROLE_PLAIN, "%s%s ", shown && tabs == TABS_NUMBERED ? " " : pad,
                shown || tabs != TABS_NUMBERED ? PANES[pane]->title : "");
    }
    doc_end(doc, NONE);
    return doc;
}

// What tells one cluster from another is never left out for the sake of the tabs.
static Doc *write_identity(const Ui *ui, const View *view, bool brief)
{
    const Snapshot *snapshot = view->snapshot;
    Doc *doc = doc_new(view->arena);
    doc_put(doc, ROLE_TITLE, brief ? "" : " argotop ");
    doc_put(doc, ROLE_BADGE, ui_stage(ui) ? " DEMO " : "");
    doc_put(doc, ROLE_BADGE, ui->session.paused ? " PAUSED " : "");
    doc_put(doc, ROLE_WARNING, snapshot->read_only ? " read-only" : "");
    // Of a long name, such as an ARN, it is the end that tells.
    const char *end = strrchr(snapshot->context, '/');
    doc_add(doc, ROLE_ACCENT, " %s",
            end && end[1] && text_width(snapshot->context) > view->width / 4 ? end + 1 : snapshot->context);
    if (snapshot->namespace)
        doc_add(doc, ROLE_PLAIN, " · %s", snapshot->namespace);
    if (snapshot->installations->len > 1)
        doc_add(doc, ROLE_WARNING, " (1 of %u, :ns)", snapshot->installations->len);
    if (view->fleet->version && !brief)
        doc_add(doc, ROLE_DIM, " · %s", view->fleet->version);
    doc_end(doc, NONE);
    return doc;
}

void top_bar_paint(Ui *ui, const View *view)
{
    static const struct {
        Tabs tabs;
        bool brief;
    } FORMS[] = {{.tabs = TABS_SPACED},
                 {.tabs = TABS_TIGHT},
                 {.tabs = TABS_TIGHT, .brief = true},
                 {.tabs = TABS_NUMBERED},
                 {.tabs = TABS_NUMBERED, .brief = true}};
    const Doc *identity, *tabs;
    size_t form = 0;
    do {
        identity = write_identity(ui, view, FORMS[form].brief);
        tabs = write_tabs(ui, view->arena, FORMS[form].tabs);
    } while (doc_line_width(identity, 0) + doc_line_width(tabs, 0) >= view->width &&
             ++form < G_N_ELEMENTS(FORMS));

    Pen pen = {.x = 0,
               .y = 0,
               .end = MAX(view->width - doc_line_width(tabs, 0) - 1,
                          MIN(doc_line_width(identity, 0), view->width * 2 / 3))};
    pen_put_line(&pen, identity, 0);
    pen = (Pen){.x = pen.end + 1, .y = 0, .end = view->width};
    ui->tab_ends[0] = pen.x;
    guint count;
    const Span *spans = doc_spans(tabs, 0, &count);
    for (int i = 0; i < (int)count; i++) {
        pen.selected = i / 2 == ui->session.pane;
        pen_put(&pen, spans[i].role, spans[i].text);
        ui->tab_ends[i / 2 + 1] = pen.x;
    }
}
