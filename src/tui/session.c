// The context that is shown, and the stack of pages.
#include "tui/ui.h"

constexpr int MOST_OPENED = 32;

const Snapshot *ui_snapshot(const Ui *ui)
{
    return ui->session.report->snapshot;
}

OpenPage *ui_page(const Ui *ui)
{
    const Session *session = &ui->session;
    return session->opened->len ? session->opened->pdata[session->opened->len - 1]
                                : session->panes[session->pane];
}

const StageOps *ui_stage(const Ui *ui)
{
    return installation_backend(ui->session.installation)->ops->stage;
}

const GPtrArray *ui_batches(const Ui *ui)
{
    return snapshot_list(installation_peek(ui->session.installation), KIND_BATCH);
}

const Batch *ui_asked_batch(const Ui *ui)
{
    return records_find(ui_batches(ui), ui->session.asked);
}

void ui_choose_question(Ui *ui)
{
    Session *session = &ui->session;
    // A question that is being read is never replaced by another, and none comes up under typing fingers.
    const Batch *asked = ui_asked_batch(ui);
    const GPtrArray *batches = ui_batches(ui);
    for (guint i = 0; (!asked || !batch_asks(asked)) && i < batches->len; i++)
        asked = batches->pdata[i];
    const bool asks = asked && batch_asks(asked) && !ui->prompt;
    g_free(session->asked);
    session->asked = asks ? g_strdup(asked->record.key) : NULL;
    session->asked_state = asks ? asked->state : BATCH_DONE;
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
    View view = view_of_report(report, NULL, ui_page(ui)->place, installation_now(session->installation));
    view.width = terminal_size(ui->terminal).width;
    return view;
}

// The new subscription comes first, so that what both need is not dropped in between.
static void subscribe_for_page(Ui *ui)
{
    const OpenPage *page = ui_page(ui);
    Subscription *old = ui->session.page_needs;
    ui->session.page_needs =
        installation_subscribe(ui->session.installation, place_needs(page->place), page->shown->details);
    subscription_end(old);
    ui->dirty = true;
}

void ui_rebuild(Ui *ui)
{
    open_page_build(ui_page(ui), view_of(ui, ui->session.report));
    subscribe_for_page(ui);
}

void ui_take_report(Ui *ui, const Report *report)
{
    open_page_clear(ui_page(ui));
    report_unref(ui->session.report);
    ui->session.report = report_ref(report);
    ui_rebuild(ui);
}

// The top line and the page change together, once the page is whole.
static bool take_report(void *context, const Report *report, Deadline deadline)
{
    Ui *ui = context;
    if (!open_page_is_complete(ui_page(ui)) || !open_page_renew(ui_page(ui), view_of(ui, report), deadline))
        return false;
    report_unref(ui->session.report);
    ui->session.report = report_ref(report);
    subscribe_for_page(ui);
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

// Blocks that went back to where they really are would seem to be moving.
static void leave_simulation(Ui *ui)
{
    if (ui_page(ui)->place.page == &SIMULATION_PAGE || ui_page(ui)->place.page == &PLAN_PAGE)
        motion_forget(ui->session.motion);
}

void ui_back(Ui *ui)
{
    leave_simulation(ui);
    g_ptr_array_remove_index(ui->session.opened, ui->session.opened->len - 1);
    ui_rebuild(ui);
}

void ui_show_pane(Ui *ui, int pane)
{
    leave_page(ui);
    motion_forget(ui->session.motion);
    g_ptr_array_set_size(ui->session.opened, 0);
    ui->session.pane = pane;
    ui_rebuild(ui);
}

void ui_disconnect(Ui *ui)
{
    Session *session = &ui->session;
    if (!session->installation)
        return;
    for (int pane = 0; pane < PANE_COUNT; pane++)
        open_page_free(session->panes[pane]);
    g_ptr_array_unref(session->opened);
    g_hash_table_unref(session->marks);
    arena_free(session->simulation_arena);
    motion_free(session->motion);
    g_free((char *)session->logs.container);
    g_free((char *)session->groups.by);
    g_free((char *)session->groups.filter);
    g_free(session->asked);
    g_free(session->dismissed);
    report_unref(session->report);
    subscription_end(session->page_needs);
    if (session->borrowed)
        roster_take_back(ui->roster, session->installation);
    else
        installation_close(session->installation);
    *session = (Session){.pane = session->pane};
}

InstallationOptions ui_lend_terminal(const Ui *ui, InstallationOptions options)
{
    options.live.terminal =
        (TerminalLoan){.lend = terminal_lend, .reclaim = terminal_reclaim, .context = ui->terminal};
    return options;
}

void ui_adopt(Ui *ui, Installation *installation, bool borrowed)
{
    ui_disconnect(ui);
    Session *session = &ui->session;
    *session = (Session){
        .installation = installation,
        .borrowed = borrowed,
        .pane = session->pane,
        .opened = g_ptr_array_new_with_free_func((GDestroyNotify)open_page_free),
        .marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .simulation_arena = arena_new(256),
        .simulation.what_if = WHAT_IF_NOTHING,
        .motion = motion_new(),
    };
    for (int pane = 0; pane < PANE_COUNT; pane++)
        session->panes[pane] = open_page_new((Place){.page = PANES[pane]});
    session->panes[PANE_SHARDS]->place.choices = &session->map;
    const Report *report = installation_last_report(installation);
    session->report = report_ref(report ? report : installation_report(installation));
    installation_follow(installation, 1, take_report, ui);
    ui_rebuild(ui);
}

bool ui_connect(Ui *ui, InstallationOptions options, GError **error)
{
    options = ui_lend_terminal(ui, options);
    Installation *installation = installation_open(EV_DEFAULT, &options, error);
    if (!installation)
        return false;
    installation_outline_first(installation);
    installation_subscribe(installation, KINDS_DASHBOARD, NULL);
    ui_adopt(ui, installation, false);
    return true;
}
