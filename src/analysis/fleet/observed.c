// Ownership as the pods' own metrics show it.
#include "analysis/fleet/steps.h"
#include "model/claims.h"
#include "util/text.h"

// How long a controller may take to hear of a new app.
constexpr int INFORMER_LAG = 2;

// Nearly all have one owner, and share that list.
static void add_owner(Arena *arena, const Owner **owners, const Owner *alone)
{
    if (!*owners) {
        *owners = alone;
    } else if ((*owners)->controller != alone->controller) {
        Owner *owner = ARENA_NEW(arena, Owner, 1);
        *owner = (Owner){.controller = alone->controller, .next = *owners};
        *owners = owner;
    }
}

static bool is_newer_than(const App *app, double scraped_at)
{
    return MAX(app->placed_at, app->created_at) > scraped_at - INFORMER_LAG;
}

static bool is_witness(const Controller *controller)
{
    return controller->observed && !controller->pod->terminating;
}

// `except` may be NULL.
static double oldest_scrape(const Fleet *fleet, const Controller *except)
{
    double asked_at = INFINITY;
    EACH (const Controller, controller, fleet->controllers)
        if (controller != except && is_witness(controller))
            asked_at = fmin(asked_at, controller->scrape->asked_at);
    return asked_at;
}

// An older scrape of another pod may miss the other half of the move.
static void mark_moves(const Fleet *fleet, const Controller *controller, const GPtrArray *claims)
{
    const double others_asked_at = oldest_scrape(fleet, controller);
    EACH (const Claim, claim, claims) {
        FleetApp *row = claim->since > others_asked_at ? (FleetApp *)fleet_app(fleet, claim->app) : NULL;
        if (row)
            row->just_moved = true;
    }
}

static void take_claims(Arena *arena, Fleet *fleet, Controller *controller)
{
    const Scrape *scrape = controller->scrape;
    Owner *alone = ARENA_NEW(arena, Owner, 1);
    alone->controller = controller;
    // The claims, the apps and the fleet's rows are in one order.
    const GPtrArray *apps = snapshot_list(fleet->snapshot, KIND_APP);
    guint place = 0;
    EACH (const Claim, claim, scrape->claims) {
        place = records_place(apps, place, claim->app);
        FleetApp *row = place < apps->len ? fleet->apps->pdata[place] : NULL;
        if (!row || !text_is(row->app->record.key, claim->app))
            continue;
        const App *app = row->app;
        if (app->outline && claim->cluster && snapshot_has(fleet->snapshot, KIND_CLUSTER))
            row->cluster = (Cluster *)fleet_cluster(fleet, claim->cluster->server);
        else if (!app->outline && !row->cluster && !row->bad_destination && claim->cluster)
            row->cluster = fleet_ensure_cluster(arena, fleet, claim->cluster->server, app->cluster_name);
        add_owner(arena, &row->owners, alone);
        // Every pod takes an app whose destination it cannot resolve.
        row->bad_destination |= !row->cluster && row->owners->next;
        if (!row->cluster || is_newer_than(app, scrape->asked_at))
            continue;
        controller->clusters += !owners_include(row->cluster->owners, controller);
        add_owner(arena, &row->cluster->owners, alone);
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

static Ownership judge_app(const Fleet *fleet, const FleetApp *row)
{
    const bool fresh = is_newer_than(row->app, fleet->observed_at);
    if (!row->owners && (row->app->skipped || (row->cluster && row->cluster->skipped)))
        return OWNERSHIP_SKIPPED;
    // It may be new, or have skip-reconcile.
    if (row->app->outline && !app_is_plainly_owned(row))
        return OWNERSHIP_UNKNOWN;
    if (row->owners && row->owners->next && !row->bad_destination)
        return fresh ? OWNERSHIP_UNKNOWN : OWNERSHIP_SHARED;
    if (row->owners)
        return OWNERSHIP_OK;
    return fleet->observed && !fresh ? OWNERSHIP_UNOWNED : OWNERSHIP_UNKNOWN;
}

// Nothing tells what a pod took up or let go before its first scrape, so any app may have moved until then.
static bool has_newcomer(const Fleet *fleet)
{
    EACH (const Controller, controller, fleet->controllers)
        if (is_witness(controller) && controller->scrape->first_asked_at - ROUND_SECONDS > fleet->observed_at)
            return true;
    return false;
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
    mark_moves(fleet, controller, controller->scrape->claims);
    mark_moves(fleet, controller, controller->scrape->releases);
    take_load(fleet, controller);
}

bool fleet_judge_apps(Fleet *fleet, Deadline deadline)
{
    fleet->observed_at = oldest_scrape(fleet, NULL);
    const bool newcomer = has_newcomer(fleet);
    while (fleet->judged < fleet->apps->len) {
        FleetApp *row = fleet->apps->pdata[fleet->judged++];
        const Ownership seeming = judge_app(fleet, row);
        const bool in_doubt =
            (seeming == OWNERSHIP_UNOWNED || seeming == OWNERSHIP_SHARED) && (row->just_moved || newcomer);
        row->state = in_doubt ? OWNERSHIP_UNKNOWN : seeming;
        fleet->apps_in_doubt += in_doubt;
        if (row->cluster) {
            g_ptr_array_add(row->cluster->rows, row);
            row->cluster->apps++;
            row->cluster->uncompared += text_is(row->app->sync, "Unknown");
            row->cluster->apps_in_doubt += in_doubt;
            row->cluster->judged_apps[row->state]++;
        }
        if (deadline_passed_at(fleet->judged, deadline))
            return false;
    }
    return true;
}

// At a pod's first scrape every Secret has just been read, changed or not.
static bool secret_is_newer(const Cluster *cluster, const Scrape *scrape)
{
    return cluster->secret && scrape->asked_at > scrape->first_asked_at &&
           cluster->secret->record.read_at > scrape->asked_at;
}

static Ownership judge_cluster(const Fleet *fleet, const Cluster *cluster)
{
    const Owner *owners = cluster->owners;
    if (cluster->apps_in_doubt && !cluster->judged_apps[OWNERSHIP_UNOWNED] &&
        !cluster->judged_apps[OWNERSHIP_SHARED])
        return OWNERSHIP_UNKNOWN;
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
    if (predicted == NONE || actual == NONE || actual == predicted)
        return OWNERSHIP_OK;
    return secret_is_newer(cluster, owners->controller->scrape) ? OWNERSHIP_UNKNOWN : OWNERSHIP_MISPLACED;
}

void fleet_judge_clusters(Fleet *fleet)
{
    EACH (Cluster, cluster, fleet->clusters) {
        cluster->state = judge_cluster(fleet, cluster);
        fleet->cluster_states[cluster->state]++;
    }
}
