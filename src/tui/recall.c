// The timeline of what is selected, and saving what has been seen.
#include "tui/keys.h"
#include "view/pages/timeline.h"

// A page, or a row that opens one, says what it is about.
static Place narrowed_to(Ui *ui, Place place, Arena *arena)
{
    const Fleet *fleet = ui->session.report->fleet;
    if (place.page == &CLUSTER_PAGE)
        return (Place){.page = &TIMELINE_PAGE, .subject = place.subject, .part = OF_CLUSTER};
    if (place.page == &SHARD_PAGE) {
        const View *view = open_page_view(ui_page(ui));
        const Controller *controller =
            view->fleet == fleet ? table_find(view, &SHARDS_TABLE, place.subject) : NULL;
        if (controller && controller->shard != NONE)
            return (Place){
                .page = &TIMELINE_PAGE, .subject = format_number(arena, controller->shard), .part = OF_SHARD};
    }
    return (Place){};
}

static Place selected_timeline(Ui *ui, Arena *arena)
{
    OpenPage *page = ui_page(ui);
    const RowKind kind = open_page_row_kind(page);
    if (single_app(ui))
        return (Place){.page = &TIMELINE_PAGE, .subject = single_app(ui), .part = OF_APP};
    if (kind == ROW_CLUSTER || kind == ROW_POD)
        return narrowed_to(
            ui, table_open(open_page_view(page), open_page_frame(page)->panel->table, open_page_row(page)),
            arena);
    return narrowed_to(ui, page->place, arena);
}

bool on_recallable(Ui *ui)
{
    const Page *page = ui_page(ui)->place.page;
    return on_app(ui) || on_removable(ui) || page == &CLUSTER_PAGE || page == &SHARD_PAGE;
}

void show_own_timeline(Ui *ui)
{
    g_autoptr(Arena) scratch = arena_new(64);
    const Place place = selected_timeline(ui, scratch);
    if (place.page)
        ui_open_about_app(ui, place);
    else
        ui_say(ui, ROLE_DIM, "This has no timeline of its own.");
}

static void on_saved(void *context, const char *error)
{
    Ui *ui = context;
    ui_say(ui, error ? ROLE_BAD : ROLE_GOOD, "%s", text_or(error, "Saved. argotop --replay FILE shows it."));
    ui->dirty = true;
}

bool save_recording(Ui *ui, Arena *arena, const char *path, GError **error)
{
    if (!*path || on_roster(ui))
        return fail(error, "save takes the name of a new file, inside one installation");
    // No shell has seen it.
    if (g_str_has_prefix(path, "~/"))
        path = arena_printf(arena, "%s%s", g_get_home_dir(), path + 1);
    ui_say(ui, ROLE_PLAIN, "Saving…");
    return installation_save(ui->session.installation, path, on_saved, ui, error);
}
