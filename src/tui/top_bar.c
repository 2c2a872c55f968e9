// The top bar: where we are, and the panes' names, as far as there is room.
#include "tui/canvas.h"
#include "tui/keys.h"

// How much is said, when not everything fits.
typedef struct {
    bool spaced; // else a small number stands right before each name
    bool terse;  // the panes that are not shown go by shorter names
    int letters; // of the names of the panes that are not shown
    int brevity; // of the identity: 1 drops the program and the version, 2 also a namespace that goes without
                 // saying
} Form;

constexpr int WHOLE_NAME = 20;

// Two spans for each pane: its number and its name.
static Doc *write_tabs(const Ui *ui, Arena *arena, Form form)
{
    static const char *const SMALL_NUMBERS[] = {"¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    static const char *const SHORT_NAMES[PANE_COUNT] = {
        [PANE_OVERVIEW] = "Top", [PANE_SCALERS] = "Scale", [PANE_TIMELINE] = "Time"};
    static_assert(PANE_COUNT <= G_N_ELEMENTS(SMALL_NUMBERS));
    Doc *doc = doc_new(arena);
    for (int pane = 0; pane < PANE_COUNT; pane++) {
        const bool shown = pane == ui->session.pane;
        doc_put(doc, shown ? ROLE_TITLE : ROLE_ACCENT,
                form.spaced ? arena_printf(arena, " %d ", pane + 1) : SMALL_NUMBERS[pane]);
        doc_add(doc, shown ? ROLE_TITLE : ROLE_PLAIN, "%.*s ", shown ? WHOLE_NAME : form.letters,
                form.terse && !shown ? text_or(SHORT_NAMES[pane], PANES[pane]->title) : PANES[pane]->title);
    }
    doc_end(doc, NONE);
    return doc;
}

// What tells one cluster from another is never left out for the sake of the tabs.
static Doc *write_identity(const Ui *ui, const View *view, int brevity)
{
    const bool brief = brevity > 0;
    const Snapshot *snapshot = view->snapshot;
    Doc *doc = doc_new(view->arena);
    doc_put(doc, ROLE_TITLE, brief ? "" : " argotop ");
    doc_put(doc, ROLE_BADGE, ui_stage(ui) ? " DEMO " : "");
    doc_put(doc, ROLE_BADGE, ui->session.paused ? " PAUSED " : "");
    doc_put(doc, ROLE_BADGE,
            snapshot->replayed                                   ? " REPLAY "
            : installation_is_recorded(ui->session.installation) ? " REC "
                                                                 : "");
    doc_put(doc, ROLE_WARNING, snapshot->read_only && !snapshot->replayed ? " read-only" : "");
    // Of a long name, such as an ARN, it is the end that tells.
    const char *end = strrchr(snapshot->context, '/');
    doc_add(doc, ROLE_ACCENT, " %s",
            end && end[1] && text_width(snapshot->context) > view->width / 4 ? end + 1 : snapshot->context);
    const bool usual = text_is(snapshot->namespace, "argocd") && snapshot->installations->len <= 1;
    if (snapshot->namespace && !(usual && brevity > 1))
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
    static const Form FORMS[] = {{.spaced = true, .letters = WHOLE_NAME},
                                 {.spaced = true, .letters = WHOLE_NAME, .brevity = 1},
                                 {.letters = WHOLE_NAME},
                                 {.letters = WHOLE_NAME, .brevity = 1},
                                 {.letters = WHOLE_NAME, .brevity = 2},
                                 {.terse = true, .letters = WHOLE_NAME, .brevity = 2},
                                 {.terse = true, .letters = 4, .brevity = 2},
                                 {.terse = true, .letters = 3, .brevity = 2},
                                 {.letters = 0, .brevity = 2}};
    if (on_roster(ui)) {
        Pen pen = {.end = view->width};
        pen_put(&pen, ROLE_TITLE, " argotop ");
        pen_put(&pen, ROLE_BADGE, ui_stage(ui) ? " DEMO " : "");
        memset(ui->tab_ends, 0, sizeof ui->tab_ends);
        return;
    }
    const Doc *identity, *tabs;
    size_t form = 0;
    do {
        identity = write_identity(ui, view, FORMS[form].brevity);
        tabs = write_tabs(ui, view->arena, FORMS[form]);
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
