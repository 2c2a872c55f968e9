// The keys that move, open, filter, sort, mark and copy.
#include "tui/keys.h"

static Frame *frame_of(Ui *ui)
{
    return open_page_frame(ui_page(ui));
}

bool on_row(Ui *ui)
{
    return open_page_row(ui_page(ui));
}

bool on_table(Ui *ui)
{
    return frame_of(ui)->rows;
}

bool on_sortable(Ui *ui)
{
    return on_table(ui) && !frame_of(ui)->panel->is_map;
}

bool on_search(Ui *ui)
{
    return frame_of(ui)->doc && frame_of(ui)->filter;
}

static void toggle_page(Ui *ui, const Page *page)
{
    if (ui_page(ui)->place.page == page)
        ui_back(ui);
    else
        ui_open(ui, (Place){.page = page});
}

void show_sources(Ui *ui)
{
    toggle_page(ui, &SOURCES_PAGE);
}

void show_errors(Ui *ui)
{
    toggle_page(ui, &ERRORS_PAGE);
}

void show_requests(Ui *ui)
{
    toggle_page(ui, &REQUESTS_PAGE);
}

void show_appsets(Ui *ui)
{
    toggle_page(ui, &APPSETS_PAGE);
}

void quit(Ui *)
{
    ev_break(EV_DEFAULT, EVBREAK_ALL);
}

void suspend(Ui *ui)
{
    terminal_suspend(ui->terminal);
}

bool can_go_back(Ui *ui)
{
    const Session *session = &ui->session;
    return frame_of(ui)->filter ||
           (!on_roster(ui) && (g_hash_table_size(session->marks) || session->opened->len || ui->roster ||
                               (on_apps_pane(ui) && session->groups.by)));
}

void go_back(Ui *ui)
{
    if (frame_of(ui)->filter)
        open_page_set_filter(ui_page(ui), NULL);
    else if (g_hash_table_size(ui->session.marks) && (on_table(ui) || !ui->session.opened->len))
        g_hash_table_remove_all(ui->session.marks);
    else if (ui->session.opened->len)
        ui_back(ui);
    else if (on_apps_pane(ui) && ui->session.groups.by)
        ui_group_apps(ui, NULL);
    else
        show_roster(ui);
}

void open_row(Ui *ui)
{
    OpenPage *page = ui_page(ui);
    open_page_move(page, 0);
    if (on_roster(ui))
        enter_installation(ui);
    else
        ui_open(ui,
                table_open(open_page_view(page), open_page_frame(page)->panel->table, open_page_row(page)));
}

void next_pane(Ui *ui)
{
    ui_show_pane(ui, (ui->session.pane + 1) % PANE_COUNT);
}

void previous_pane(Ui *ui)
{
    ui_show_pane(ui, (ui->session.pane + PANE_COUNT - 1) % PANE_COUNT);
}

// Past the end of one panel comes the next.
static void step(Ui *ui, int direction)
{
    if (!open_page_move(ui_page(ui), direction))
        open_page_shift_focus(ui_page(ui), direction);
}

void move_down(Ui *ui)
{
    step(ui, 1);
}

void move_up(Ui *ui)
{
    step(ui, -1);
}

// A text's lines may wrap, so it moves by half a page and skips none.
static int page_size(Ui *ui)
{
    return MAX(1, frame_of(ui)->body.height / (frame_of(ui)->doc ? 2 : 1));
}

void page_down(Ui *ui)
{
    open_page_move(ui_page(ui), page_size(ui));
}

void page_up(Ui *ui)
{
    open_page_move(ui_page(ui), -page_size(ui));
}

void move_top(Ui *ui)
{
    open_page_move(ui_page(ui), -INT_MAX);
}

void move_bottom(Ui *ui)
{
    open_page_move(ui_page(ui), INT_MAX);
}

// On a map, the way to the next panel leads along the lanes.
static void step_sideways(Ui *ui, int direction)
{
    if (!frame_of(ui)->panel->is_map || !open_page_select(ui_page(ui), frame_of(ui)->cursor + direction))
        open_page_shift_focus(ui_page(ui), direction);
}

void next_panel(Ui *ui)
{
    step_sideways(ui, 1);
}

void previous_panel(Ui *ui)
{
    step_sideways(ui, -1);
}

void start_filter(Ui *ui)
{
    ui->prompt = PROMPT_FILTER;
    g_string_truncate(ui->typed, 0);
    open_page_set_filter(ui_page(ui), NULL);
}

void start_command(Ui *ui)
{
    ui->prompt = PROMPT_COMMAND;
    g_string_truncate(ui->typed, 0);
}

static void find(Ui *ui, int direction)
{
    if (!open_page_find(ui_page(ui), direction))
        ui_say(ui, ROLE_DIM, "Nothing matches.");
}

void find_next(Ui *ui)
{
    find(ui, 1);
}

void find_previous(Ui *ui)
{
    find(ui, -1);
}

// Past the last column comes the table's own order.
static void shift_sort(Ui *ui, int direction)
{
    Frame *frame = frame_of(ui);
    const Column *columns = frame->panel->table->columns;
    int count = 0;
    while (columns[count].get)
        count++;
    int index = frame->sort ? (int)(frame->sort - columns) : count;
    do
        index = (index + direction + count + 1) % (count + 1);
    while (index < count && (!columns[index].title || column_is_graphic(&columns[index])));
    frame->sort = index < count ? &columns[index] : NULL;
    frame->reversed = false;
    open_page_sort(ui_page(ui));
}

void sort_next(Ui *ui)
{
    shift_sort(ui, 1);
}

void sort_previous(Ui *ui)
{
    shift_sort(ui, -1);
}

void sort_reverse(Ui *ui)
{
    frame_of(ui)->reversed ^= true;
    open_page_sort(ui_page(ui));
}

void toggle_mark(Ui *ui)
{
    OpenPage *page = ui_page(ui);
    const Table *table = frame_of(ui)->panel->table;
    if (table->kind != ROW_APP && table->kind != ROW_ENTRY && table->kind != ROW_RESOURCE)
        return;
    const char *id = table->id(open_page_view(page), open_page_row(page));
    if (!g_hash_table_remove(ui->session.marks, id))
        g_hash_table_add(ui->session.marks, g_strdup(id));
    open_page_move(page, 1);
}

void mark_all(Ui *ui)
{
    const Frame *frame = frame_of(ui);
    if (frame->panel->table->kind == ROW_APP)
        EACH (const void, row, frame->rows)
            g_hash_table_add(ui->session.marks,
                             g_strdup(frame->panel->table->id(open_page_view(ui_page(ui)), row)));
}

static const char *text_to_copy(OpenPage *page)
{
    const Frame *frame = open_page_frame(page);
    const Table *table = frame->panel->table;
    if (page->place.page->copy)
        return page->place.page->copy(open_page_view(page));
    if (!table)
        return doc_text(open_page_view(page)->arena, frame->doc);
    const void *row = open_page_row(page);
    if (!row)
        return NULL;
    return table->copy ? table->copy(open_page_view(page), row) : table->id(open_page_view(page), row);
}

void ui_copy(Ui *ui, const char *text)
{
    if (text && terminal_copy(text))
        ui_say(ui, ROLE_PLAIN, "Copied: %s", strchr(text, '\n') ? "the text" : text);
    else
        ui_say(ui, ROLE_DIM,
               text ? "That is too long for the terminal's clipboard." : "There is nothing to copy.");
}

void copy_row(Ui *ui)
{
    ui_copy(ui, text_to_copy(ui_page(ui)));
}

void reload(Ui *ui)
{
    installation_pause(ui->session.installation, ui->session.paused = false);
    installation_reload(ui->session.installation);
    ui_say(ui, ROLE_PLAIN, "Reading everything again.");
}

void toggle_pause(Ui *ui)
{
    Backend *backend = installation_backend(ui->session.installation);
    if (on_demo(ui))
        ui_stage(ui)->toggle_pause(backend);
    else
        installation_pause(ui->session.installation, ui->session.paused ^= true);
}
