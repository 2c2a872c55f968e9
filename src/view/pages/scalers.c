// The Scalers pane, for our own cluster or a managed one, and its node groups.
#include "model/scalers.h"
#include "view/pages/pages.h"

int rank_installation_first(const View *view, const void *row)
{
    return !text_is(((const Record *)row)->namespace, view->snapshot->namespace);
}

static bool status_is_stale(const View *view)
{
    const NodeScaler *scaler = snapshot_only(view->snapshot, KIND_NODE_SCALER);
    return scaler && !(view->now - scaler->written_at < NODE_STATUS_STALE_SECONDS);
}

// Only the Cluster Autoscaler's groups have a scale-up state, and only its status goes stale.
static bool group_is_stale(const View *view, const NodeGroup *group)
{
    return group->scale_up && status_is_stale(view);
}

static Cell group_health(const View *view, const void *row)
{
    const char *health = ((const NodeGroup *)row)->health;
    if (group_is_stale(view, row))
        return text_cell(health, ROLE_DIM);
    return text_cell(health, text_is(health, "Healthy") ? ROLE_GOOD : health ? ROLE_BAD : ROLE_DIM);
}

static Cell group_scale_up(const View *view, const void *row)
{
    const char *status = ((const NodeGroup *)row)->scale_up;
    if (group_is_stale(view, row))
        return text_cell(status, ROLE_DIM);
    return text_cell(status, text_is(status, "InProgress")                                ? ROLE_ACCENT
                             : text_is(status, "Backoff") || text_is(status, "Unhealthy") ? ROLE_BAD
                                                                                          : ROLE_DIM);
}

Cell node_group_status(const View *view, const void *row)
{
    if (!((const NodeGroup *)row)->scale_up)
        return group_health(view, row);
    return status_is_stale(view) ? text_cell("stale status", ROLE_DIM) : group_scale_up(view, row);
}

static Cell group_size(const View *, const void *row)
{
    const NodeGroup *group = row;
    return int_cell(group->target, group->at_limit || group->cramped ? ROLE_WARNING : ROLE_PLAIN);
}

static const Column NODE_GROUP_COLUMNS[] = {
    {.key = "name",
     .title = "group",

     FIELD(NodeGroup, name),
     .least = 16,
     .searched = true},
    {.key = "manager",
     .title = "by",

     FIELD(NodeGroup, manager),
     .spare = 5,
     .searched = true},
    {.key = "size", .title = "size", .format = AS_NUMBER, .get = group_size},
    {.key = "ready", .title = "ready", .format = AS_NUMBER, FIELD(NodeGroup, ready), .spare = 3},
    {.key = "minSize", .title = "min", .format = AS_NUMBER, FIELD(NodeGroup, min)},
    {.key = "maxSize", .title = "max", .format = AS_NUMBER, FIELD(NodeGroup, max)},
    {.key = "health",
     .title = "health",

     .get = group_health,
     .spare = 1,
     .searched = true},
    {.key = "scaleUp", .title = "scale-up", .get = group_scale_up, .searched = true},
    {.key = "scaleDown", .title = "scale-down", FIELD(NodeGroup, scale_down), .spare = 4},
    {.key = "note",
     .title = "note",

     FIELD(NodeGroup, note),
     .least = 14,
     .spare = 2,
     .searched = true},
    {},
};

static const char *group_id(const View *, const void *row)
{
    return ((const NodeGroup *)row)->name;
}

static void list_node_groups(const View *view, GPtrArray *rows)
{
    EACH (const NodeScaler, scaler, snapshot_list(view->snapshot, KIND_NODE_SCALER))
        rows_add(rows, scaler->groups);
    EACH (NodePool, pool, snapshot_list(view->snapshot, KIND_NODE_POOL))
        g_ptr_array_add(rows, &pool->group);
    rows_keep_concerned(view, rows, group_id);
}

static const char *groups_caption(const View *view, const GPtrArray *)
{
    const NodeScaler *scaler = snapshot_only(view->snapshot, KIND_NODE_SCALER);
    if (!scaler)
        return NULL;
    return arena_printf(view->arena, "%s · status %s%s",
                        scaler->readable ? scaler->status : "its status cannot be understood",
                        format_age(view, scaler->written_at), status_is_stale(view) ? ", so stale" : "");
}

const Table NODE_GROUPS_TABLE = {
    .key = "nodeGroups",
    .title = "Node groups",
    .columns = NODE_GROUP_COLUMNS,
    .list = list_node_groups,
    .id = group_id,
    .caption = groups_caption,
    .sources = KIND(NODE_SCALER) | KIND(NODE_POOL),
    .empty = "There are no node groups.",
};

static const Column PENDING_COLUMNS[] = {
    {.key = "pod", .title = "pod", FIELD(Pod, record.key), .least = 20, .searched = true},
    {.key = "since", .title = "since", .format = AS_AGE, FIELD(Pod, unschedulable_since)},
    {.key = "reason",
     .title = "reason",

     FIELD(Pod, unschedulable),
     .least = 20,
     .searched = true},
    {},
};

static void list_pending(const View *view, GPtrArray *rows)
{
    rows_add(rows, snapshot_list(view->snapshot, KIND_PENDING_POD));
    rows_rank(view, rows, rank_installation_first);
}

static const Table PENDING_TABLE = {.key = "unschedulablePods",
                                    .title = "Unschedulable pods",
                                    .columns = PENDING_COLUMNS,
                                    .list = list_pending,
                                    .id = record_id,
                                    .sources = KIND(PENDING_POD)};

const Page SCALERS_PAGE = {
    .name = "scalers",
    .title = "Scalers",
    .panels =
        {
            {.table = &HPAS_TABLE, .grows = true, .focused = true},
            {.charts = list_busiest_hpa_charts, .extra = true, .screen_only = true},
            {.table = &VPAS_TABLE},
            {.table = &NODE_GROUPS_TABLE},
            {.table = &PENDING_TABLE, .optional = true},
        },
    .needs = KINDS_SCALERS,
    .main = KIND(HPA) | KIND(VPA) | KIND(NODE_POOL),
};

const Page MANAGED_SCALERS_PAGE = {
    .name = "scalers",
    .title = "Scalers",
    .panels =
        {
            {.table = &HPAS_TABLE, .grows = true, .focused = true},
            {.table = &FINDINGS_TABLE, .optional = true},
            {.table = &VPAS_TABLE},
            {.table = &NODE_GROUPS_TABLE},
            {.table = &PENDING_TABLE, .optional = true},
        },
};

Place scalers_place(const char *server)
{
    return text_is(server, IN_CLUSTER_SERVER) ? (Place){.page = &SCALERS_PAGE}
                                              : (Place){.page = &MANAGED_SCALERS_PAGE, .cluster = server};
}

static void list_all_clusters(const View *view, GPtrArray *rows)
{
    rows_add(rows, view->fleet->clusters);
}

static Place open_scalers(const View *, const void *row)
{
    return scalers_place(((const Cluster *)row)->server);
}

static const Column CHOICE_COLUMNS[] = {
    {.title = "cluster", FIELD(Cluster, name), .least = 16, .searched = true},
    {.title = "apps", .format = AS_NUMBER, FIELD(Cluster, apps)},
    {.title = "server", FIELD(Cluster, server), .least = 20, .searched = true},
    {},
};

static const Table CHOICE_TABLE = {.title = "The autoscalers of which cluster?",
                                   .columns = CHOICE_COLUMNS,
                                   .list = list_all_clusters,
                                   .id = cluster_id,
                                   .open = open_scalers,
                                   .sources = KIND(CLUSTER)};

const Page CLUSTER_CHOICE_PAGE = {.name = "clusters",
                                  .title = "Clusters",
                                  .panels = {{.table = &CHOICE_TABLE, .grows = true}},
                                  .needs = KINDS_FLEET};
