// The Apps pane with a row for each group, and the page of one group.
#include "view/pages/groups.h"

#include "view/pages/pages.h"

static const char *describe_deployed(const View *view, const GroupRow *group)
{
    return arena_printf(view->arena, "%d of %d on %s", group->deployed, group->apps,
                        text_or(short_revisions(view->arena, group->revision), "their target"));
}

static const char *describe_behind(const View *view, const GroupRow *group)
{
    return group->behind ? arena_printf(view->arena, " · %d not refreshed", group->behind) : "";
}

Cell group_summary(const View *view, const GroupRow *group)
{
    GString *text = g_string_assign(arena_string(view->arena), describe_deployed(view, group));
    // The gravest first, as a narrow screen cuts the end.
    Role role = group->deployed == group->apps && !group->behind ? ROLE_GOOD : ROLE_PLAIN;
    bool first = true;
    for (AppState state = 0; state < APP_STATE_COUNT; state++) {
        if (state == APP_OK || !group->states[state])
            continue;
        g_string_append_printf(text, " · %d %s", group->states[state], app_state_name(state));
        role = first ? app_state_role(view->fleet, state) : role;
        first = false;
    }
    return text_cell(g_string_append(text, describe_behind(view, group))->str, role);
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
    {.key = "notRefreshed", .format = AS_NUMBER, FIELD(GroupRow, behind)},
    {.key = "revision", FIELD(GroupRow, revision)},
    {.key = "states", .title = "states", .format = AS_SHARES, .get = get_states, .least = 10},
    {.title = "progress", .get = get_summary, .least = 44, .searched = true},
    {},
};

static int rank_group(const View *, const void *row)
{
    return ((const GroupRow *)row)->urgency;
}

static const char *group_id(const View *, const void *row)
{
    return text_or(((const GroupRow *)row)->name, "");
}

static Place open_group(const View *view, const void *row)
{
    return (Place){.page = &GROUP_PAGE, .subject = group_id(view, row), .choices = view->place.choices};
}

static void add_group_apps(const View *, const void *row, GPtrArray *apps)
{
    rows_add(apps, ((const GroupRow *)row)->members);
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
    doc_line(doc, ROLE_PLAIN, "%s%s", describe_deployed(view, group), describe_behind(view, group));
    write_states(view, doc, group->states);
}

static void list_members(const View *view, GPtrArray *rows)
{
    const GroupRow *group = group_named(view, view->place.subject);
    rows_add(rows, group ? group->members : NULL);
}

static const char *members_caption(const View *view, const GPtrArray *)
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
