// The keys that act on apps, or look into one.
#include "actions/actions.h"
#include "analysis/freshness.h"
#include "tui/keys.h"

static const char *entry_key(Sheet *sheet)
{
    return sheet->place.page == &ENTRY_PAGE     ? sheet->place.subject
           : sheet_row_kind(sheet) == ROW_ENTRY ? record_id(NULL, sheet_row(sheet))
                                                : NULL;
}

// The key of the one app that the page or the row is about, or NULL.
static const char *single_app(Ui *ui)
{
    Sheet *sheet = ui_sheet(ui);
    const CacheEntry *entry = model_get(ui_model(ui), KIND_CACHE_ENTRY, entry_key(sheet));
    const App *app = entry ? entry_app(ui_model(ui), entry) : NULL;
    if (sheet->place.page->about_app)
        return sheet->place.subject;
    return app ? app->record.key : sheet_row_kind(sheet) == ROW_APP ? app_id(NULL, sheet_row(sheet)) : NULL;
}

bool on_app(Ui *ui)
{
    return single_app(ui);
}

bool on_apps(Ui *ui)
{
    return on_app(ui) || (on_row(ui) && sheet_frame(ui_sheet(ui))->panel->table->apps);
}

bool on_comparable(Ui *ui)
{
    return on_app(ui) || entry_key(ui_sheet(ui));
}

static GPtrArray *target_keys(Ui *ui, Arena *arena)
{
    Sheet *sheet = ui_sheet(ui);
    GPtrArray *keys = arena_list(arena), *apps = arena_list(arena);
    if (sheet_row_kind(sheet) == ROW_APP && g_hash_table_size(ui->session.marks))
        EACH (FleetApp, app, sheet_view(sheet)->fleet->apps)
            if (g_hash_table_contains(ui->session.marks, app_id(NULL, app)))
                g_ptr_array_add(apps, app);
    if (!apps->len && single_app(ui))
        g_ptr_array_add(keys, (char *)single_app(ui));
    else if (!apps->len)
        sheet_frame(sheet)->panel->table->apps(sheet_view(sheet), sheet_row(sheet), apps);
    EACH (const FleetApp, app, apps)
        g_ptr_array_add(keys, (char *)app_id(NULL, app));
    return keys;
}

static void request(Ui *ui, const Action *action)
{
    g_autoptr(Arena) scratch = arena_new(0);
    const GPtrArray *keys = target_keys(ui, scratch);
    if (!keys->len) {
        ui_say(ui, ROLE_DIM, "There is no app here to %s.", action->name);
        return;
    }
    // The row may move when its status changes, and the cursor should go with it.
    sheet_move(ui_sheet(ui), 0);
    // A single mark may be out of sight, so only the app under the cursor is refreshed without a question.
    collector_start(ui->session.collector, action, keys,
                    keys->len > 1 || !text_is(keys->pdata[0], single_app(ui)));
}

void refresh_apps(Ui *ui)
{
    request(ui, &ACTIONS[ACTION_REFRESH]);
}

void hard_refresh_apps(Ui *ui)
{
    request(ui, &ACTIONS[ACTION_HARD_REFRESH]);
}

void sync_apps(Ui *ui)
{
    request(ui, &ACTIONS[ACTION_SYNC]);
}

void terminate_apps(Ui *ui)
{
    request(ui, &ACTIONS[ACTION_TERMINATE]);
}

bool on_running_batch(Ui *ui)
{
    EACH (const Batch, batch, model_list(ui_model(ui), KIND_BATCH))
        if (batch_count(batch, JOB_WAITING) || batch_count(batch, JOB_READY) ||
            batch_count(batch, JOB_PREPARING))
            return true;
    return false;
}

void stop_requests(Ui *ui)
{
    EACH (Batch, batch, model_list(ui_model(ui), KIND_BATCH))
        collector_stop(ui->session.collector, batch);
}

static void open_about_app(Ui *ui, const Page *page)
{
    if (ui_sheet(ui)->place.page == page)
        return;
    sheet_move(ui_sheet(ui), 0);
    ui_open(ui, (Place){page, single_app(ui)});
}

static const char *marked_entry(Ui *ui, const char *except)
{
    GHashTableIter marks;
    void *key;
    g_hash_table_iter_init(&marks, ui->session.marks);
    while (g_hash_table_iter_next(&marks, &key, NULL))
        if (!text_is(key, except) && model_get(ui_model(ui), KIND_CACHE_ENTRY, key))
            return key;
    return NULL;
}

void show_diff(Ui *ui)
{
    Sheet *sheet = ui_sheet(ui);
    const CacheEntry *entry = model_get(ui_model(ui), KIND_CACHE_ENTRY, entry_key(sheet));
    const bool manifests = entry && entry->family == FAMILY_MANIFESTS;
    const char *subject =
        manifests ? compare_subject(sheet_view(sheet), entry->record.key, marked_entry(ui, entry->record.key))
                  : NULL;
    if (subject)
        ui_open(ui, (Place){&COMPARE_PAGE, subject});
    else if (!manifests && single_app(ui))
        open_about_app(ui, &DIFF_PAGE);
    else
        ui_say(ui, ROLE_DIM, "The cache holds no other revision to compare this with.");
}

void show_tree(Ui *ui)
{
    open_about_app(ui, &TREE_PAGE);
}
