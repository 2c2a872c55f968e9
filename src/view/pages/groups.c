// The Apps pane with a row for each group, and the page of one group.
#include "view/pages/groups.h"

#include "view/core/filter.h"
#include "view/pages/pages.h"

#define LABEL_PREFIX "label:"

enum { APPS_BETWEEN_CLOCKS = 256, LABEL_SAMPLE = 200 };

static Cell app_project(const View *view UNUSED, const void *row)
{
    return text_cell(((const FleetApp *)row)->app->project, ROLE_PLAIN);
}

static const struct {
    const char *name;
    CellGetter *get; // NULL for the two that take more than that
} GROUPINGS[] = {
    {.name = "release"},
    {.name = "state", .get = app_state},
    {.name = "project", .get = app_project},
    {.name = "cluster", .get = app_cluster},
    {.name = "appSet", .get = app_set_name},
    {.name = "parent", .get = app_parent},
    {.name = "label"},
};
enum { BY_RELEASE = 0, BY_LABEL = G_N_ELEMENTS(GROUPINGS) - 1 };

typedef struct {
    int by;
    const char *label;
    const Filter *filter;
    const GroupChoices *choices;
    GTree *groups; // by name, so that they need no sorting
    guint next;
    int apps;
} Gathering;

static int grouping_named(const char *by)
{
    for (int i = 0; by && i <= BY_LABEL; i++)
        if (g_ascii_strcasecmp(by, GROUPINGS[i].name) == 0)
            return i;
    return by && g_str_has_prefix(by, LABEL_PREFIX) && by[strlen(LABEL_PREFIX)] ? BY_LABEL : NONE;
}

bool is_grouping(const char *by)
{
    return grouping_named(by) != NONE;
}

const char *next_grouping(const char *by)
{
    const int next = by ? grouping_named(by) + 1 : 0;
    return next <= BY_LABEL ? GROUPINGS[next].name : NULL;
}

// A label that is different on every app would make no groups, so a key scores for each repeated value.
static const char *commonest_label(const View *view)
{
    const GPtrArray *apps = view->fleet->apps;
    GHashTable *seen = arena_map(view->arena), *scores = arena_map(view->arena);
    const char *best = NULL;
    for (guint i = 0; i < apps->len; i += 1 + apps->len / LABEL_SAMPLE) {
        const GPtrArray *pairs = comma_items(view->arena, ((const FleetApp *)apps->pdata[i])->app->labels);
        EACH (char, pair, pairs) {
            char *key = arena_strndup(view->arena, pair, strcspn(pair, "="));
            const guint score =
                GPOINTER_TO_UINT(g_hash_table_lookup(scores, key)) + !g_hash_table_add(seen, pair);
            g_hash_table_insert(scores, key, GUINT_TO_POINTER(score));
            best = !best || score > GPOINTER_TO_UINT(g_hash_table_lookup(scores, best)) ? key : best;
        }
    }
    return text_or(text_keep(view->arena, best), "team");
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static Gathering *begin_gathering(View *view, const GroupChoices *choices)
{
    g_autoptr(GError) error = NULL;
    Gathering *gathering = ARENA_NEW(view->arena, Gathering, 1);
    *gathering = (Gathering){
        .by = grouping_named(choices->by),
        .choices = choices,
        .filter = filter_parse(view->arena, &APPS_TABLE, text_or(choices->filter, ""), &error),
        .groups = arena_own(view->arena, g_tree_new(compare_names), (GDestroyNotify)g_tree_unref)};
    if (gathering->by == BY_LABEL)
        gathering->label = strchr(choices->by, ':')
                               ? arena_strdup(view->arena, choices->by + strlen(LABEL_PREFIX))
                               : commonest_label(view);
    view->error = error ? arena_strdup(view->arena, error->message) : NULL;
    return gathering;
}

static GroupRow *find_group(Arena *arena, Gathering *gathering, const char *name)
{
    GroupRow *group = g_tree_lookup(gathering->groups, text_or(name, ""));
    if (!group) {
        group = ARENA_NEW(arena, GroupRow, 1);
        *group = (GroupRow){.name = arena_strdup(arena, text_or(name, NULL)),
                            .urgency = MOST_RANKS - 1,
                            .members = arena_list(arena)};
        g_tree_insert(gathering->groups, (char *)text_or(group->name, ""), group);
    }
    return group;
}

static void add_member(const View *view, GroupRow *group, const FleetApp *row)
{
    group->apps++;
    group->states[row->verdict.state]++;
    group->urgency = MIN(group->urgency, app_urgency(view, row));
    g_ptr_array_add(group->members, (FleetApp *)row);
}

// The app that was compared last has the newest commit. One that has not heard of that yet is Synced, and
// still does not run it.
static void count_for_release(Arena *arena, GroupRow *group, const App *app, const char *revision)
{
    const bool sound = revision && app->sync && !text_is(app->sync, "Unknown");
    if (sound && !text_is(revision, group->revision) && !(app->reconciled_at <= group->revision_at)) {
        group->revision = arena_strdup(arena, revision);
        group->deployed = 0;
    }
    if (sound && text_is(revision, group->revision)) {
        group->revision_at = fmax(group->revision_at, app->reconciled_at);
        group->deployed += text_is(app->sync, "Synced");
    }
}

static void add_app(const View *view, Arena *arena, Gathering *gathering, const FleetApp *row)
{
    const App *app = row->app;
    gathering->apps++;
    if (gathering->by == BY_RELEASE) {
        int index = 0;
        do {
            GroupRow *group = find_group(arena, gathering, comma_item(view->arena, app->releases, index));
            if (group->apps && group->members->pdata[group->apps - 1] == row)
                continue;
            add_member(view, group, row);
            count_for_release(arena, group, app, comma_item(view->arena, app->revision, index));
        } while (comma_item(view->arena, app->releases, ++index));
        return;
    }
    size_t size = 0;
    const char *value =
        gathering->label ? labels_find(app->labels, gathering->label, strlen(gathering->label), &size) : NULL;
    GroupRow *group = find_group(arena, gathering,
                                 !gathering->label ? GROUPINGS[gathering->by].get(view, row).text
                                 : value           ? text_keep_sized(view->arena, value, size)
                                                   : NULL);
    group->revision = !group->apps || text_is(group->revision, app->revision) ? app->revision : NULL;
    group->deployed += text_is(app->sync, "Synced");
    add_member(view, group, row);
}

bool gather_groups(View *view, const GroupChoices *choices, Deadline deadline)
{
    Gathering *gathering = view->work = view->work ? view->work : begin_gathering(view, choices);
    g_autoptr(Arena) scratch = arena_new(4 * KIB);
    View row_view = *view;
    row_view.arena = scratch;
    while (gathering->filter && gathering->next < view->fleet->apps->len) {
        const FleetApp *row = view->fleet->apps->pdata[gathering->next++];
        if (filter_matches(&row_view, gathering->filter, row))
            add_app(&row_view, view->arena, gathering, row);
        arena_reset(scratch);
        if (gathering->next % APPS_BETWEEN_CLOCKS == 0 && deadline_passed(deadline))
            return false;
    }
    view->facts = gathering;
    return true;
}

const GroupRow *group_named(const View *view, const char *name)
{
    const Gathering *gathering = view->facts;
    return gathering ? g_tree_lookup(gathering->groups, name) : NULL;
}

static const char *describe_deployed(const View *view, const GroupRow *group)
{
    return arena_printf(view->arena, "%d of %d on %s", group->deployed, group->apps,
                        text_or(short_revisions(view->arena, group->revision), "their target"));
}

Cell group_summary(const View *view, const GroupRow *group)
{
    GString *text = g_string_assign(arena_string(view->arena), describe_deployed(view, group));
    // The gravest first, as a narrow screen cuts the end.
    Role role = group->deployed == group->apps ? ROLE_GOOD : ROLE_PLAIN;
    bool first = true;
    for (AppState state = 0; state < APP_STATE_COUNT; state++) {
        if (state == APP_OK || !group->states[state])
            continue;
        g_string_append_printf(text, " · %d %s", group->states[state], app_state_name(state));
        role = first ? app_state_role(view->fleet, state) : role;
        first = false;
    }
    return text_cell(text->str, role);
}

// Of a repository's URL it is the path that tells.
static const char *brief_name(Arena *arena, const char *name)
{
    const char *scheme = name ? strstr(name, "://") : NULL,
               *path = scheme ? strchr(scheme + strlen("://"), '/') : NULL;
    if (!path || !strchr(path, '@'))
        return text_or(name, "(none)");
    GString *brief = g_string_assign(arena_string(arena), path + 1);
    g_string_replace(brief, ".git@", "@", 1);
    return brief->str;
}

static Cell get_name(const View *view, const void *row)
{
    const char *name = ((const GroupRow *)row)->name;
    Cell cell = text_cell(name, name ? ROLE_PLAIN : ROLE_DIM);
    cell.shown = text_or(name, "(none)");
    cell.brief = view->width ? brief_name(view->arena, name) : NULL;
    return cell;
}

static Cell get_states(const View *view, const void *row)
{
    return states_cell(view, ((const GroupRow *)row)->states);
}

static Cell get_summary(const View *view, const void *row)
{
    return group_summary(view, row);
}

static const Column GROUP_COLUMNS[] = {
    {.key = "name", .title = "group", .get = get_name, .least = 14, .searched = true},
    {.key = "apps", .title = "apps", .format = AS_NUMBER, FIELD(GroupRow, apps), .spare = 4},
    {.key = "deployed", .format = AS_NUMBER, FIELD(GroupRow, deployed)},
    {.key = "revision", FIELD(GroupRow, revision)},
    {.key = "states", .title = "states", .format = AS_SHARES, .get = get_states, .least = 10},
    {.title = "progress", .get = get_summary, .least = 44, .searched = true},
    {0},
};

static gboolean add_group(void *name UNUSED, void *group, void *rows)
{
    g_ptr_array_add(rows, group);
    return false;
}

static void list_groups(const View *view, GPtrArray *rows)
{
    if (view->facts)
        g_tree_foreach(((const Gathering *)view->facts)->groups, add_group, rows);
}

static int rank_group(const View *view UNUSED, const void *row)
{
    return ((const GroupRow *)row)->urgency;
}

static const char *group_id(const View *view UNUSED, const void *row)
{
    return text_or(((const GroupRow *)row)->name, "");
}

static Place open_group(const View *view, const void *row)
{
    return (Place){.page = &GROUP_PAGE, .subject = group_id(view, row), .choices = view->place.choices};
}

static void add_group_apps(const View *view UNUSED, const void *row, GPtrArray *apps)
{
    rows_add(apps, ((const GroupRow *)row)->members);
}

static const char *describe_grouping(const View *view)
{
    const Gathering *gathering = view->facts;
    const char *filter = gathering->choices->filter;
    return arena_printf(view->arena, "by %s%s%s%s%s", GROUPINGS[gathering->by].name,
                        gathering->label ? " " : "", text_or(gathering->label, ""), filter ? " · only /" : "",
                        text_or(filter, ""));
}

static const char *groups_caption(const View *view, const GPtrArray *rows)
{
    return !view->facts ? "grouping…"
           : view->error
               ? view->error
               : arena_printf(view->arena, "%s · %s in %s", describe_grouping(view),
                              text_count(view->arena, ((const Gathering *)view->facts)->apps, "app"),
                              text_count(view->arena, (int)rows->len, "group"));
}

static const Table GROUPS_TABLE = {.key = "groups",
                                   .title = "Apps",
                                   .columns = GROUP_COLUMNS,
                                   .list = list_groups,
                                   .rank = rank_group,
                                   .id = group_id,
                                   .open = open_group,
                                   .apps = add_group_apps,
                                   .caption = groups_caption,
                                   .sources = KINDS_APPS};

static bool prepare_groups(View *view, Deadline deadline)
{
    return gather_groups(view, view->place.choices, deadline);
}

const Page GROUPS_PAGE = {.name = "groups",
                          .title = "Apps",
                          .panels = {{.table = &GROUPS_TABLE, .grows = true}},
                          .needs = KINDS_VERDICT,
                          .main = KIND(APP),
                          .prepare_some = prepare_groups};

static void write_group(const View *view, Doc *doc)
{
    const GroupRow *group = group_named(view, view->place.subject);
    if (!group)
        return;
    doc_add(doc, ROLE_TITLE, "%s  ", brief_name(view->arena, group->name));
    doc_line(doc, ROLE_PLAIN, "%s", describe_deployed(view, group));
    write_states(view, doc, group->states);
}

static void list_members(const View *view, GPtrArray *rows)
{
    const GroupRow *group = group_named(view, view->place.subject);
    rows_add(rows, group ? group->members : NULL);
}

static const char *members_caption(const View *view, const GPtrArray *rows UNUSED)
{
    return view->facts ? describe_grouping(view) : NULL;
}

static const Table MEMBERS_TABLE = {.title = "Apps",
                                    .list = list_members,
                                    .rank = app_urgency,
                                    APP_ROWS,
                                    .caption = members_caption,
                                    .empty = "No app is in this group now."};

const Page GROUP_PAGE = {.name = "group",
                         .title = "Group",
                         .panels = {{.write = write_group, .optional = true},
                                    {.table = &MEMBERS_TABLE, .grows = true, .focused = true}},
                         .needs = KINDS_VERDICT,
                         .prepare_some = prepare_groups};
