// Ownership as the pods' own metrics show it.
#include "analysis/fleet/steps.h"
#include "util/text.h"

// How long a controller may take to hear of a new app.
enum { INFORMER_LAG = 2 };

static void add_owner(Arena *arena, const Owner **owners, const Controller *controller)
{
    if (*owners && (*owners)->controller == controller)
        return;
    Owner *owner = ARENA_NEW(arena, Owner, 1);
    *owner = (Owner){.controller = controller, .next = *owners};
    *owners = owner;
}

static bool is_newer_than(const App *app, double scraped_at)
{
    return MAX(app->placed_at, app->created_at) > scraped_at - INFORMER_LAG;
}

static void take_claims(Arena *arena, Fleet *fleet, Controller *controller)
{
    const Scrape *scrape = controller->scrape;
    // The claims, the apps and the fleet's rows are in one order.
    const GPtrArray *apps = snapshot_list(fleet->snapshot, KIND_APP);
    guint place = 0;
    EACH (const Claim, claim, scrape->claims) {
        place = records_place(apps, place, claim->app);
        FleetApp *row = place < apps->len ? fleet->apps->pdata[place] : NULL;
        if (!row || !text_is(row->app->record.key, claim->app))
            continue;
        const App *app = row->app;
        if (!row->cluster && !row->bad_destination && claim->cluster)
            row->cluster = fleet_ensure_cluster(arena, fleet, claim->cluster->server, app->cluster_name);
        add_owner(arena, &row->owners, controller);
        // Every pod takes an app whose destination it cannot resolve.
        row->bad_destination |= !row->cluster && row->owners->next;
        if (!row->cluster || is_newer_than(app, scrape->asked_at))
            continue;
        controller->clusters += !owners_include(row->cluster->owners, controller);
        add_owner(arena, &row->cluster->owners, controller);
    }
}

// A pod keeps the series of clusters that it has lost, so only those that it owns count.
static void take_load(Fleet *fleet, Controller *controller)
{
    const Scrape *scrape = controller->scrape;
    double reconciles = 0;
    controller->reconcile_load = isnan(scrape_window(scrape)) ? NAN : 0;
    EACH (const ClusterMetrics, metrics, scrape->clusters) {
        Cluster *cluster = (Cluster *)fleet_cluster(fleet, metrics->server);
        const double rate = scrape_rate(scrape, &metrics->reconciles);
        const double load = scrape_rate(scrape, &metrics->reconcile_seconds);
        reconciles += rate;
        controller->reconcile_load += load;
        if (!cluster || !owners_include(cluster->owners, controller))
            continue;
        controller->resources = add_known(controller->resources, metrics->resources);
        cluster->metrics = metrics;
        cluster->resources = metrics->resources;
        cluster->reconcile_rate = add_known(cluster->reconcile_rate, rate);
        // Over the pod's whole life: a window shorter than the resync period would miss quiet clusters.
        cluster->reconcile_load =
            metrics->reconcile_seconds.total / fmax(1, scrape->asked_at - scrape->process_started_at);
    }
    controller->mean_reconcile = reconciles > 0 ? controller->reconcile_load / reconciles : NAN;
}

static Ownership judge_app(const Fleet *fleet, const FleetApp *row, double scraped_at)
{
    const bool fresh = is_newer_than(row->app, scraped_at);
    if (!row->owners && (row->app->skipped || (row->cluster && row->cluster->skipped)))
        return OWNERSHIP_SKIPPED;
    if (row->owners && row->owners->next && !row->bad_destination)
        return fresh ? OWNERSHIP_UNKNOWN : OWNERSHIP_SHARED;
    if (row->owners)
        return OWNERSHIP_OK;
    return fleet->observed && !fresh ? OWNERSHIP_UNOWNED : OWNERSHIP_UNKNOWN;
}

static bool is_witness(const Controller *controller)
{
    return controller->observed && !controller->pod->terminating;
}

void fleet_observe(Arena *arena, Fleet *fleet, Controller *controller)
{
    controller->apps = controller->clusters = NONE;
    controller->resources = controller->reconcile_load = controller->mean_reconcile = NAN;
    if (!is_witness(controller))
        return;
    controller->apps = (int)controller->scrape->claims->len;
    controller->clusters = 0;
    take_claims(arena, fleet, controller);
    take_load(fleet, controller);
}

void fleet_judge_apps(Fleet *fleet)
{
    double scraped_at = INFINITY;
    EACH (const Controller, controller, fleet->controllers)
        scraped_at = fmin(scraped_at, is_witness(controller) ? controller->scrape->asked_at : INFINITY);
    for (guint i = fleet->apps->len; i-- > 0;) {
        FleetApp *row = fleet->apps->pdata[i];
        row->state = judge_app(fleet, row, scraped_at);
        if (row->cluster) {
            row->next_in_cluster = row->cluster->first_app;
            row->cluster->first_app = row;
            row->cluster->apps++;
            row->cluster->judged_apps[row->state]++;
        }
    }
}

static Ownership judge_cluster(const Fleet *fleet, const Cluster *cluster)
{
    const Owner *owners = cluster->owners;
    if (owners && owners->next)
        return OWNERSHIP_SHARED;
    if (!owners &&
        (cluster->skipped || (cluster->apps && cluster->judged_apps[OWNERSHIP_SKIPPED] == cluster->apps)))
        return OWNERSHIP_SKIPPED;
    if (!cluster->apps)
        return fleet->has_all_apps ? OWNERSHIP_IDLE : OWNERSHIP_UNKNOWN;
    if (cluster->judged_apps[OWNERSHIP_UNOWNED])
        return OWNERSHIP_UNOWNED;
    if (!fleet->observed || !owners)
        return OWNERSHIP_UNKNOWN;
    const int predicted = cluster->placement.shard, actual = owners->controller->shard;
    return predicted != NONE && actual != NONE && actual != predicted ? OWNERSHIP_MISPLACED : OWNERSHIP_OK;
}

void fleet_judge_clusters(Fleet *fleet)
{
    EACH (Cluster, cluster, fleet->clusters) {
        cluster->state = judge_cluster(fleet, cluster);
        fleet->cluster_states[cluster->state]++;
    }
}
