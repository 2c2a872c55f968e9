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

const char *single_app(Ui *ui)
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

static bool has_marked_apps(Ui *ui)
{
    return open_page_row_kind(ui_page(ui)) == ROW_APP && g_hash_table_size(ui->session.marks);
}

// The marked apps, or the one of the page or the row, or all of the row. It says so if there are none.
static const GPtrArray *target_keys(Ui *ui, Arena *arena, Terms *terms)
{
    OpenPage *page = ui_page(ui);
    const Snapshot *snapshot = ui_snapshot(ui);
    GPtrArray *keys = arena_list(arena), *apps = arena_list(arena);
    if (!single_app(ui) && !(snapshot_has(snapshot, KIND_APP) && snapshot_settled(snapshot, KINDS_APPS))) {
        ui_say(ui, ROLE_WARNING, "Not all apps have been read yet, so some would be left out.");
        return NULL;
    }
    if (has_marked_apps(ui))
        EACH (FleetApp, app, open_page_view(page)->fleet->apps)
            if (g_hash_table_contains(ui->session.marks, app_id(NULL, app)))
                g_ptr_array_add(apps, app);
    terms->selected = !apps->len && !single_app(ui);
    if (terms->selected)
        open_page_frame(page)->panel->table->apps(open_page_view(page), open_page_row(page), apps);
    else if (!apps->len)
        g_ptr_array_add(keys, (char *)single_app(ui));
    EACH (const FleetApp, app, apps)
        g_ptr_array_add(keys, (char *)app_id(NULL, app));
    if (!keys->len)
        ui_say(ui, ROLE_DIM, "There is no app here.");
    return keys->len ? keys : NULL;
}

static void request_for(Ui *ui, ActionId action, const GPtrArray *keys, Terms terms)
{
    // The row may move when its status changes, and the cursor should go with it.
    open_page_move(ui_page(ui), 0);
    // A single mark may be out of sight, so only the app under the cursor is refreshed without a question.
    terms.ask_first = keys->len > 1 || !text_is(keys->pdata[0], single_app(ui));
    // The question says so, where auto-sync has to go off.
    terms.may_pause = true;
    installation_request(ui->session.installation, &ACTIONS[action], keys, terms);
}

static void request(Ui *ui, ActionId action, Terms terms)
{
    g_autoptr(Arena) scratch = arena_new(0);
    const GPtrArray *keys = target_keys(ui, scratch, &terms);
    if (keys)
        request_for(ui, action, keys, terms);
}

void refresh_apps(Ui *ui)
{
    request(ui, ACTION_REFRESH, PLAIN_TERMS);
}

void hard_refresh_apps(Ui *ui)
{
    request(ui, ACTION_HARD_REFRESH, PLAIN_TERMS);
}

void sync_apps(Ui *ui)
{
    request(ui, ACTION_SYNC, PLAIN_TERMS);
}

void sync_to_revision(Ui *ui, const char *revision)
{
    request(ui, ACTION_SYNC, (Terms){.revision = revision, .deployment = NONE});
}

void ask_for_revision(Ui *ui)
{
    // What is typed meanwhile must mean the row that was chosen.
    open_page_move(ui_page(ui), 0);
    start_command(ui);
    g_string_assign(ui->typed, "sync ");
}

static const char *row_id(Ui *ui, const void *row)
{
    return open_page_frame(ui_page(ui))->panel->table->id(open_page_view(ui_page(ui)), row);
}

bool on_resource(Ui *ui)
{
    return open_page_row_kind(ui_page(ui)) == ROW_RESOURCE;
}

void sync_resources(Ui *ui)
{
    OpenPage *page = ui_page(ui);
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    EACH (const void, row, open_page_frame(page)->listing->all)
        if (g_hash_table_contains(ui->session.marks, row_id(ui, row)))
            g_ptr_array_add(selectors, (char *)row_id(ui, row));
    if (!selectors->len)
        g_ptr_array_add(selectors, (char *)row_id(ui, open_page_row(page)));
    request(ui, ACTION_SYNC, (Terms){.resources = selectors, .deployment = NONE});
}

void terminate_apps(Ui *ui)
{
    request(ui, ACTION_TERMINATE, PLAIN_TERMS);
}

static bool on_deployment(Ui *ui)
{
    return open_page_row_kind(ui_page(ui)) == ROW_DEPLOYMENT;
}

void roll_back_apps(Ui *ui)
{
    request(ui, ACTION_ROLLBACK,
            (Terms){.deployment =
                        on_deployment(ui) ? text_to_int(row_id(ui, open_page_row(ui_page(ui)))) : NONE});
}

void approve_apps(Ui *ui)
{
    request(ui, ACTION_APPROVE, PLAIN_TERMS);
}

// Of several, those that were paused come back first. Else it goes off while any has it on.
void toggle_autosync(Ui *ui)
{
    g_autoptr(Arena) scratch = arena_new(0);
    Terms terms = PLAIN_TERMS;
    const GPtrArray *keys = target_keys(ui, scratch, &terms);
    bool any_on = false, any_paused = false, any_unread = false;
    if (!keys)
        return;
    EACH (const char, key, keys) {
        const App *app = snapshot_get(ui_snapshot(ui), KIND_APP, key);
        any_unread |= !app || app->outline;
        any_on |= app && app->automated;
        any_paused |= app && app->notes->paused;
    }
    if (any_unread)
        ui_say(ui, ROLE_WARNING, "Whether auto-sync is on has not been read yet.");
    else
        request_for(ui, any_on && !any_paused ? ACTION_PAUSE : ACTION_RESUME, keys, terms);
}

void copy_address(Ui *ui)
{
    const char *address = app_address(open_page_view(ui_page(ui)), single_app(ui));
    if (address)
        ui_copy(ui, address);
    else
        ui_say(ui, ROLE_DIM, "The address of Argo CD is not known: argocd-cm has no url.");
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
    if (on_deployment(ui))
        open_row(ui);
    else if (subject)
        ui_open(ui, (Place){.page = &COMPARE_PAGE, .subject = subject});
    else if (!manifests && single_app(ui))
        ui_open_about_app(ui, place_about_app(ui, &DIFF_PAGE));
    else
        ui_say(ui, ROLE_DIM, "The cache holds no other revision to compare this with.");
}

void show_tree(Ui *ui)
{
    ui_open_about_app(ui, (Place){.page = &TREE_PAGE, .subject = single_app(ui)});
}
