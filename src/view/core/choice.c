// Looks the names of --columns, --filter and --sort up, before anything is read.
#include "view/core/choice.h"

static const Column *need_column(Arena *arena, const Table *table, const char *name, const char *purpose,
                                 GError **error)
{
    const Column *column = table_column(table, name);
    if (column && (column->key || !column_is_graphic(column)))
        return column;
    fail(error, "there is no column \"%s\" to %s; there are %s", name, purpose,
         table_column_names(arena, table));
    return NULL;
}

// A column that only the table or only the JSON has goes by its one name in both.
static bool choose_columns(Arena *arena, Choice *choice, const char *names, GError **error)
{
    Table *table = ARENA_NEW(arena, Table, 1);
    Column *chosen = ARENA_NEW(arena, Column, MOST_COLUMNS + 1);
    for (char *rest = arena_strdup(arena, names); rest;) {
        const Column *column =
            need_column(arena, choice->table, g_strstrip(strsep(&rest, ",")), "show", error);
        if (!column)
            return false;
        if (g_ptr_array_find(choice->used, column, NULL))
            continue;
        chosen[choice->used->len] = *column;
        chosen[choice->used->len].key = text_or(column->key, column->title);
        chosen[choice->used->len].title = text_or(column->title, column->key);
        chosen[choice->used->len].wide = false;
        g_ptr_array_add(choice->used, (Column *)column);
    }
    *table = *choice->table;
    table->columns = chosen;
    choice->table = table;
    return true;
}

const Choice *choice_new(Arena *arena, const Page *page, const char *columns, const char *filter,
                         const char *sort, GError **error)
{
    Choice *choice = ARENA_NEW(arena, Choice, 1);
    *choice = (Choice){.used = arena_list(arena), .needs = page->needs};
    for (const Panel *panel = page->panels; panel_exists(panel) && !choice->panel; panel++)
        if (panel->table && (panel->grows || !panel_exists(&page->panels[1])))
            choice->panel = panel;
    if (!choice->panel)
        return columns && !fail(error, "--columns needs a table, and this prints none") ? NULL : choice;
    const Table *table = choice->table = choice->panel->table;
    if (columns && !choose_columns(arena, choice, columns, error))
        return NULL;
    for (const Column *column = table->columns; !columns && column->get; column++)
        g_ptr_array_add(choice->used, (Column *)column);

    choice->arrangement = (Arrangement){.filter = filter, .reversed = sort && *sort == '-'};
    if (sort &&
        !(choice->arrangement.sort = need_column(arena, table, sort + (*sort == '-'), "sort by", error)))
        return NULL;
    if (sort)
        g_ptr_array_add(choice->used, (Column *)choice->arrangement.sort);
    if (!(choice->filter = filter_parse(arena, table, text_or(filter, ""), error)))
        return NULL;
    filter_columns(choice->filter, choice->used);
    choice->needs = panel_exists(&page->panels[1]) ? page->needs : 0;
    EACH (const Column, column, choice->used)
        choice->needs |= column->needs ? column->needs : page->needs;
    return choice;
}

bool choice_gains_by_outline(const Choice *choice)
{
    bool all = true;
    EACH (const Column, column, choice->used)
        all &= column->outlined != NULL;
    return all || filter_can_prune(choice->filter);
}

bool choice_is_outlined(const Choice *choice, const void *row)
{
    EACH (const Column, column, choice->used)
        if (!column->outlined || !column->outlined(row))
            return false;
    return true;
}
