// The keys that look into a managed cluster: events, logs and autoscalers.
#include "tui/keys.h"
#include "view/core/managed.h"

// What the page is about stays the scope, unless a resource's row narrows it.
Place place_about_app(Ui *ui, const Page *target)
{
    OpenPage *page = ui_page(ui);
    const Table *table = open_page_frame(page)->panel->table;
    const bool inherits =
        page->place.page->about_app && page->place.page != &CHANGE_PAGE && !page->place.cluster;
    return (Place){.page = target,
                   .subject = single_app(ui),
                   .part = on_row(ui) && table->part ? table->part(open_page_view(page), open_page_row(page))
                           : inherits                ? page->place.part
                                                     : NULL};
}

void ui_open_about_app(Ui *ui, Place place)
{
    if (ui_page(ui)->place.page == place.page)
        return;
    open_page_move(ui_page(ui), 0);
    ui_open(ui, place);
}

void show_events(Ui *ui)
{
    ui_open_about_app(ui, place_about_app(ui, &EVENTS_PAGE));
}

// Rows and pages that are about one of Argo CD's pods go by its name, or by its key.
static const Pod *own_pod(Ui *ui)
{
    OpenPage *page = ui_page(ui);
    const Snapshot *snapshot = ui_snapshot(ui);
    const Table *table = open_page_frame(page)->panel->table;
    const char *ids[] = {on_row(ui) && table->id ? table->id(open_page_view(page), open_page_row(page))
                                                 : NULL,
                         page->place.subject};
    const Pod *pod = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(ids) && !pod && snapshot->namespace && !page->place.cluster; i++)
        pod = ids[i] && strchr(ids[i], '/') ? snapshot_get(snapshot, KIND_POD, ids[i])
                                            : snapshot_get_named(snapshot, KIND_POD, ids[i]);
    return pod;
}

bool on_logs(Ui *ui)
{
    return ui_page(ui)->place.page == &LOGS_PAGE || ui_page(ui)->place.page == &OWN_LOG_PAGE;
}

bool on_logged(Ui *ui)
{
    return !on_logs(ui) && (on_app(ui) || own_pod(ui));
}

static void open_logs(Ui *ui, Place place)
{
    g_free((char *)ui->session.logs.container);
    ui->session.logs = (LogChoices){.mode = LOG_FOLLOWED};
    place.choices = &ui->session.logs;
    ui_open_about_app(ui, place);
}

void show_own_log(Ui *ui, const char *pod)
{
    open_logs(ui, (Place){.page = &OWN_LOG_PAGE, .subject = pod});
}

void show_logs(Ui *ui)
{
    if (on_app(ui))
        open_logs(ui, place_about_app(ui, &LOGS_PAGE));
    else
        show_own_log(ui, own_pod(ui)->record.name);
}

static void follow_again(Ui *ui)
{
    open_page_frame(ui_page(ui))->scrolled = false;
    ui_rebuild(ui);
}

void toggle_previous_run(Ui *ui)
{
    ui->session.logs.mode = ui->session.logs.mode == LOG_PREVIOUS ? LOG_FOLLOWED : LOG_PREVIOUS;
    follow_again(ui);
}

void toggle_all_pods(Ui *ui)
{
    ui->session.logs.all_pods ^= true;
    follow_again(ui);
}

void choose_container(Ui *ui)
{
    follow_again(ui);
    g_autofree const char *old = ui->session.logs.container;
    ui->session.logs.container = g_strdup(next_container(open_page_view(ui_page(ui))));
    ui_rebuild(ui);
}

void show_cluster_scalers(Ui *ui)
{
    OpenPage *page = ui_page(ui);
    const Fleet *fleet = ui->session.report->fleet;
    const FleetApp *app = fleet_app(fleet, single_app(ui));
    const Place row =
        open_page_row_kind(page) == ROW_CLUSTER
            ? table_open(open_page_view(page), open_page_frame(page)->panel->table, open_page_row(page))
            : page->place;
    const char *server = row.page == &CLUSTER_PAGE ? row.subject : app ? app_server_address(app) : NULL;
    ui_open(ui, server && fleet_cluster(fleet, server) ? scalers_place(server)
                                                       : (Place){.page = &CLUSTER_CHOICE_PAGE});
}
