// Clusters and their owners, and one cluster's page.
#include "view/pages/pages.h"

Role ownership_role(Ownership state)
{
    static const Role ROLES[OWNERSHIP_COUNT] = {
        [OWNERSHIP_UNOWNED] = ROLE_BAD,       [OWNERSHIP_SHARED] = ROLE_BAD,
        [OWNERSHIP_MISPLACED] = ROLE_WARNING, [OWNERSHIP_UNKNOWN] = ROLE_WARNING,
        [OWNERSHIP_OK] = ROLE_GOOD,           [OWNERSHIP_SKIPPED] = ROLE_DIM,
        [OWNERSHIP_IDLE] = ROLE_DIM,
    };
    return ROLES[state];
}

Cell owners_cell(const View *view, const Owner *owners, bool known)
{
    Cell cell = list_cell(owners || known ? owner_names(view->arena, owners) : NULL, ROLE_PLAIN);
    for (const Owner *owner = owners; owner; owner = owner->next) {
        const char *name = short_pod_name(owner->controller->pod->record.name);
        cell.brief = cell.brief ? arena_printf(view->arena, "%s, %s", cell.brief,
                                               strrchr(name, '-') ? strrchr(name, '-') + 1 : name)
                                : name;
    }
    return cell;
}

static Cell cluster_owners(const View *view, const void *row)
{
    return owners_cell(view, ((const Cluster *)row)->owners,
                       view->fleet->observed && view->fleet->has_all_apps);
}

// A fault of ownership comes first.
static bool reads_failing(const Cluster *cluster)
{
    return cluster->state > OWNERSHIP_SHARED && cluster->state < OWNERSHIP_SKIPPED &&
           cluster_is_failing(cluster);
}

static Cell cluster_state(const View *view, const void *row)
{
    if (view->width && cluster_is_moving(view->fleet, row))
        return text_cell("moving", ROLE_ACCENT);
    const Ownership state = ((const Cluster *)row)->state;
    if (reads_failing(row))
        return text_cell("failing", ROLE_BAD);
    return text_cell(ownership_name(state), ownership_role(state));
}

static Cell cluster_apps(const View *view, const void *row)
{
    const int apps = ((const Cluster *)row)->apps;
    return int_cell(apps || view->fleet->has_all_apps ? apps : NONE, ROLE_PLAIN);
}

static Cell cluster_predicted(const View *, const void *row)
{
    return int_cell(((const Cluster *)row)->placement.shard, ROLE_PREDICTED);
}

static Cell cluster_pin(const View *, const void *row)
{
    const Cluster *cluster = row;
    const char *written = cluster->secret ? text_or(cluster->secret->pin_text, NULL) : NULL;
    Cell cell =
        int_cell(cluster->input.pin,
                 written && cluster->input.pin != cluster->placement.shard ? ROLE_WARNING : ROLE_PLAIN);
    cell.shown = written;
    return cell;
}

const Column CLUSTER_COLUMNS[] = {
    {.key = "name",
     .title = "cluster",

     FIELD(Cluster, name),
     .least = 16,
     .searched = true},
    {.key = "state",
     .title = "state",

     .get = cluster_state,
     .searched = true,
     .marked = true},
    {.key = "apps", .title = "apps", .format = AS_NUMBER, .get = cluster_apps},
    {.key = "predictedShard", .title = "predicted", .format = AS_NUMBER, .get = cluster_predicted},
    {.key = "owners", .title = "owners", .format = AS_LIST, .get = cluster_owners, .least = 14},
    {.key = "pin", .title = "pin", .format = AS_NUMBER, .get = cluster_pin, .spare = 1},
    {.key = "resources", .title = "resources", .format = AS_NUMBER, FIELD(Cluster, resources), .spare = 2},
    {.key = "reconcilesPerSecond",
     .title = "reconciles/s",
     .format = AS_NUMBER,
     FIELD(Cluster, reconcile_rate),
     .spare = 4},
    {.key = "server",
     .title = "server",

     FIELD(Cluster, server),
     .least = 24,
     .spare = 3,
     .searched = true},
    {},
};

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(Cluster *const *)a)->name, (*(Cluster *const *)b)->name);
}

static int rank_by_state(const View *, const void *row)
{
    return (int)((const Cluster *)row)->state;
}

static void list_clusters(const View *view, GPtrArray *rows)
{
    // Before anything is read, the implicit cluster would be a guess.
    if (snapshot_has(view->snapshot, KIND_CLUSTER) || view->fleet->apps->len)
        rows_add(rows, view->fleet->clusters);
    g_ptr_array_sort(rows, compare_names);
    rows_rank(view, rows, rank_by_state);
}

const char *cluster_id(const View *, const void *row)
{
    return ((const Cluster *)row)->server;
}

void cluster_row_apps(const View *, const void *row, GPtrArray *apps)
{
    add_cluster_apps(row, apps);
}

static const char *clusters_caption(const View *view, const GPtrArray *rows)
{
    int moving = 0, failing = 0, states[OWNERSHIP_COUNT] = {};
    EACH (const Cluster, cluster, rows)
        ++*(view->width && cluster_is_moving(view->fleet, cluster) ? &moving
            : reads_failing(cluster)                               ? &failing
                                                                   : &states[cluster->state]);
    GPtrArray *counts = arena_list(view->arena);
    if (moving)
        g_ptr_array_add(counts, arena_printf(view->arena, "%d moving", moving));
    if (failing)
        g_ptr_array_add(counts, arena_printf(view->arena, "%d failing", failing));
    for (Ownership state = 0; state < OWNERSHIP_COUNT; state++)
        if (states[state])
            g_ptr_array_add(counts, arena_printf(view->arena, "%d %s", states[state], ownership_name(state)));
    return text_join(view->arena, counts, counts->len);
}

const Table CLUSTERS_TABLE = {
    .key = "clusters", .title = "Clusters", .list = list_clusters, CLUSTER_ROWS, .caption = clusters_caption};

static void write_cluster(const View *view, Doc *doc)
{
    const Fleet *fleet = view->fleet;
    const Cluster *cluster = fleet_cluster(fleet, view->place.subject);
    if (!cluster) {
        doc_line(doc, ROLE_DIM, "It is gone.");
        return;
    }
    doc_field(doc, "cluster", ROLE_PLAIN,
              arena_printf(view->arena, "%s · %s", cluster->name, cluster->server));
    doc_field(doc, "Secret", ROLE_PLAIN,
              cluster->secret
                  ? arena_printf(view->arena, "%s · ID %s", cluster->secret->record.name, cluster->secret->id)
                  : NULL);
    const char *owners = cell_format(view, &(Column){.format = AS_LIST}, cluster_owners(view, cluster), 0);
    doc_field(doc, "observed", ownership_role(cluster->state),
              arena_printf(view->arena, "%s; owners: %s", ownership_name(cluster->state), owners));
    doc_field(doc, "predicted", ROLE_PREDICTED,
              fleet->unpredictable
                  ? fleet->unpredictable
                  : arena_printf(view->arena, "shard %d: %s", cluster->placement.shard,
                                 sharding_explain(view->arena, fleet->algorithm, fleet->replicas,
                                                  &cluster->input, &cluster->placement)));
    const ClusterInfo *info = snapshot_get(view->snapshot, KIND_CLUSTER_INFO, cluster->server);
    doc_field(doc, "connection", ROLE_BAD, info ? info->message : NULL);
}

static void list_cluster_apps(const View *view, GPtrArray *rows)
{
    add_cluster_apps(fleet_cluster(view->fleet, view->place.subject), rows);
    rows_rank(view, rows, app_urgency);
}

static const Table CLUSTER_APPS_TABLE = {
    .title = "Apps", .list = list_cluster_apps, APP_ROWS, .empty = "It has no apps."};

const Page CLUSTER_PAGE = {.name = "cluster",
                           .title = "Cluster",
                           .panels = {{.write = write_cluster, .title = "Cluster"},
                                      {.table = &CLUSTER_APPS_TABLE, .grows = true, .focused = true}}};
