// The Scalers pane, its node groups, and the Overview's digest of it.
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

static Cell group_size(const View *view UNUSED, const void *row)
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
    {0},
};

static const char *group_id(const View *view UNUSED, const void *row)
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

static const char *groups_caption(const View *view, const GPtrArray *rows UNUSED)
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
    {0},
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

#define KINDS_SCALERS (KIND(HPA) | KIND(VPA) | KIND(NODE_SCALER) | KIND(NODE_POOL) | KIND(PENDING_POD))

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
    .needs = KINDS_SCALERS | KIND(VPA_PODS),
    .main = KIND(HPA) | KIND(VPA) | KIND(NODE_POOL),
};

typedef struct {
    const char *type;
    const Table *table;
    const void *row;
} Digest;

static Cell digest_name(const View *view, const void *row)
{
    const Digest *digest = row;
    return text_cell(digest->table->id(view, digest->row), ROLE_PLAIN);
}

static Cell digest_size(const View *view, const void *row)
{
    const Digest *digest = row;
    const Hpa *hpa = digest->row;
    const NodeGroup *group = digest->row;
    if (digest->table == &HPAS_TABLE)
        return text_cell(hpa->desired == NONE || hpa->desired == hpa->current
                             ? format_number(view->arena, hpa->counted ? (double)hpa->current : NAN)
                             : arena_printf(view->arena, "%d → %d", hpa->current, hpa->desired),
                         ROLE_PLAIN);
    if (digest->table == &VPAS_TABLE || group->target == NONE)
        return text_cell("", ROLE_PLAIN);
    return text_cell(group->max == NONE ? format_number(view->arena, group->target)
                                        : arena_printf(view->arena, "%d/%d", group->target, group->max),
                     ROLE_PLAIN);
}

static Cell digest_metrics(const View *view, const void *row)
{
    const Digest *digest = row;
    return digest->table == &HPAS_TABLE ? hpa_metrics(view, digest->row) : (Cell){.number = NAN, .shown = ""};
}

static Cell digest_status(const View *view, const void *row)
{
    const Digest *digest = row;
    if (digest->table != &NODE_GROUPS_TABLE)
        return digest->table == &HPAS_TABLE ? hpa_status(view, digest->row)
                                            : text_cell(((const Vpa *)digest->row)->mode, ROLE_DIM);
    if (!((const NodeGroup *)digest->row)->scale_up)
        return group_health(view, digest->row);
    return status_is_stale(view) ? text_cell("stale status", ROLE_DIM) : group_scale_up(view, digest->row);
}

static const Column DIGEST_COLUMNS[] = {
    {.key = "type", .title = "type", FIELD(Digest, type), .spare = 1, .searched = true},
    {.key = "name", .title = "name", .get = digest_name, .least = 11, .searched = true},
    {.key = "size", .title = "size", .get = digest_size},
    {.key = "metrics", .title = "metrics", .format = AS_LIST, .get = digest_metrics, .least = 12, .spare = 2},
    {.key = "status", .title = "status", .get = digest_status, .least = 10, .searched = true},
    {0},
};

static int rank_active_first(const View *view, const void *row)
{
    const Role role = digest_status(view, row).role;
    return role == ROLE_BAD ? 0 : role == ROLE_WARNING ? 1 : role == ROLE_ACCENT ? 2 : 3;
}

static void list_digests(const View *view, GPtrArray *rows)
{
    static const Digest TYPES[] = {{.type = "HPA", .table = &HPAS_TABLE},
                                   {.type = "nodes", .table = &NODE_GROUPS_TABLE},
                                   {.type = "VPA", .table = &VPAS_TABLE}};
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
        GPtrArray *originals = arena_list(view->arena);
        TYPES[i].table->list(view, originals);
        EACH (const void, original, originals) {
            Digest *digest = ARENA_NEW(view->arena, Digest, 1);
            *digest = (Digest){.type = TYPES[i].type, .table = TYPES[i].table, .row = original};
            g_ptr_array_add(rows, digest);
        }
    }
    rows_rank(view, rows, rank_active_first);
}

static const char *digest_id(const View *view, const void *row)
{
    return arena_printf(view->arena, "%s %s", ((const Digest *)row)->type, digest_name(view, row).text);
}

static Place open_digest(const View *view, const void *row)
{
    return table_open(view, ((const Digest *)row)->table, ((const Digest *)row)->row);
}

const Table SCALER_SUMMARY_TABLE = {.key = "scalers",
                                    .title = "Autoscalers",
                                    .columns = DIGEST_COLUMNS,
                                    .list = list_digests,
                                    .id = digest_id,
                                    .open = open_digest,
                                    .sources = KIND(HPA),
                                    .empty = "There are none."};
