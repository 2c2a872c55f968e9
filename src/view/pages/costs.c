// The Costs pane: who takes the controllers' time, and how sure that is.
#include "view/pages/costs.h"

#include "view/pages/pages.h"

constexpr int PODS_NAMED = 3;

void prepare_costs(View *view)
{
    const CostsChoices *choices = view->place.choices;
    view->facts = costs_of(view->arena, view->fleet, choices ? choices->period : PERIOD_RECENT);
}

static const Costs *costs_in(const View *view)
{
    return view->facts;
}

static Cell measure(const Cost *cost, double number)
{
    return (Cell){.number = number,
                  .role = cost->estimated ? ROLE_PREDICTED : ROLE_PLAIN,
                  .prefix = cost->estimated ? "~" : NULL};
}

// In a large fleet, even the costliest app has a small share.
static Cell cost_share(const View *view, const void *row)
{
    Cell cell = measure(row, ((const Cost *)row)->share);
    cell.shown = cell.number < 0.1 ? arena_printf(view->arena, "%.1f%%", 100 * cell.number) : NULL;
    return cell;
}

static Cell cost_bar(const View *view, const void *row)
{
    const Cost *cost = row, *costliest = costs_in(view)->by[COSTS_BY_APP]->pdata[0];
    return number_cell(fmax(cost->share / costliest->share, 0),
                       cost->estimated ? ROLE_PREDICTED : ROLE_ACCENT);
}

static Cell cost_seconds(const View *, const void *row)
{
    return measure(row, ((const Cost *)row)->work.seconds);
}

static Cell cost_reconciles(const View *, const void *row)
{
    return measure(row, round(((const Cost *)row)->work.reconciles));
}

static Cell cost_each(const View *, const void *row)
{
    const Work *work = &((const Cost *)row)->work;
    return number_cell(work->reconciles > 0 ? work->seconds / work->reconciles : NAN, ROLE_PLAIN);
}

// "git 82%"
static Cell with_share(const View *view, const char *name, double share)
{
    return (Cell){
        .text = name, .number = NAN, .shown = arena_printf(view->arena, "%s %.0f%%", name, 100 * share)};
}

static Cell cost_part(const View *view, const void *row)
{
    const Work *work = &((const Cost *)row)->work;
    const Part part = cost_main_part(row);
    return part == PART_COUNT ? text_cell(NULL, ROLE_PLAIN)
                              : with_share(view, part_name(part), work->parts[part] / work->seconds);
}

static Cell cost_wake(const View *view, const void *row)
{
    const Work *work = &((const Cost *)row)->work;
    const Wake main = cost_main_wake(row);
    if (main == WAKE_COUNT)
        return text_cell(NULL, ROLE_PLAIN);
    double wakes = 0;
    for (Wake wake = 0; wake < WAKE_COUNT; wake++)
        wakes += work->wakes[wake];
    return work->wakes[main] < wakes ? with_share(view, wake_name(main), work->wakes[main] / wakes)
                                     : text_cell(wake_name(main), ROLE_PLAIN);
}

static Cell cost_cluster(const View *, const void *row)
{
    const FleetApp *app = ((const Cost *)row)->app;
    return text_cell(app && app->cluster ? app->cluster->name : NULL, ROLE_PLAIN);
}

static Cell repo_name(const View *, const void *row)
{
    const char *url = ((const Cost *)row)->name, *scheme_end = strstr(url, "://");
    const char *path = scheme_end ? strchr(scheme_end + strlen("://"), '/') : NULL;
    return (Cell){.text = url, .number = NAN, .brief = path && path[1] ? path + 1 : url};
}

#define SHARE_COLUMNS                                                                                        \
    {.key = "share", .title = "share", .format = AS_PERCENT, .get = cost_share},                             \
        {.key = "seconds", .title = "time", .format = AS_SECONDS, .get = cost_seconds, .spare = 2},          \
        {.key = "reconciles", .title = "runs", .format = AS_NUMBER, .get = cost_reconciles},                 \
        {.key = "meanSeconds", .title = "each", .format = AS_SECONDS, .get = cost_each, .spare = 1},         \
    {                                                                                                        \
        .key = "estimated", .format = AS_BOOL, FIELD(Cost, estimated)                                        \
    }

#define PART_COLUMN(name, part)                                                                              \
    {.key = name "Seconds", .title = (name), .format = AS_SECONDS, FIELD(Cost, work.parts[part]), .spare = 6}

static const Column APP_COST_COLUMNS[] = {
    {.key = "name", .title = "app", FIELD(Cost, name), .least = 20, .searched = true},
    {.title = "load", .format = AS_BAR, .get = cost_bar, .least = 8, .spare = 3},
    SHARE_COLUMNS,
    {.key = "mostOfIt", .title = "most of it", .get = cost_part, .searched = true},
    {.key = "wokenBy", .title = "woken by", .get = cost_wake, .searched = true},
    PART_COLUMN("git", PART_GIT),
    PART_COLUMN("diff", PART_DIFF),
    PART_COLUMN("live", PART_LIVE),
    PART_COLUMN("patch", PART_PATCH),
    {.key = "cluster", .title = "cluster", .get = cost_cluster, .spare = 4, .searched = true},
    {.key = "object",
     .title = "last changed",
     FIELD(Cost, object),
     .least = 16,
     .spare = 5,
     .searched = true},
    {},
};

static const Column CLUSTER_COST_COLUMNS[] = {
    {.key = "name", .title = "cluster", FIELD(Cost, name), .least = 12, .searched = true},
    {.key = "server", FIELD(Cost, id), .searched = true},
    SHARE_COLUMNS,
    {.key = "apps", .title = "apps", .format = AS_NUMBER, FIELD(Cost, apps), .spare = 3},
    {.key = "wokenBy", .title = "woken by", .get = cost_wake, .spare = 4, .searched = true},
    {},
};

static const Column REPO_COST_COLUMNS[] = {
    {.key = "name", .title = "repository", .get = repo_name, .least = 16, .searched = true},
    SHARE_COLUMNS,
    {.key = "apps", .title = "apps", .format = AS_NUMBER, FIELD(Cost, apps), .spare = 4},
    {.key = "mostOfIt", .title = "most of it", .get = cost_part, .spare = 5, .searched = true},
    {.key = "remoteLoad", .title = "remote", .format = AS_PERCENT, FIELD(Cost, remote_load), .spare = 3},
    {},
};

static void list_apps(const View *view, GPtrArray *rows)
{
    rows_add(rows, costs_in(view)->by[COSTS_BY_APP]);
}

static void list_clusters(const View *view, GPtrArray *rows)
{
    rows_add(rows, costs_in(view)->by[COSTS_BY_CLUSTER]);
}

static void list_repos(const View *view, GPtrArray *rows)
{
    rows_add(rows, costs_in(view)->by[COSTS_BY_REPO]);
}

static bool is_in_group(const Cost *app, const char *group)
{
    return text_is(app->cluster_id, group) || text_is(app->repo_id, group);
}

static void list_members(const View *view, GPtrArray *rows)
{
    EACH (Cost, app, costs_in(view)->by[COSTS_BY_APP])
        if (is_in_group(app, view->place.subject))
            g_ptr_array_add(rows, app);
}

static const char *cost_id(const View *, const void *row)
{
    return ((const Cost *)row)->id;
}

static void add_cost_app(const View *, const void *row, GPtrArray *apps)
{
    const FleetApp *app = ((const Cost *)row)->app;
    if (app)
        g_ptr_array_add(apps, (FleetApp *)app);
}

static const char *period_caption(const View *view, const GPtrArray *)
{
    const Costs *costs = costs_in(view);
    if (isnan(costs->seconds))
        return NULL;
    return arena_printf(view->arena, "last %s%s", format_duration(view->arena, round(costs->seconds)),
                        costs->sampled                            ? " · a sample"
                        : costs->from_metrics                     ? " · from metrics"
                        : costs->unread->len || costs->muted->len ? " · of some controllers"
                                                                  : "");
}

static const char *apps_caption(const View *view, const GPtrArray *rows)
{
    return isnan(costs_in(view)->coverage) ? "unknown" : period_caption(view, rows);
}

static const char *members_caption(const View *view, const GPtrArray *rows)
{
    return arena_printf(view->arena, "%s · %s", view->place.subject, apps_caption(view, rows));
}

#define APP_COST_ROWS                                                                                        \
    .title = "Costliest apps", .columns = APP_COST_COLUMNS, .id = cost_id, .opens = &APP_PAGE,               \
    .apps = add_cost_app, .kind = ROW_APP, .sources = KIND(WORK_LOG),                                        \
    .empty = "No log tells of a reconcile."

const Table APP_COSTS_TABLE = {.key = "costs", .list = list_apps, .caption = apps_caption, APP_COST_ROWS};
static const Table MEMBERS_TABLE = {.list = list_members, .caption = members_caption, APP_COST_ROWS};

static void write_muted(const View *view, Doc *doc)
{
    const Costs *costs = costs_in(view);
    const char *pods = text_join(view->arena, costs->muted, PODS_NAMED), *mark = role_mark(ROLE_WARNING);
    if (costs->muting_level)
        doc_line(doc, ROLE_WARNING,
                 "%sThe log level %s hides the reconciles of %s. Set controller.log.level to info.", mark,
                 costs->muting_level, pods);
    else
        doc_line(
            doc, ROLE_WARNING,
            "%sMetrics count reconciles of %s that no log line tells of. Is the log level above info, or "
            "its time not RFC 3339?",
            mark, pods);
}

// What the figures leave out; nothing when they are whole.
static void write_caveats(const View *view, Doc *doc)
{
    const Costs *costs = costs_in(view);
    const SourceState logs = view->snapshot->sources[KIND_WORK_LOG].state;
    const char *mark = role_mark(ROLE_WARNING);
    if (logs == SOURCE_DENIED)
        doc_line(doc, ROLE_WARNING,
                 "%sAn app's cost is only in the controllers' logs. Grant get on pods/log.", mark);
    else if (costs->unread->len && logs != SOURCE_LOADING)
        doc_line(doc, ROLE_WARNING, "%sThe work of %s is left out: no log has been read.", mark,
                 text_join(view->arena, costs->unread, PODS_NAMED));
    if (costs->muted->len)
        write_muted(view, doc);
    if (costs->sampled)
        doc_line(doc, ROLE_PREDICTED,
                 "~ A sample: as little as %.0f%% of a log was read. Figures with ~ are scaled up from that.",
                 floor(100 * costs->coverage));
    if (costs->overflowed)
        doc_line(doc, ROLE_WARNING, "%sA log tells of more apps than are kept; the later ones are left out.",
                 mark);
}

static const Page GROUP_PAGE = {
    .name = "group-costs",
    .title = "Costs",
    .panels = {{.write = write_caveats, .optional = true},
               {.table = &MEMBERS_TABLE, .grows = true, .focused = true}},
    .needs = KINDS_COSTS,
    .prepare = prepare_costs,
};

static const Table CLUSTER_COSTS_TABLE = {.key = "costs",
                                          .title = "Clusters",
                                          .columns = CLUSTER_COST_COLUMNS,
                                          .list = list_clusters,
                                          .id = cost_id,
                                          .opens = &GROUP_PAGE,
                                          .caption = period_caption,
                                          .sources = KINDS_APPS};
static const Table REPO_COSTS_TABLE = {.key = "costs",
                                       .title = "Repositories",
                                       .columns = REPO_COST_COLUMNS,
                                       .list = list_repos,
                                       .id = cost_id,
                                       .opens = &GROUP_PAGE,
                                       .caption = apps_caption,
                                       .sources = KINDS_APPS};

const Page COSTS_PAGE = {
    .name = "costs",
    .title = "Costs",
    .panels =
        {
            {.write = write_caveats, .optional = true},
            {.table = &APP_COSTS_TABLE, .grows = true, .focused = true},
            {.table = &CLUSTER_COSTS_TABLE},
            {.table = &REPO_COSTS_TABLE, .beside = true},
            {.table = &POD_USAGE_TABLE},
        },
    .needs = KINDS_COSTS,
    .prepare = prepare_costs,
};

// An empty table would say that nothing costs anything.
static void prepare_from_logs(View *view)
{
    prepare_costs(view);
    if (isnan(costs_in(view)->coverage)) {
        Doc *doc = doc_new(view->arena);
        write_caveats(view, doc);
        view->error = g_strchomp(arena_strdup(view->arena, doc_text(view->arena, doc)));
    }
}

static const Column COSTS_FACTS[] = {
    {.key = "windowSeconds", .format = AS_NUMBER, FIELD(Costs, seconds)},
    {.key = "sampled", .format = AS_BOOL, FIELD(Costs, sampled)},
    {.key = "coverage", .format = AS_NUMBER, FIELD(Costs, coverage)},
    {},
};

#define COMMAND_PAGE(rows, sources, preparation)                                                             \
    {.name = "costs",                                                                                        \
     .title = "Costs",                                                                                       \
     .panels = {{.write = write_caveats, .key = "caveats"},                                                  \
                {.table = &(rows), .grows = true},                                                           \
                {.table = &POD_USAGE_TABLE}},                                                                \
     .needs = KINDS_COSTS,                                                                                   \
     .main = (sources),                                                                                      \
     .facts = COSTS_FACTS,                                                                                   \
     .prepare = (preparation),                                                                               \
     .needs_rates = true}

const Page COSTS_BY_PAGES[COSTS_BY_COUNT] = {
    [COSTS_BY_APP] = COMMAND_PAGE(APP_COSTS_TABLE, KIND(WORK_LOG), prepare_from_logs),
    [COSTS_BY_CLUSTER] = COMMAND_PAGE(CLUSTER_COSTS_TABLE, KIND(APP), prepare_costs),
    [COSTS_BY_REPO] = COMMAND_PAGE(REPO_COSTS_TABLE, KIND(APP), prepare_costs),
};
