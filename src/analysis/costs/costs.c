// Adds the controllers' logs together, scales up those that were sampled, and groups the apps.
#include "analysis/costs/costs.h"

#include "util/text.h"

// A log that is followed is this far behind at most, between two requests.
constexpr int USUAL_LAG = 2;

typedef struct {
    Arena *arena;
    const Fleet *fleet;
    Period period;
    Costs *costs;
    GHashTable *by_id[COSTS_BY_COUNT];
} Books;

CostsBy costs_by_named(const char *name)
{
    static const char *const NAMES[COSTS_BY_COUNT] = {
        [COSTS_BY_APP] = "app", [COSTS_BY_CLUSTER] = "cluster", [COSTS_BY_REPO] = "repo"};
    CostsBy by = 0;
    while (by < COSTS_BY_COUNT && !text_is(NAMES[by], name))
        by++;
    return by;
}

// `count` if none is above zero.
static int greatest(const double *values, int count)
{
    int found = count;
    for (int i = 0; i < count; i++)
        if (values[i] > (found < count ? values[found] : 0))
            found = i;
    return found;
}

Part cost_main_part(const Cost *cost)
{
    return (Part)greatest(cost->work.parts, PART_COUNT);
}

Wake cost_main_wake(const Cost *cost)
{
    return (Wake)greatest(cost->work.wakes, WAKE_COUNT);
}

static Cost *cost_for(const Books *books, CostsBy by, const char *id, const char *name)
{
    Cost *cost = g_hash_table_lookup(books->by_id[by], id);
    if (!cost) {
        cost = ARENA_NEW(books->arena, Cost, 1);
        *cost = (Cost){.id = id, .name = name, .remote_load = NAN};
        g_hash_table_insert(books->by_id[by], (char *)id, cost);
        g_ptr_array_add(books->costs->by[by], cost);
    }
    return cost;
}

// Argo CD takes URLs that differ only in their case or their ending for one repository.
static Cost *cost_for_repo(const Books *books, const char *url)
{
    char *id = arena_own(books->arena, g_ascii_strdown(url, -1), g_free);
    if (g_str_has_suffix(id, "/"))
        id[strlen(id) - 1] = '\0';
    if (g_str_has_suffix(id, ".git"))
        id[strlen(id) - strlen(".git")] = '\0';
    return cost_for(books, COSTS_BY_REPO, id, url);
}

static void add_log(const Books *books, const WorkLog *log)
{
    Costs *costs = books->costs;
    const double seconds = log->record.read_at - log->since[books->period], heard = log->heard[books->period];
    const bool sampled = seconds - heard > USUAL_LAG;
    const double coverage = sampled ? heard / seconds : 1;
    costs->seconds = fmax(costs->seconds, seconds);
    costs->coverage = fmin(costs->coverage, coverage);
    costs->sampled |= sampled;
    costs->overflowed |= log->overflowed;
    EACH (const AppWork, app, log->apps) {
        if (work_is_none(&app->work[books->period]))
            continue;
        const Record names = app_names(books->arena, app->app);
        Cost *cost =
            cost_for(books, COSTS_BY_APP, app->app, app_title(&names, books->fleet->snapshot->namespace));
        // What was heard took a second at least, which is the grain of the lines' times.
        work_add(&cost->work, &app->work[books->period], sampled ? seconds / fmax(heard, 1) : 1);
        cost->estimated |= sampled;
        cost->object = app->object ? app->object : cost->object;
    }
}

static bool tells_of_work(const WorkLog *log)
{
    EACH (const AppWork, app, log->apps)
        if (!work_is_none(&app->work[PERIOD_RECENT]))
            return true;
    return false;
}

// The level that the pod is told to log at, if that is above info.
static const char *muting_level(const Books *books, const Pod *pod)
{
    static const char *const LEVELS[] = {"warn", "warning", "error", "fatal", "panic"};
    const Lookup lookup = {
        .arena = books->arena, .snapshot = books->fleet->snapshot, .container = &pod->container};
    const char *level = setting_find(&lookup, "--loglevel", "ARGOCD_APPLICATION_CONTROLLER_LOGLEVEL").value;
    for (size_t i = 0; level && i < G_N_ELEMENTS(LEVELS); i++)
        if (g_ascii_strcasecmp(level, LEVELS[i]) == 0)
            return LEVELS[i];
    return NULL;
}

// Do its metrics count reconciles at a time for which its log was read?
static bool metrics_know_better(const Scrape *scrape, const WorkLog *log)
{
    if (!scrape || scrape->asked_at > log->heard_until || scrape->mark_times[0] < log->since[PERIOD_RECENT])
        return false;
    EACH (const ClusterMetrics, cluster, scrape->clusters)
        if (scrape_increase(scrape, &cluster->reconciles) > 0)
            return true;
    return false;
}

static void add_controller(const Books *books, const Controller *controller)
{
    Costs *costs = books->costs;
    const WorkLog *log = snapshot_get(books->fleet->snapshot, KIND_WORK_LOG, controller->pod->record.key);
    char *name = (char *)short_pod_name(controller->pod->record.name);
    if (!log) {
        if (controller->pod->ip)
            g_ptr_array_add(costs->unread, name);
        return;
    }
    const bool silent = !tells_of_work(log);
    const char *level = silent ? muting_level(books, controller->pod) : NULL;
    if (level || (silent && metrics_know_better(controller->scrape, log))) {
        g_ptr_array_add(costs->muted, name);
        costs->muting_level = level ? level : costs->muting_level;
    } else {
        add_log(books, log);
    }
}

// Returns the group's id.
static const char *join(Cost *group, const Cost *app)
{
    work_add(&group->work, &app->work, 1);
    group->estimated |= app->estimated;
    group->apps++;
    return group->id;
}

static void group_apps(const Books *books)
{
    EACH (Cost, cost, books->costs->by[COSTS_BY_APP]) {
        const FleetApp *app = cost->app = fleet_app(books->fleet, cost->id);
        if (app && app->cluster)
            cost->cluster_id =
                join(cost_for(books, COSTS_BY_CLUSTER, app->cluster->server, app->cluster->name), cost);
        if (app && app->app->repo)
            cost->repo_id = join(cost_for_repo(books, app->app->repo), cost);
    }
}

static void add_cluster_metrics(const Books *books, const Scrape *scrape)
{
    books->costs->from_metrics = true;
    books->costs->seconds = fmax(books->costs->seconds, scrape_window(scrape));
    EACH (const ClusterMetrics, metrics, scrape->clusters) {
        const Work work = {.reconciles = scrape_increase(scrape, &metrics->reconciles),
                           .seconds = scrape_increase(scrape, &metrics->reconcile_seconds)};
        const Cluster *cluster = fleet_cluster(books->fleet, metrics->server);
        if (!cluster || work_is_none(&work))
            continue;
        Cost *cost = cost_for(books, COSTS_BY_CLUSTER, cluster->server, cluster->name);
        work_add(&cost->work, &work, 1);
        cost->apps = NONE;
    }
}

static void add_remotes(const Books *books, const Scrape *scrape, bool has_logs)
{
    EACH (const RemoteMetrics, remote, scrape->remotes) {
        Cost *cost = cost_for_repo(books, remote->repo);
        cost->remote_load = add_known(cost->remote_load, scrape_rate(scrape, &remote->seconds));
        if (!has_logs) {
            cost->work.reconciles = cost->work.seconds = NAN;
            cost->apps = NONE;
        }
    }
}

static int compare_costliest_first(const void *left, const void *right)
{
    const Cost *a = *(Cost *const *)left, *b = *(Cost *const *)right;
    int order = compare_numbers(fmax(b->work.seconds, 0), fmax(a->work.seconds, 0));
    order = order ? order : compare_numbers(fmax(b->remote_load, 0), fmax(a->remote_load, 0));
    return order ? order : strcmp(a->id, b->id);
}

static void rank(const Costs *costs)
{
    double total = 0;
    EACH (const Cost, cost, costs->by[costs->from_metrics ? COSTS_BY_CLUSTER : COSTS_BY_APP])
        total += cost->work.seconds;
    for (CostsBy by = 0; by < COSTS_BY_COUNT; by++) {
        EACH (Cost, cost, costs->by[by])
            cost->share = total > 0 ? cost->work.seconds / total : NAN;
        g_ptr_array_sort(costs->by[by], compare_costliest_first);
    }
}

const Costs *costs_of(Arena *arena, const Fleet *fleet, Period period)
{
    Costs *costs = ARENA_NEW(arena, Costs, 1);
    *costs =
        (Costs){.seconds = NAN, .coverage = NAN, .unread = arena_list(arena), .muted = arena_list(arena)};
    Books books = {.arena = arena, .fleet = fleet, .period = period, .costs = costs};
    for (CostsBy by = 0; by < COSTS_BY_COUNT; by++) {
        costs->by[by] = arena_list(arena);
        books.by_id[by] = arena_map(arena);
    }
    EACH (const Controller, controller, fleet->controllers)
        add_controller(&books, controller);
    group_apps(&books);

    const bool has_logs = !isnan(costs->seconds),
               awaits_logs = !snapshot_settled(fleet->snapshot, KIND(WORK_LOG));
    EACH (const Controller, controller, fleet->controllers)
        if (!has_logs && !awaits_logs && controller->observed && !isnan(scrape_window(controller->scrape)))
            add_cluster_metrics(&books, controller->scrape);
    EACH (const Scrape, scrape, snapshot_list(fleet->snapshot, KIND_REPO_METRICS))
        if (!scrape_is_failing(fleet->snapshot, scrape))
            add_remotes(&books, scrape, has_logs && snapshot_has(fleet->snapshot, KIND_APP));
    rank(costs);
    return costs;
}
