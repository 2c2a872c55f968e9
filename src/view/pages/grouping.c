// Sorts apps into groups, a slice at a time.
#include "view/pages/groups.h"

#include "util/credential_names.h"
#include "view/core/filter.h"
#include "view/pages/pages.h"

#define LABEL_PREFIX "label:"

constexpr int LABEL_SAMPLE = 200;

static Cell app_project(const View *, const void *row)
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
constexpr int BY_RELEASE = 0;
constexpr int BY_LABEL = G_N_ELEMENTS(GROUPINGS) - 1;

// The apps of one group that follow one release.
typedef struct {
    const GroupRow *group;
    const char *release;
    const char *revision; // the newest that they know of
    double compared_at;
    int synced; // to that
} Followers;

typedef struct {
    int by;
    const char *label;
    const Filter *filter;
    const GroupChoices *choices;
    GTree *groups; // by name, so that they need no sorting
    GHashTable *followers;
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

static guint hash_followers(const void *data)
{
    const Followers *followers = data;
    return g_direct_hash(followers->group) ^ g_str_hash(followers->release);
}

static gboolean same_followers(const void *a, const void *b)
{
    const Followers *one = a, *other = b;
    return one->group == other->group && text_is(one->release, other->release);
}

static Gathering *begin_gathering(View *view, const GroupChoices *choices)
{
    g_autoptr(GError) error = NULL;
    Gathering *gathering = ARENA_NEW(view->arena, Gathering, 1);
    *gathering = (Gathering){
        .by = grouping_named(choices->by),
        .choices = choices,
        .filter = filter_parse(view->arena, &APPS_TABLE, text_or(choices->filter, ""), &error),
        .followers = arena_own(view->arena, g_hash_table_new(hash_followers, same_followers),
                               (GDestroyNotify)g_hash_table_unref),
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

static Followers *find_followers(Arena *arena, Gathering *gathering, const GroupRow *group,
                                 const char *release)
{
    const Followers wanted = {.group = group, .release = text_or(release, "")};
    Followers *followers = g_hash_table_lookup(gathering->followers, &wanted);
    if (!followers) {
        followers = ARENA_NEW(arena, Followers, 1);
        *followers = wanted;
        g_hash_table_add(gathering->followers, followers);
    }
    return followers;
}

// One that is not has its branch for a revision.
static bool is_compared(const App *app)
{
    return text_is(app->sync, "Synced") || text_is(app->sync, "OutOfSync");
}

// The app that was compared last has the newest commit. One that has not heard of that yet is Synced, and
// still does not run it.
static void count_follower(Arena *arena, GroupRow *group, Followers *followers, const App *app,
                           const char *revision)
{
    const bool synced = text_is(app->sync, "Synced");
    if (!revision || !is_compared(app))
        return;
    if (!text_is(revision, followers->revision) && !(app->reconciled_at <= followers->compared_at)) {
        followers->revision = arena_strdup(arena, revision);
        group->behind += followers->synced;
        followers->synced = 0;
    }
    if (text_is(revision, followers->revision)) {
        followers->compared_at = fmax(followers->compared_at, app->reconciled_at);
        followers->synced += synced;
    } else {
        group->behind += synced;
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
            Followers *followers = find_followers(arena, gathering, group, NULL);
            count_follower(arena, group, followers, app, comma_item(view->arena, app->revision, index));
            group->revision = followers->revision;
            group->deployed = followers->synced;
        } while (comma_item(view->arena, app->releases, ++index));
        return;
    }
    size_t size = 0;
    const char *value =
        gathering->label ? labels_find(app->labels, gathering->label, strlen(gathering->label), &size) : NULL;
    if (value && name_meaning(gathering->label, strlen(gathering->label)) == NAME_CREDENTIAL &&
        !value_is_harmless(value, size))
        size = strlen(value = "***");
    GroupRow *group = find_group(arena, gathering,
                                 !gathering->label ? GROUPINGS[gathering->by].get(view, row).text
                                 : value           ? text_keep_sized(view->arena, value, size)
                                                   : NULL);
    const char *revision = is_compared(app) ? app->revision : NULL;
    group->revision = !group->apps || text_is(group->revision, revision) ? revision : NULL;
    group->deployed += text_is(app->sync, "Synced");
    add_member(view, group, row);
    count_follower(arena, group, find_followers(arena, gathering, group, app->releases), app, app->revision);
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
        if (deadline_passed_at(gathering->next, deadline))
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

static gboolean add_group(void *, void *group, void *rows)
{
    g_ptr_array_add(rows, group);
    return false;
}

void list_groups(const View *view, GPtrArray *rows)
{
    if (view->facts)
        g_tree_foreach(((const Gathering *)view->facts)->groups, add_group, rows);
}

const char *describe_grouping(const View *view)
{
    const Gathering *gathering = view->facts;
    const char *filter = gathering->choices->filter;
    return arena_printf(view->arena, "by %s%s%s%s%s", GROUPINGS[gathering->by].name,
                        gathering->label ? " " : "", text_or(gathering->label, ""), filter ? " · only /" : "",
                        text_or(filter, ""));
}

const char *groups_caption(const View *view, const GPtrArray *rows)
{
    return !view->facts ? "grouping…"
           : view->error
               ? view->error
               : arena_printf(view->arena, "%s · %s in %s", describe_grouping(view),
                              text_count(view->arena, ((const Gathering *)view->facts)->apps, "app"),
                              text_count(view->arena, (int)rows->len, "group"));
}
