// Autoscalers of every kind in one short table: all of them for the Overview, and an app's own for its page.
#include "analysis/scalers/vpa.h"
#include "view/core/managed.h"
#include "view/pages/pages.h"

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
    return node_group_status(view, digest->row);
}

static const Column DIGEST_COLUMNS[] = {
    {.key = "type", .title = "type", FIELD(Digest, type), .spare = 1, .searched = true},
    {.key = "name", .title = "name", .get = digest_name, .least = 11, .searched = true},
    {.key = "size", .title = "size", .get = digest_size},
    {.key = "metrics", .title = "metrics", .format = AS_LIST, .get = digest_metrics, .least = 12, .spare = 2},
    {.key = "status", .title = "status", .get = digest_status, .least = 10, .searched = true},
    {},
};

static int rank_active_first(const View *view, const void *row)
{
    const Role role = digest_status(view, row).role;
    return role == ROLE_BAD ? 0 : role == ROLE_WARNING ? 1 : role == ROLE_ACCENT ? 2 : 3;
}

static void add_digest(const View *view, GPtrArray *rows, Digest digest)
{
    Digest *added = ARENA_NEW(view->arena, Digest, 1);
    *added = digest;
    g_ptr_array_add(rows, added);
}

static void list_digests(const View *view, GPtrArray *rows)
{
    static const Digest TYPES[] = {{.type = "HPA", .table = &HPAS_TABLE},
                                   {.type = "nodes", .table = &NODE_GROUPS_TABLE},
                                   {.type = "VPA", .table = &VPAS_TABLE}};
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
        GPtrArray *originals = arena_list(view->arena);
        TYPES[i].table->list(view, originals);
        EACH (const void, original, originals)
            add_digest(view, rows, (Digest){.type = TYPES[i].type, .table = TYPES[i].table, .row = original});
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

static bool is_autoscaler(const AppResource *resource)
{
    const char *kind = resource->ref.kind;
    return text_is(kind, "HorizontalPodAutoscaler") || text_is(kind, "VerticalPodAutoscaler") ||
           text_is(kind, "ScaledObject");
}

// A managed cluster is not connected to for an app that has none.
const char *app_scalers_subject(const View *view)
{
    const FleetApp *row = fleet_app(view->fleet, view->place.subject);
    const AppDetail *app = view_app_detail(view);
    if (row && app)
        EACH (const AppResource, resource, app->resources)
            if (is_autoscaler(resource))
                return scalers_subject(view, app_server_address(row));
    return NULL;
}

static bool is_among(const AppDetail *app, const ResourceRef *target)
{
    EACH (const AppResource, resource, app->resources)
        if (same_resource(&resource->ref, target))
            return true;
    return false;
}

static void list_app_digests(const View *view, GPtrArray *rows)
{
    const FleetApp *row = fleet_app(view->fleet, view->place.subject);
    const AppDetail *app = view_app_detail(view);
    const char *subject = app_scalers_subject(view);
    const Detail *detail = subject ? view_detail(view, DETAIL_SCALERS, subject) : NULL;
    const Snapshot *snapshot = row && text_is(app_server_address(row), IN_CLUSTER_SERVER) ? view->snapshot
                               : detail && !detail->error                                 ? detail->scalers
                                                                                          : NULL;
    if (!app || !snapshot)
        return;
    EACH (const Hpa, hpa, snapshot_list(snapshot, KIND_HPA))
        if (is_among(app, &hpa->target))
            add_digest(view, rows, (Digest){.type = "HPA", .table = &HPAS_TABLE, .row = hpa});
    EACH (const Vpa, vpa, snapshot_list(snapshot, KIND_VPA))
        if (is_among(app, &vpa->target))
            add_digest(view, rows, (Digest){.type = "VPA", .table = &VPAS_TABLE, .row = vpa});
}

static Place open_app_digest(const View *view, const void *row)
{
    const FleetApp *app = fleet_app(view->fleet, view->place.subject);
    Place place = open_digest(view, row);
    place.cluster = scalers_place(app_server_address(app)).cluster;
    place.part = app->app->target_namespace;
    return place;
}

const Table APP_SCALERS_TABLE = {.key = "scalers",
                                 .title = "Autoscalers",
                                 .columns = DIGEST_COLUMNS,
                                 .list = list_app_digests,
                                 .id = digest_id,
                                 .open = open_app_digest};
