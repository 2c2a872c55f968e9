// Apps in error, grouped by cause.
#include "analysis/delivery/likeness.h"
#include "view/pages/pages.h"

typedef struct {
    const char *pattern, *message;
    GPtrArray *apps;
    int count;
} Cause;

static const char *error_of(const FleetApp *app)
{
    return error_essence(app->app->error);
}

static int compare_largest_first(const void *a, const void *b)
{
    return (*(Cause *const *)b)->count - (*(Cause *const *)a)->count;
}

static void list_causes(const View *view, GPtrArray *rows)
{
    GHashTable *by_pattern = arena_map(view->arena);
    EACH (FleetApp, row, view->fleet->apps) {
        if (!row->app->error)
            continue;
        const char *pattern = arena_printf(view->arena, "%08x", likeness_of(error_of(row), row));
        Cause *cause = g_hash_table_lookup(by_pattern, pattern);
        if (!cause) {
            cause = ARENA_NEW(view->arena, Cause, 1);
            *cause = (Cause){.pattern = pattern, .apps = arena_list(view->arena)};
            g_hash_table_insert(by_pattern, (char *)pattern, cause);
            g_ptr_array_add(rows, cause);
        }
        g_ptr_array_add(cause->apps, row);
        cause->count++;
    }
    EACH (Cause, cause, rows)
        cause->message = likeness_message(view->arena, cause->apps, error_of);
    g_ptr_array_sort(rows, compare_largest_first);
}

static const char *cause_id(const View *, const void *row)
{
    return ((const Cause *)row)->pattern;
}

static void add_cause_apps(const View *, const void *row, GPtrArray *apps)
{
    rows_add(apps, row ? ((const Cause *)row)->apps : NULL);
}

static Cell cause_members(const View *view, const void *row)
{
    GPtrArray *names = arena_list(view->arena);
    EACH (const FleetApp, app, ((const Cause *)row)->apps)
        g_ptr_array_add(names, (char *)app_title(&app->app->record, view->snapshot->namespace));
    return list_cell(names, ROLE_PLAIN);
}

static const Column CAUSE_COLUMNS[] = {
    {.key = "count", .title = "apps", .format = AS_NUMBER, FIELD(Cause, count)},
    {.key = "error",
     .title = "error",

     FIELD(Cause, message),
     .least = 30,
     .searched = true},
    {.key = "apps", .format = AS_LIST, .get = cause_members},
    {},
};

static const Page CAUSE_PAGE;

static const Table CAUSES_TABLE = {
    .key = "errors",
    .title = "Errors by cause",
    .columns = CAUSE_COLUMNS,
    .list = list_causes,
    .id = cause_id,
    .opens = &CAUSE_PAGE,
    .apps = add_cause_apps,
    .sources = KINDS_APPS,
    .empty = "No app has an error.",
};

const Page ERRORS_PAGE = {.name = "errors",
                          .title = "Errors",
                          .panels = {{.table = &CAUSES_TABLE, .grows = true}},
                          .needs = KINDS_APPS,
                          .main = KIND(APP)};

static void write_cause(const View *view, Doc *doc)
{
    const Cause *cause = table_find(view, &CAUSES_TABLE, view->place.subject);
    doc_line(doc, cause ? ROLE_BAD : ROLE_GOOD, "%s",
             cause ? cause->message : "No app has this error any more.");
}

static void list_cause_apps(const View *view, GPtrArray *rows)
{
    add_cause_apps(view, table_find(view, &CAUSES_TABLE, view->place.subject), rows);
}

static const Table CAUSE_APPS_TABLE = {.title = "Apps", .list = list_cause_apps, APP_ROWS};

static const Page CAUSE_PAGE = {.name = "cause",
                                .title = "Cause",
                                .panels = {{.write = write_cause, .title = "Error"},
                                           {.table = &CAUSE_APPS_TABLE, .grows = true, .focused = true}}};
