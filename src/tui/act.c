// The keys that act on apps, or look into one.
#include "actions/actions.h"
#include "analysis/manifests/freshness.h"
#include "tui/keys.h"

static const char *entry_key(OpenPage *page)
{
    return page->place.page == &ENTRY_PAGE         ? page->place.subject
           : open_page_row_kind(page) == ROW_ENTRY ? record_id(NULL, open_page_row(page))
                                                   : NULL;
}

// The key of the one app that the page or the row is about, or NULL.
static const char *single_app(Ui *ui)
{
    OpenPage *page = ui_page(ui);
    const CacheEntry *entry = snapshot_get(ui_snapshot(ui), KIND_CACHE_ENTRY, entry_key(page));
    const App *app = entry ? entry_app(ui_snapshot(ui), entry) : NULL;
    if (page->place.page->about_app)
        return page->place.subject;
    return app ? app->record.key
           : open_page_row_kind(page) == ROW_APP
               ? open_page_frame(page)->panel->table->id(open_page_view(page), open_page_row(page))
               : NULL;
}

bool on_app(Ui *ui)
{
    return single_app(ui);
}

bool on_apps(Ui *ui)
{
    return on_app(ui) || (on_row(ui) && open_page_frame(ui_page(ui))->panel->table->apps);
}

bool on_comparable(Ui *ui)
{
    return on_app(ui) || entry_key(ui_page(ui));
}

static GPtrArray *target_keys(Ui *ui, Arena *arena)
{
    OpenPage *page = ui_page(ui);
    GPtrArray *keys = arena_list(arena), *apps = arena_list(arena);
    if (open_page_row_kind(page) == ROW_APP && g_hash_table_size(ui->session.marks))
        EACH (FleetApp, app, open_page_view(page)->fleet->apps)
            if (g_hash_table_contains(ui->session.marks, app_id(NULL, app)))
                g_ptr_array_add(apps, app);
    if (!apps->len && single_app(ui))
        g_ptr_array_add(keys, (char *)single_app(ui));
    else if (!apps->len)
        open_page_frame(page)->panel->table->apps(open_page_view(page), open_page_row(page), apps);
    EACH (const FleetApp, app, apps)
        g_ptr_array_add(keys, (char *)app_id(NULL, app));
    return keys;
}

static void request(Ui *ui, const Action *action)
{
    g_autoptr(Arena) scratch = arena_new(0);
    const Snapshot *snapshot = ui_snapshot(ui);
    if (!single_app(ui) && !(snapshot_has(snapshot, KIND_APP) && snapshot_settled(snapshot, KINDS_APPS))) {
        ui_say(ui, ROLE_WARNING, "Not all apps have been read yet, so some would be left out.");
        return;
    }
    const GPtrArray *keys = target_keys(ui, scratch);
    if (!keys->len) {
        ui_say(ui, ROLE_DIM, "There is no app here to %s.", action->name);
        return;
    }
    // The row may move when its status changes, and the cursor should go with it.
    open_page_move(ui_page(ui), 0);
    // A single mark may be out of sight, so only the app under the cursor is refreshed without a question.
    installation_request(ui->session.installation, action, keys,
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
    const GPtrArray *batches = ui_batches(ui);
    EACH (const Batch, batch, batches)
        if (batch_count(batch, JOB_WAITING) || batch_count(batch, JOB_READY) ||
            batch_count(batch, JOB_PREPARING))
            return true;
    return false;
}

void stop_requests(Ui *ui)
{
    // Each stop replaces its batch's record, and leaves the others in their places.
    for (guint i = 0; i < ui_batches(ui)->len; i++)
        installation_stop(ui->session.installation, ((const Batch *)ui_batches(ui)->pdata[i])->record.key);
}

static void open_about_app(Ui *ui, const Page *page)
{
    if (ui_page(ui)->place.page == page)
        return;
    open_page_move(ui_page(ui), 0);
    ui_open(ui, (Place){.page = page, .subject = single_app(ui)});
}

static const char *marked_entry(Ui *ui, const char *except)
{
    GHashTableIter marks;
    void *key;
    g_hash_table_iter_init(&marks, ui->session.marks);
    while (g_hash_table_iter_next(&marks, &key, NULL))
        if (!text_is(key, except) && snapshot_get(ui_snapshot(ui), KIND_CACHE_ENTRY, key))
            return key;
    return NULL;
}

void show_diff(Ui *ui)
{
    OpenPage *page = ui_page(ui);
    const CacheEntry *entry = snapshot_get(ui_snapshot(ui), KIND_CACHE_ENTRY, entry_key(page));
    const bool manifests = entry && entry->family == FAMILY_MANIFESTS;
    const char *subject = manifests ? compare_subject(open_page_view(page), entry->record.key,
                                                      marked_entry(ui, entry->record.key))
                                    : NULL;
    if (subject)
        ui_open(ui, (Place){.page = &COMPARE_PAGE, .subject = subject});
    else if (!manifests && single_app(ui))
        open_about_app(ui, &DIFF_PAGE);
    else
        ui_say(ui, ROLE_DIM, "The cache holds no other revision to compare this with.");
}

void show_tree(Ui *ui)
{
    open_about_app(ui, &TREE_PAGE);
}
