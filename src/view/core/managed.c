// Puts a managed cluster's autoscalers into a view, so that the pages and the rules work on them unchanged.
#include "view/core/managed.h"

#include "model/scalers.h"

constexpr int MOST_AUDITS = 200;

const char *app_server_address(const FleetApp *app)
{
    if (app->cluster)
        return app->cluster->server;
    return text_or(app->app->server, text_is(app->app->cluster_name, IN_CLUSTER_NAME)
                                         ? IN_CLUSTER_SERVER
                                         : text_or(app->app->cluster_name, NULL));
}

const char *cluster_address(const Fleet *fleet, const char *name, GError **error)
{
    const char *server = NULL;
    int named = 0;
    EACH (const Cluster, cluster, fleet->clusters) {
        if (text_is(cluster->name, name) || text_is(cluster->server, name)) {
            named += !text_is(server, cluster->server);
            server = cluster->server;
        }
    }
    if (named > 1)
        fail(error, "%d clusters are called %s; give the server's URL instead", named, name);
    else if (!named)
        fail(error, "Argo CD has no cluster %s", name);
    return named == 1 ? server : NULL;
}

const char *describe_access(const View *view, const char *server, const Detail *detail)
{
    const Cluster *cluster = fleet_cluster(view->fleet, server);
    const char *name = cluster ? text_or(cluster->name, server) : server;
    return text_is(server, IN_CLUSTER_SERVER) ? NULL
           : detail && detail->context
               ? arena_printf(view->arena, "%s, through context %s", name, detail->context)
               : name;
}

// Clusters that run the same apps have the same names, and a line in the config file may mix them up.
const char *identity_doubt(const View *view, const TreeNode *node, const Detail *detail)
{
    if (!node || text_is_empty(node->uid) || !detail || !detail->context || !detail->uid ||
        text_is(node->uid, detail->uid))
        return NULL;
    return arena_printf(
        view->arena,
        "it is not the one that Argo CD knows by that name. Either it was replaced just now, or "
        "context %s leads to another cluster",
        detail->context);
}

// Who may read only some namespaces there is shown that of the app in view, or else that of the first app.
const char *scalers_subject(const View *view, const char *server)
{
    const Cluster *cluster = fleet_cluster(view->fleet, server);
    const FleetApp *app = view->place.page->about_app ? fleet_app(view->fleet, view->place.subject)
                          : cluster && cluster->apps  ? cluster->rows->pdata[0]
                                                      : NULL;
    const char *namespace =
        text_or(view->place.cluster ? view->place.part : NULL, app ? app->app->target_namespace : NULL);
    return !server || text_is(server, IN_CLUSTER_SERVER)
               ? NULL
               : arena_printf(view->arena, "%s\n%s", server, text_or(namespace, ""));
}

static const Detail *scalers_detail(const View *view)
{
    return view_detail(view, DETAIL_SCALERS, scalers_subject(view, view->place.cluster));
}

// The apps whose workloads an HPA there could scale, by key.
static const GPtrArray *apps_to_audit(const View *view)
{
    const Detail *detail = scalers_detail(view);
    const Cluster *cluster = fleet_cluster(view->fleet, view->place.cluster);
    GHashTable *namespaces = arena_map(view->arena);
    GPtrArray *keys = arena_list(view->arena);
    if (!detail || detail->error || !cluster)
        return keys;
    EACH (const Record, hpa, snapshot_list(detail->scalers, KIND_HPA))
        g_hash_table_add(namespaces, (char *)text_or(hpa->namespace, ""));
    EACH (const FleetApp, row, cluster->rows)
        if (row->app->has_autoscaler ||
            g_hash_table_contains(namespaces, text_or(row->app->target_namespace, "")))
            g_ptr_array_add(keys, (char *)row->app->record.key);
    return keys;
}

void want_cluster(const View *view, GPtrArray *keys)
{
    const GPtrArray *apps = apps_to_audit(view);
    want_detail(view, keys, DETAIL_SCALERS, scalers_subject(view, view->place.cluster));
    for (guint i = 0; i < MIN(apps->len, MOST_AUDITS); i++)
        want_detail(view, keys, DETAIL_AUDIT, apps->pdata[i]);
}

static void take_audits(const View *view, Snapshot *snapshot)
{
    const GPtrArray *apps = apps_to_audit(view);
    GPtrArray *audits = arena_list(view->arena);
    Source source = {.state = SOURCE_OK, .read_at = snapshot->taken_at};
    EACH (const char, key, apps) {
        const Detail *detail = view_detail(view, DETAIL_AUDIT, key);
        if (detail && !detail->error)
            g_ptr_array_add(audits, (ReplicaAudit *)detail->audit);
        else if (detail || key_index >= MOST_AUDITS)
            source = (Source){.state = SOURCE_STALE,
                              .error = detail ? detail->error : "only those of 200 apps are read",
                              .read_at = source.read_at};
        else if (!source.error)
            source.state = SOURCE_LOADING;
    }
    snapshot->records[KIND_REPLICA_AUDIT] = audits;
    snapshot->sources[KIND_REPLICA_AUDIT] = source;
}

const char *view_enter_cluster(View *view)
{
    const Detail *detail = scalers_detail(view);
    const Snapshot *remote = detail && !detail->error ? detail->scalers : NULL;
    const Source unread = {.state = detail ? SOURCE_FAILED : SOURCE_LOADING,
                           .error = detail ? detail->error : NULL,
                           .read_at = NAN};
    Snapshot *snapshot = ARENA_NEW(view->arena, Snapshot, 1);
    *snapshot = *view->snapshot;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (kinds_have(KINDS_SCALERS, kind)) {
            snapshot->records[kind] = remote ? remote->records[kind] : arena_list(view->arena);
            snapshot->sources[kind] = remote ? remote->sources[kind] : unread;
        }
    }
    take_audits(view, snapshot);
    Fleet *fleet = ARENA_NEW(view->arena, Fleet, 1);
    *fleet = *view->fleet;
    fleet->snapshot = snapshot;
    Diagnosis *diagnosis = diagnosis_begin(view->arena, fleet);
    diagnosis->ignores = view->diagnosis->ignores;
    diagnosis->managed = view->where = describe_access(view, view->place.cluster, detail);
    diagnosis_work(diagnosis, NULL, NO_DEADLINE);
    view->snapshot = snapshot;
    view->fleet = fleet;
    view->diagnosis = diagnosis;
    return snapshot_has_any(snapshot, KIND(HPA) | KIND(VPA) | KIND(NODE_POOL))
               ? NULL
               : snapshot->sources[KIND_HPA].error;
}
