// Which controllers, clusters and apps there are, and which cluster each app goes to.
#include "analysis/fleet/steps.h"
#include "analysis/fleet/unloaded.h"
#include "util/json.h"
#include "util/text.h"

constexpr int STARTUP_SECONDS = 2 * MINUTE;
constexpr int STUCK_ROLLOUT_SECONDS = 10 * MINUTE;

struct Destinations {
    GHashTable *by_name;
    // Argo CD weighs a cluster by distinct app names. NULL with one namespace, where none can repeat.
    GHashTable *weighed;
};

static void read_slots(Arena *arena, Fleet *fleet)
{
    const char *text = key_value(snapshot_get_named(fleet->snapshot, KIND_CONFIGMAP, SHARD_CONFIGMAP),
                                 "shardControllerMapping");
    JSON_EACH (entry, text ? json_parse(arena, text, strlen(text)) : NULL, "") {
        Slot *slot = ARENA_NEW(arena, Slot, 1);
        slot->shard = json_int(entry, "ShardNumber", 0);
        slot->holder = text_or(json_keep(arena, entry, "ControllerName"), NULL);
        slot->heartbeat_at = json_time(entry, "HeartbeatTime");
        slot->holder_exists = snapshot_get_named(fleet->snapshot, KIND_POD, slot->holder);
        g_ptr_array_add(fleet->slots, slot);
    }
}

static void assign_shard(const Fleet *fleet, Controller *controller)
{
    const ControllerSettings *settings = &controller->settings;
    const char *name = controller->pod->record.name;
    controller->algorithm = settings->algorithm;
    if (!settings->dynamic) {
        // A count that we cannot read is taken to be the pod count, until what the pod owns says otherwise.
        const int replicas =
            settings->replicas_hidden && fleet->workload ? fleet->workload->replicas : settings->replicas;
        controller->replicas = MAX(1, replicas);
        controller->shard =
            sharding_pod_shard(replicas, settings->shard != NONE ? settings->shard : sharding_ordinal(name));
        return;
    }
    controller->replicas = fleet->workload ? MAX(1, fleet->workload->replicas) : NONE;
    controller->shard = controller->replicas == 1 ? 0 : NONE;
    EACH (const Slot, slot, fleet->slots) {
        if (text_is(slot->holder, name)) {
            controller->shard = slot->shard;
            controller->heartbeat_at = slot->heartbeat_at;
        }
    }
}

static Controller *new_controller(Arena *arena, const Fleet *fleet, const Pod *pod)
{
    const Scrape *scrape = snapshot_get(fleet->snapshot, KIND_METRICS, pod->record.key);
    Controller *controller = ARENA_NEW(arena, Controller, 1);
    controller->pod = pod;
    controller->scrape = scrape && text_is(scrape->pod_uid, pod->uid) ? scrape : NULL;
    controller->settings = controller_settings(
        &(Lookup){.arena = arena, .snapshot = fleet->snapshot, .container = &pod->container});
    controller->heartbeat_at = NAN;
    // A controller serves metrics before it has listed the apps, and would seem to own none.
    controller->observed = controller->scrape && !scrape_is_failing(fleet->snapshot, scrape) &&
                           !(pod->started_at > scrape->asked_at + 2) && (scrape->claims->len || pod->ready);
    assign_shard(fleet, controller);
    return controller;
}

// Under dynamic distribution a new pod is ready at once, and then waits for an old heartbeat to expire.
static bool awaits_its_shard(const Fleet *fleet, const Controller *controller)
{
    return controller->settings.dynamic && ((controller->shard == NONE && fleet->slots->len) ||
                                            (controller->apps <= 0 && controller->predicted_apps != 0));
}

bool fleet_is_rolling(const Fleet *fleet)
{
    // A pod that crashes, or is bound to, will not be ready in a moment.
    const KeyValues *config = snapshot_get_named(fleet->snapshot, KIND_CONFIGMAP, "argocd-cm");
    if (config && (config->flaw || !config->part_of_argocd))
        return false;
    EACH (const Controller, controller, fleet->controllers)
        if (pod_is_crashing(controller->pod))
            return false;
    double progress_at = fleet->workload ? fleet->workload->rolling_since : NAN;
    EACH (const Controller, controller, fleet->controllers) {
        const Pod *pod = controller->pod;
        const bool young = !pod->restarts && fleet->now - pod->created_at < STARTUP_SECONDS;
        // On a lost node a pod stays terminating for ever.
        const bool leaving = fleet->now - pod->deleted_at < STARTUP_SECONDS;
        if (leaving || (young && (!pod->ready || awaits_its_shard(fleet, controller))))
            return true;
        progress_at = fmax(progress_at, pod->created_at);
    }
    return fleet->workload && fleet->workload->rolling && fleet->now - progress_at < STUCK_ROLLOUT_SECONDS;
}

// What the pods went by before is lost, and the default is the best guess.
static void ignore_unloaded_period(Arena *arena, Fleet *fleet)
{
    const Unloaded unloaded = find_unloaded(arena, fleet->snapshot, fleet->newest->pod);
    fleet->period_unloaded =
        unloaded.certain && g_ptr_array_find_with_equal_func((GPtrArray *)unloaded.keys,
                                                             "timeout.reconciliation", g_str_equal, NULL);
    if (fleet->period_unloaded)
        fleet->settings.resync = DEFAULT_RESYNC;
}

void fleet_find_controllers(Arena *arena, Fleet *fleet)
{
    const Container *spec = find_controller_spec(fleet->snapshot);
    fleet->workload = find_workload(fleet->snapshot, COMPONENT_CONTROLLER);
    fleet->version = spec ? spec->version : NULL;
    fleet->settings =
        controller_settings(&(Lookup){.arena = arena, .snapshot = fleet->snapshot, .container = spec});
    if (fleet->settings.dynamic)
        read_slots(arena, fleet);
    fleet->observed = snapshot_has(fleet->snapshot, KIND_POD);
    EACH (const Pod, pod, snapshot_list(fleet->snapshot, KIND_POD)) {
        if (pod->component != COMPONENT_CONTROLLER)
            continue;
        Controller *controller = new_controller(arena, fleet, pod);
        fleet->observed &= controller->observed || pod->terminating;
        fleet->newest = &pod->container == spec ? controller : fleet->newest;
        g_ptr_array_add(fleet->controllers, controller);
    }
    if (fleet->newest)
        ignore_unloaded_period(arena, fleet);
    // With no pod and no workload, the controllers may simply run somewhere else.
    fleet->observed &= spec != NULL;
}

Cluster *fleet_ensure_cluster(Arena *arena, Fleet *fleet, const char *server, const char *name)
{
    Cluster *cluster = g_hash_table_lookup(fleet->cluster_by_server, server);
    if (!cluster) {
        cluster = ARENA_NEW(arena, Cluster, 1);
        *cluster = (Cluster){.server = server,
                             .rows = arena_list(arena),
                             .input = {.id = "", .pin = NONE},
                             .placement.shard = NONE,
                             .resources = NAN,
                             .reconcile_rate = NAN,
                             .reconcile_load = NAN};
        g_hash_table_insert(fleet->cluster_by_server, (char *)server, cluster);
        g_ptr_array_add(fleet->clusters, cluster);
    }
    cluster->name = text_or(name, text_or(cluster->name, server));
    return cluster;
}

static int compare_ids(const void *left, const void *right)
{
    const Cluster *a = *(Cluster *const *)left, *b = *(Cluster *const *)right;
    return strcmp(a->input.id, b->input.id);
}

static void add_described_clusters(Arena *arena, Fleet *fleet)
{
    const char *enabled = key_value(snapshot_get_named(fleet->snapshot, KIND_CONFIGMAP, "argocd-cm"),
                                    "cluster.inClusterEnabled");
    const bool in_cluster = !text_is(enabled, "false");
    if (in_cluster)
        fleet_ensure_cluster(arena, fleet, IN_CLUSTER_SERVER, IN_CLUSTER_NAME);
    EACH (const ClusterSecret, secret, snapshot_list(fleet->snapshot, KIND_CLUSTER)) {
        if (secret->flaw || (!in_cluster && text_is(secret->server, IN_CLUSTER_SERVER)))
            continue;
        Cluster *cluster = fleet_ensure_cluster(arena, fleet, secret->server, secret->name);
        cluster->secret = secret;
        cluster->input = (ShardInput){.id = secret->id, .pin = secret->pin};
        cluster->skipped = secret->skipped && version_at_least(fleet->version, 3, 4);
    }
    g_ptr_array_sort(fleet->clusters, compare_ids);
}

// Without the Secrets, the pods' metrics still name the clusters that they work on.
static void add_observed_clusters(Arena *arena, Fleet *fleet)
{
    EACH (const Controller, controller, fleet->controllers)
        if (controller->scrape)
            EACH (const ClusterMetrics, metrics, controller->scrape->clusters)
                if (metrics->name && *metrics->server)
                    fleet_ensure_cluster(arena, fleet, metrics->server, metrics->name);
}

// A name that two clusters have maps to NULL.
static GHashTable *index_names(Arena *arena, const Fleet *fleet)
{
    GHashTable *by_name = arena_map(arena);
    EACH (Cluster, cluster, fleet->clusters)
        g_hash_table_insert(by_name, (char *)cluster->name,
                            g_hash_table_contains(by_name, cluster->name) ? NULL : cluster);
    return by_name;
}

static const char *trim_server(Arena *arena, const char *server)
{
    size_t size = strlen(server);
    while (size && server[size - 1] == '/')
        size--;
    return server[size] ? arena_strndup(arena, server, size) : server;
}

static void find_destination(Arena *arena, Fleet *fleet, FleetApp *row)
{
    const App *app = row->app;
    if (app->outline)
        return;
    const bool described = snapshot_has(fleet->snapshot, KIND_CLUSTER);
    const bool by_url = !text_is_empty(app->server), named = !text_is_empty(app->cluster_name);
    if (by_url && !named) {
        const char *server = trim_server(arena, app->server);
        row->cluster = described ? (Cluster *)fleet_cluster(fleet, server)
                                 : fleet_ensure_cluster(arena, fleet, server, NULL);
    } else if (named && !by_url) {
        row->cluster = g_hash_table_lookup(fleet->destinations->by_name, app->cluster_name);
    }
    row->bad_destination = !row->cluster && (described || by_url == named);
}

void fleet_find_clusters(Arena *arena, Fleet *fleet)
{
    add_described_clusters(arena, fleet);
    if (!snapshot_has(fleet->snapshot, KIND_CLUSTER))
        add_observed_clusters(arena, fleet);
    const GPtrArray *apps = snapshot_list(fleet->snapshot, KIND_APP);
    const bool one_namespace = !apps->len || text_is(((Record *)apps->pdata[0])->namespace,
                                                     ((Record *)apps->pdata[apps->len - 1])->namespace);
    fleet->destinations = ARENA_NEW(arena, Destinations, 1);
    *fleet->destinations = (Destinations){.by_name = index_names(arena, fleet),
                                          .weighed = one_namespace ? NULL : arena_map(arena)};
}

static void add_app(Arena *arena, Fleet *fleet, const App *app)
{
    GHashTable *weighed = fleet->destinations->weighed;
    FleetApp *row = ARENA_NEW(arena, FleetApp, 1);
    row->app = app;
    g_ptr_array_add(fleet->apps, row);
    find_destination(arena, fleet, row);
    Cluster *cluster = row->bad_destination ? (Cluster *)fleet_cluster(fleet, app->server) : row->cluster;
    if (cluster && text_is(app->server, cluster->server) &&
        (!weighed ||
         g_hash_table_add(weighed, arena_printf(arena, "%p%s", (void *)cluster, app->record.name))))
        cluster->input.weight++;
}

bool fleet_find_apps(Arena *arena, Fleet *fleet, Deadline deadline)
{
    const GPtrArray *apps = snapshot_list(fleet->snapshot, KIND_APP);
    while (fleet->apps->len < apps->len) {
        add_app(arena, fleet, apps->pdata[fleet->apps->len]);
        if (deadline_passed_at(fleet->apps->len, deadline))
            return false;
    }
    return true;
}
