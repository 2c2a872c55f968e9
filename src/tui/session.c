// The context that is shown, and the stack of pages.
#include "tui/ui.h"

enum { MOST_OPENED = 32 };

Model *ui_model(const Ui *ui)
{
    return collector_model(ui->session.collector);
}

Sheet *ui_sheet(const Ui *ui)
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
    View view = report_view(report, NULL, ui_sheet(ui)->place, collector_now(session->collector));
    view.width = terminal_size(ui->terminal).width;
    view.what_if = session->what_if;
    view.written_plan = session->written_plan;
    view.load = session->load;
    return view;
}

static void declare_needs(Ui *ui)
{
    const Sheet *sheet = ui_sheet(ui);
    collector_need(ui->session.collector, KINDS_DOCTOR | KINDS_SYNC | sheet->place.page->needs);
    collector_show(ui->session.collector, sheet->shown->documents);
    ui->dirty = true;
}

void ui_rebuild(Ui *ui)
{
    sheet_build(ui_sheet(ui), view_of(ui, &ui->session.report));
    declare_needs(ui);
}

bool ui_renew(Ui *ui, Deadline deadline)
{
    Session *session = &ui->session;
    if (!session->next_report.arena)
        session->next_report = report_begin(ui_model(ui), collector_now(session->collector));
    if (!report_work(&session->next_report, &session->report, deadline) || deadline_passed(deadline) ||
        !sheet_renew(ui_sheet(ui), view_of(ui, &session->next_report), deadline))
        return false;
    report_replace(&session->report, &session->next_report, ui_model(ui));
    declare_needs(ui);
    return true;
}

// A sheet that is not on top is not kept up, and would point to records that are gone.
static void leave_sheet(Ui *ui)
{
    sheet_clear(ui_sheet(ui));
}

void ui_open(Ui *ui, Place place)
{
    Sheet *sheet = sheet_new(place);
    leave_sheet(ui);
    if (ui->session.opened->len == MOST_OPENED) {
        g_ptr_array_remove_index(ui->session.opened, 0);
        ui_say(ui, ROLE_DIM, "Esc goes back through the last %d pages only.", MOST_OPENED);
    }
    g_ptr_array_add(ui->session.opened, sheet);
    ui_rebuild(ui);
}

void ui_back(Ui *ui)
{
    g_ptr_array_remove_index(ui->session.opened, ui->session.opened->len - 1);
    ui_rebuild(ui);
}

void ui_show_pane(Ui *ui, int pane)
{
    leave_sheet(ui);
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
        sheet_free(session->panes[pane]);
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
        .opened = g_ptr_array_new_with_free_func((GDestroyNotify)sheet_free),
        .marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .what_if_arena = arena_new(256),
        .what_if = WHAT_IF_NOTHING,
        .load = NAN,
    };
    for (int pane = 0; pane < PANE_COUNT; pane++)
        session->panes[pane] = sheet_new((Place){PANES[pane]});
    collector_need(collector, KINDS_DOCTOR);
    report_renew(&session->report, collector_model(collector), collector_now(collector));
    ui_rebuild(ui);
    return true;
}
