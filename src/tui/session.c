// The context that is shown, and the stack of pages.
#include "tui/ui.h"

enum { MOST_OPENED = 32 };

Model *ui_model(const Ui *ui)
{
    return collector_model(ui->session.collector);
}

OpenPage *ui_page(const Ui *ui)
{
    const Session *session = &ui->session;
    return session->opened->len ? session->opened->pdata[session->opened->len - 1]
                                : session->panes[session->pane];
}

const StageOps *ui_stage(const Ui *ui)
{
    return collector_backend(ui->session.collector)->ops->stage;
}

const Batch *ui_asking_batch(const Ui *ui)
{
    // A question that is being read is never replaced by another.
    if (ui->session.asked && batch_asks(ui->session.asked))
        return ui->session.asked;
    EACH (Batch, batch, model_list(ui_model(ui), KIND_BATCH))
        if (batch_asks(batch))
            return batch;
    return NULL;
}

void ui_say(Ui *ui, Role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(ui->message);
    ui->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ui->message_role = role;
}

static View view_of(const Ui *ui, const Report *report)
{
    const Session *session = &ui->session;
    View view = report_view(report, NULL, ui_page(ui)->place, collector_now(session->collector));
    view.width = terminal_size(ui->terminal).width;
    view.what_if = session->what_if;
    view.written_plan = session->written_plan;
    view.load = session->load;
    return view;
}

static void declare_needs(Ui *ui)
{
    const OpenPage *page = ui_page(ui);
    collector_need(ui->session.collector, KINDS_DOCTOR | KINDS_SYNC | page->place.page->needs);
    collector_show(ui->session.collector, page->shown->details);
    ui->dirty = true;
}

void ui_rebuild(Ui *ui)
{
    open_page_build(ui_page(ui), view_of(ui, &ui->session.report));
    declare_needs(ui);
}

bool ui_renew(Ui *ui, Deadline deadline)
{
    Session *session = &ui->session;
    if (!session->next_report.arena)
        session->next_report = report_begin(ui_model(ui), collector_now(session->collector));
    if (!report_work(&session->next_report, &session->report, deadline) || deadline_passed(deadline) ||
        !open_page_renew(ui_page(ui), view_of(ui, &session->next_report), deadline))
        return false;
    report_replace(&session->report, &session->next_report, ui_model(ui));
    declare_needs(ui);
    return true;
}

// A page that is not on top is not kept up, and would point to records that are gone.
static void leave_page(Ui *ui)
{
    open_page_clear(ui_page(ui));
}

void ui_open(Ui *ui, Place place)
{
    OpenPage *page = open_page_new(place);
    leave_page(ui);
    if (ui->session.opened->len == MOST_OPENED) {
        g_ptr_array_remove_index(ui->session.opened, 0);
        ui_say(ui, ROLE_DIM, "Esc goes back through the last %d pages only.", MOST_OPENED);
    }
    g_ptr_array_add(ui->session.opened, page);
    ui_rebuild(ui);
}

void ui_back(Ui *ui)
{
    g_ptr_array_remove_index(ui->session.opened, ui->session.opened->len - 1);
    ui_rebuild(ui);
}

void ui_show_pane(Ui *ui, int pane)
{
    leave_page(ui);
    g_ptr_array_set_size(ui->session.opened, 0);
    ui->session.pane = pane;
    ui_rebuild(ui);
}

void ui_disconnect(Ui *ui)
{
    Session *session = &ui->session;
    if (!session->collector)
        return;
    for (int pane = 0; pane < PANE_COUNT; pane++)
        open_page_free(session->panes[pane]);
    g_ptr_array_unref(session->opened);
    g_hash_table_unref(session->marks);
    arena_free(session->what_if_arena);
    arena_free(session->report.arena);
    arena_free(session->next_report.arena);
    collector_free(session->collector);
    *session = (Session){.pane = session->pane};
}

bool ui_connect(Ui *ui, Destination destination, GError **error)
{
    destination.lend_terminal = terminal_lend;
    destination.reclaim_terminal = terminal_reclaim;
    destination.terminal = ui->terminal;
    Collector *collector = ui->options->open(ui->options->context, &destination, error);
    if (!collector)
        return false;
    ui_disconnect(ui);
    Session *session = &ui->session;
    *session = (Session){
        .collector = collector,
        .pane = session->pane,
        .opened = g_ptr_array_new_with_free_func((GDestroyNotify)open_page_free),
        .marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .what_if_arena = arena_new(256),
        .what_if = WHAT_IF_NOTHING,
        .load = NAN,
    };
    for (int pane = 0; pane < PANE_COUNT; pane++)
        session->panes[pane] = open_page_new((Place){PANES[pane]});
    collector_need(collector, KINDS_DOCTOR);
    report_renew(&session->report, collector_model(collector), collector_now(collector));
    ui_rebuild(ui);
    return true;
}
