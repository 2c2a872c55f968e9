// ApplicationSets, and the page of one with the steps of its progressive sync.
#include "analysis/fleet/owners.h"
#include "view/pages/groups.h"
#include "view/pages/pages.h"

static const GroupChoices BY_SET = {.by = "appSet"};

static bool prepare_sets(View *view, Deadline deadline)
{
    return gather_groups(view, &BY_SET, deadline);
}

static const GroupRow *apps_of(const View *view, const AppSet *set)
{
    return set ? group_named(view, app_title(&set->record, view->snapshot->namespace)) : NULL;
}

static Cell set_title(const View *view, const void *row)
{
    return text_cell(app_title(row, view->snapshot->namespace), ROLE_PLAIN);
}

static Cell set_apps(const View *view, const void *row)
{
    const GroupRow *group = apps_of(view, row);
    return int_cell(group ? group->apps : snapshot_has(view->snapshot, KIND_APP) ? 0 : NONE, ROLE_PLAIN);
}

static Cell set_deployed(const View *view, const void *row)
{
    const GroupRow *group = apps_of(view, row);
    return group ? int_cell(group->deployed, ROLE_PLAIN) : set_apps(view, row);
}

static Cell set_behind(const View *view, const void *row)
{
    const GroupRow *group = apps_of(view, row);
    return group ? int_cell(group->behind, ROLE_PLAIN) : set_apps(view, row);
}

static Cell set_states(const View *view, const void *row)
{
    const GroupRow *group = apps_of(view, row);
    return states_cell(view, group ? group->states : (int[APP_STATE_COUNT]){});
}

static Cell set_steps(const View *, const void *row)
{
    return int_cell((int)((const AppSet *)row)->steps->len, ROLE_PLAIN);
}

static Cell set_step(const View *view, const void *row)
{
    const AppSet *set = row;
    Cell cell = int_cell(set->current_step, set->current_step == NONE ? ROLE_DIM : ROLE_ACCENT);
    cell.shown = !set->steps->len      ? ""
                 : !set->progress->len ? "not begun"
                 : set->current_step == NONE
                     ? "done"
                     : arena_printf(view->arena, "%d of %u", set->current_step, set->steps->len);
    return cell;
}

static Cell set_note(const View *view, const void *row)
{
    const AppSet *set = row;
    const GroupRow *group = apps_of(view, set);
    if (set->error)
        return text_cell(arena_printf(view->arena, "✖ %s", error_essence(set->error)), ROLE_BAD);
    if (group)
        return group_summary(view, group);
    if (!snapshot_has(view->snapshot, KIND_APP))
        return text_cell("the apps have not been read", ROLE_DIM);
    return isnan(set->unseen_since) ? text_cell("it has no apps", ROLE_DIM)
                                    : text_cell("no controller has given it a status", ROLE_WARNING);
}

static const Column SET_COLUMNS[] = {
    {.key = "namespace", FIELD(AppSet, record.namespace)},
    {.key = "name", FIELD(AppSet, record.name)},
    {.title = "set", .get = set_title, .least = 12, .searched = true},
    {.key = "apps", .title = "apps", .format = AS_NUMBER, .get = set_apps, .spare = 2},
    {.key = "deployed", .format = AS_NUMBER, .get = set_deployed},
    {.key = "notRefreshed", .format = AS_NUMBER, .get = set_behind},
    {.key = "states", .title = "states", .format = AS_SHARES, .get = set_states, .least = 10},
    {.key = "step", .title = "step", .format = AS_NUMBER, .get = set_step},
    {.key = "steps", .format = AS_NUMBER, .get = set_steps},
    {.title = "note", .get = set_note, .least = 24, .searched = true},
    {.key = "error", FIELD(AppSet, error)},
    {},
};

static void list_sets(const View *view, GPtrArray *rows)
{
    const GPtrArray *namespaces = view->facts ? watched_namespaces(view->arena, view->snapshot) : NULL;
    EACH (AppSet, set, snapshot_list(view->snapshot, KIND_APPSET))
        if (namespaces && set_is_ours(view->snapshot, namespaces, set))
            g_ptr_array_add(rows, set);
}

static int rank_set(const View *view, const void *row)
{
    const GroupRow *group = apps_of(view, row);
    return ((const AppSet *)row)->error ? 0
           : group                      ? MIN(1 + group->urgency, MOST_RANKS - 1)
                                        : MOST_RANKS - 1;
}

static void add_set_apps(const View *view, const void *row, GPtrArray *apps)
{
    const GroupRow *group = apps_of(view, row);
    rows_add(apps, group ? group->members : NULL);
}

static const Table SETS_TABLE = {.key = "appSets",
                                 .title = "ApplicationSets",
                                 .columns = SET_COLUMNS,
                                 .list = list_sets,
                                 .rank = rank_set,
                                 .id = record_id,
                                 .opens = &APPSET_PAGE,
                                 .apps = add_set_apps,
                                 .sources = KIND(APPSET) | KINDS_APPS,
                                 .empty = "There are no ApplicationSets."};

enum { HEALTHY };
static const char *const STATUSES[] = {[HEALTHY] = "Healthy", "Progressing", "Pending", "Waiting"};

typedef struct {
    const AppSet *set;
    int number;
    const char *selects;
    int apps, counts[G_N_ELEMENTS(STATUSES)];
    int sound; // of those that the set calls Healthy, which it does not take back when an app breaks
} SetStep;

static void add_steps(const View *view, const AppSet *set, GPtrArray *rows)
{
    SetStep *steps = ARENA_NEW(view->arena, SetStep, set->steps->len);
    for (guint i = 0; i < set->steps->len; i++) {
        steps[i] = (SetStep){.set = set, .number = (int)i + 1, .selects = set->steps->pdata[i]};
        g_ptr_array_add(rows, &steps[i]);
    }
    EACH (const SetProgress, app, set->progress) {
        if (app->step == NONE)
            continue;
        steps[app->step - 1].apps++;
        for (size_t i = 0; i < G_N_ELEMENTS(STATUSES); i++)
            steps[app->step - 1].counts[i] += text_is(app->status, STATUSES[i]);
    }
    const GroupRow *group = set->progress->len ? apps_of(view, set) : NULL;
    for (int i = 0; group && i < group->apps; i++) {
        const FleetApp *app = group->members->pdata[i];
        const SetProgress *progress = set_progress(set, app->app->record.name);
        if (progress && progress->step != NONE && text_is(progress->status, STATUSES[HEALTHY]))
            steps[progress->step - 1].sound += app->verdict.state == APP_OK;
    }
}

static const AppSet *set_of_page(const View *view)
{
    return snapshot_get(view->snapshot, KIND_APPSET, view->place.subject);
}

static void list_steps(const View *view, GPtrArray *rows)
{
    GPtrArray *sets = arena_list(view->arena);
    if (!view->place.subject)
        list_sets(view, sets);
    else if (set_of_page(view))
        g_ptr_array_add(sets, (AppSet *)set_of_page(view));
    EACH (const AppSet, set, sets)
        add_steps(view, set, rows);
}

static Cell step_statuses(const View *view, const void *row)
{
    static const Role ROLES[G_N_ELEMENTS(STATUSES)] = {ROLE_GOOD, ROLE_ACCENT, ROLE_ACCENT, ROLE_PLAIN};
    const SetStep *step = row;
    GArray *shares = arena_array(view->arena, sizeof(Share));
    for (size_t i = 0; i < G_N_ELEMENTS(STATUSES); i++) {
        const Share share = {.name = STATUSES[i],
                             .count = step->counts[i],
                             .role = i == HEALTHY && step->sound < step->counts[i] ? ROLE_WARNING : ROLES[i]};
        if (share.count)
            g_array_append_val(shares, share);
    }
    return (Cell){.number = NAN, .shares = shares};
}

static Cell step_note(const View *view, const void *row)
{
    const SetStep *step = row;
    const GArray *shares = step_statuses(view, row).shares;
    GPtrArray *parts = arena_list(view->arena);
    for (guint i = 0; i < shares->len; i++)
        g_ptr_array_add(parts, arena_printf(view->arena, "%d %s", g_array_index(shares, Share, i).count,
                                            g_array_index(shares, Share, i).name));
    if (step->sound < step->counts[HEALTHY] && snapshot_has(view->snapshot, KIND_APP))
        parts->pdata[0] = arena_printf(view->arena, "%s (%d not ok)", (char *)parts->pdata[0],
                                       step->counts[HEALTHY] - step->sound);
    return text_cell(text_or(text_join(view->arena, parts, parts->len),
                             step->set->progress->len ? "no apps" : "none is reported"),
                     step->number == step->set->current_step ? ROLE_ACCENT : ROLE_PLAIN);
}

static Cell step_set(const View *view, const void *row)
{
    Cell cell = set_title(view, ((const SetStep *)row)->set);
    cell.shown = view->place.subject ? "" : NULL;
    return cell;
}

static const Column STEP_COLUMNS[] = {
    {.key = "appSet", .title = "set", .get = step_set, .least = 12, .searched = true},
    {.key = "step", .title = "step", .format = AS_NUMBER, FIELD(SetStep, number)},
    {.key = "selects", .title = "selects", FIELD(SetStep, selects), .least = 14, .searched = true},
    {.key = "apps", .format = AS_NUMBER, FIELD(SetStep, apps)},
    {.key = "statuses", .title = "statuses", .format = AS_SHARES, .get = step_statuses, .least = 8},
    {.title = "progress", .get = step_note, .least = 20, .searched = true},
    {},
};

static const char *step_id(const View *view, const void *row)
{
    const SetStep *step = row;
    return arena_printf(view->arena, "%s, step %d", step->set->record.key, step->number);
}

static void add_step_apps(const View *view, const void *row, GPtrArray *apps)
{
    const SetStep *step = row;
    const GroupRow *group = apps_of(view, step->set);
    for (int i = 0; group && i < group->apps; i++) {
        FleetApp *app = group->members->pdata[i];
        const SetProgress *progress = set_progress(step->set, app->app->record.name);
        if (progress && progress->step == step->number)
            g_ptr_array_add(apps, app);
    }
}

static const Page STEP_PAGE;

static const Table STEPS_TABLE = {.key = "steps",
                                  .title = "Progressive sync",
                                  .columns = STEP_COLUMNS,
                                  .list = list_steps,
                                  .id = step_id,
                                  .opens = &STEP_PAGE,
                                  .apps = add_step_apps};

const Page APPSETS_PAGE = {
    .name = "appsets",
    .title = "ApplicationSets",
    .panels = {{.table = &SETS_TABLE, .grows = true}, {.table = &STEPS_TABLE, .optional = true}},
    .needs = KINDS_VERDICT,
    .main = KIND(APPSET),
    .prepare_some = prepare_sets};

static void write_set(const View *view, Doc *doc)
{
    const AppSet *set = set_of_page(view);
    const GroupRow *group = group_named(view, key_title(view, view->place.subject));
    const char *unread = view->snapshot->sources[KIND_APPSET].error;
    doc_field(doc, "set", ROLE_TITLE, view->place.subject);
    if (!set)
        doc_field(doc, "error", ROLE_WARNING, text_or(unread, "there is no such set"));
    if (set && set->error)
        doc_field(doc, "error", ROLE_BAD,
                  arena_printf(view->arena, "%s (%s)", set->error, format_age(view, set->error_since)));
    if (group)
        doc_field(doc, "apps", group_summary(view, group).role, group_summary(view, group).text);
    if (set && set->steps->len && !set->progress->len)
        doc_field(doc, "steps", ROLE_WARNING,
                  "no progress is reported; is applicationsetcontroller.enable.progressive.syncs on?");
}

static void list_set_apps(const View *view, GPtrArray *rows)
{
    const GroupRow *group = group_named(view, key_title(view, view->place.subject));
    rows_add(rows, group ? group->members : NULL);
}

static const Table SET_APPS_TABLE = {
    .title = "Apps", .list = list_set_apps, .rank = app_urgency, APP_ROWS, .empty = "It has no apps."};

const Page APPSET_PAGE = {.name = "appset",
                          .title = "ApplicationSet",
                          .panels = {{.write = write_set, .title = "ApplicationSet"},
                                     {.table = &STEPS_TABLE, .optional = true},
                                     {.table = &SET_APPS_TABLE, .grows = true, .focused = true}},
                          .needs = KINDS_VERDICT,
                          .prepare_some = prepare_sets};

static void list_step_apps(const View *view, GPtrArray *rows)
{
    View all = *view;
    all.place.subject = NULL;
    const SetStep *step = table_find(&all, &STEPS_TABLE, view->place.subject);
    if (step)
        add_step_apps(view, step, rows);
}

static const char *step_caption(const View *view, const GPtrArray *)
{
    return view->place.subject;
}

static const Table STEP_APPS_TABLE = {.title = "Apps",
                                      .list = list_step_apps,
                                      .rank = app_urgency,
                                      APP_ROWS,
                                      .caption = step_caption,
                                      .empty = "The step selects no app."};

static const Page STEP_PAGE = {.name = "step",
                               .title = "Step",
                               .panels = {{.table = &STEP_APPS_TABLE, .grows = true}},
                               .needs = KINDS_VERDICT,
                               .prepare_some = prepare_sets};
