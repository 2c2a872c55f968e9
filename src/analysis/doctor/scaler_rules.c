// Rules about HPAs, VPAs and node groups.
#include "analysis/doctor/exam.h"
#include "analysis/fleet/redis_address.h"
#include "analysis/scalers/hpa.h"
#include "analysis/scalers/vpa.h"

constexpr int BLOCKED_HPA_SECONDS = 10 * MINUTE;
constexpr int BLOCKED_POD_SECONDS = 5 * MINUTE;

static bool is_listed(const ResourceRef *list, const ResourceRef *resource)
{
    while (list && !same_resource(list, resource))
        list = list->next;
    return list;
}

static guint hash_resource(const void *data)
{
    const ResourceRef *resource = data;
    return 31 * g_str_hash(text_or(resource->namespace, "")) + g_str_hash(text_or(resource->name, ""));
}

static gboolean equal_resources(const void *a, const void *b)
{
    return same_resource(a, b);
}

static bool has_hpa(const Exam *exam, GHashTable *scaled, const App *app, const ResourceRef *workload)
{
    return (exam->managed || is_listed(app->workloads, workload)) && g_hash_table_contains(scaled, workload);
}

// A rule without a group matches only the core group, which is the usual mistake.
static bool any_rule_covers(const ResourceRef *rules, const ResourceRef *workload)
{
    for (const ResourceRef *rule = rules; rule; rule = rule->next)
        if (text_glob(rule->group, workload->group) && text_glob(rule->kind, workload->kind) &&
            (!*rule->name || text_is(rule->name, workload->name)) &&
            (!*rule->namespace || text_is(rule->namespace, workload->namespace)))
            return true;
    return false;
}

static bool ignores_replicas(const Exam *exam, const App *app, const ResourceRef *workload)
{
    const KeyValues *settings = snapshot_get_named(exam->snapshot, KIND_CONFIGMAP, "argocd-cm");
    return any_rule_covers(app->notes->replica_ignores, workload) ||
           (settings && any_rule_covers(settings->replica_ignores, workload));
}

static void check_audited_app(Exam *exam, const FleetApp *row, const ReplicaAudit *audit, GHashTable *scaled)
{
    const App *app = row->app;
    for (const ResourceRef *workload = audit->fixed; workload; workload = workload->next) {
        if (!is_listed(audit->scaled, workload) && !has_hpa(exam, scaled, app, workload))
            continue;
        const bool ignored = ignores_replicas(exam, app, workload);
        if (ignored && app->respects_ignores)
            continue;
        const bool fights = !ignored && app->self_heal;
        Finding *finding =
            exam_report(exam, fights ? SEVERITY_CRITICAL : SEVERITY_WARNING, exam_app_title(exam, row),
                        "%s sets the replicas of %s %s, which an HPA scales: %s", exam_app_title(exam, row),
                        workload->kind, workload->name,
                        fights ? "self-heal undoes the scaling" : "each sync resets the count");
        finding->apps = arena_list_of(exam->arena, row);
        finding->fix = arena_printf(exam->arena,
                                    "Add ignoreDifferences for /spec/replicas with group: %s, and the sync "
                                    "option RespectIgnoreDifferences=true. Or remove the field "
                                    "from Git, after dropping it from the last-applied annotation.",
                                    workload->group);
        return;
    }
}

void check_replicas_fight(Exam *exam)
{
    exam_lacks(exam, KIND_REPLICA_AUDIT);
    exam_lacks(exam, KIND_HPA);
    if (exam_lacks(exam, KIND_CONFIGMAP))
        return;
    g_autoptr(GHashTable) scaled = g_hash_table_new(hash_resource, equal_resources);
    EACH (Hpa, hpa, snapshot_list(exam->snapshot, KIND_HPA))
        g_hash_table_add(scaled, &hpa->target);
    EACH (const ReplicaAudit, audit, snapshot_list(exam->snapshot, KIND_REPLICA_AUDIT)) {
        const FleetApp *app = fleet_app(exam->fleet, audit->follow_up.record.key);
        if (!audit->cached)
            exam_doubt(exam, "the manifests of an autoscaled app are not in the cache");
        else if (app)
            check_audited_app(exam, app, audit, scaled);
    }
}

static bool targets(const ResourceRef *target, const Workload *workload)
{
    return workload && same_resource(target, &(ResourceRef){.kind = workload->kind,
                                                            .namespace = workload->record.namespace,
                                                            .name = workload->record.name});
}

void check_scaler_on_controller(Exam *exam)
{
    const Workload *controller = exam->fleet->workload;
    exam_lacks(exam, KIND_VPA);
    EACH (const Hpa, hpa, snapshot_list(exam->snapshot, KIND_HPA)) {
        if (hpa->min == hpa->max || !targets(&hpa->target, controller))
            continue;
        Finding *finding =
            exam_report(exam, SEVERITY_CRITICAL, hpa->record.key,
                        "the HPA %s scales the controller from %d to %d pods, and no pod follows a new count",
                        hpa->record.name, hpa->min, hpa->max);
        finding->fix = "Use a fixed count, or a scaler that also changes " REPLICAS_VARIABLE
                       " and restarts the pods. Dynamic distribution does not make an HPA safe.";
        finding->command = exam_kubectl(exam, "delete hpa", hpa->record.name);
    }
    EACH (const Vpa, vpa, snapshot_list(exam->snapshot, KIND_VPA))
        if (vpa_mode_evicts(vpa) && targets(&vpa->target, controller))
            exam_report(exam, SEVERITY_INFO, arena_printf(exam->arena, "vpa %s", vpa->record.key),
                        "the VPA %s may evict controller pods, in mode %s", vpa->record.name, vpa->mode)
                ->fix = "Set its updateMode to Off or Initial.";
}

static void check_pair(Exam *exam, const Hpa *hpa, const Vpa *vpa)
{
    const HpaMetric *worst = NULL;
    EACH (const HpaMetric, metric, hpa->metrics)
        for (Resource resource = 0; metric->is_resource && resource < RESOURCE_COUNT; resource++)
            if (text_is(metric->name, resource_name(resource)) &&
                vpa_controls(vpa, metric->container, resource) &&
                (!worst || metric->target_type == TARGET_UTILIZATION))
                worst = metric;
    if (!worst)
        return;
    const bool conflict = worst->target_type == TARGET_UTILIZATION;
    exam_report(exam, conflict ? SEVERITY_WARNING : SEVERITY_INFO, hpa->record.key,
                "the HPA %s and the VPA %s both act on %s%s", hpa->record.key, vpa->record.name, worst->name,
                conflict ? ": the VPA moves the request that the HPA's target is a percentage of" : "")
        ->fix = "Limit the VPA's controlledResources, set it to Off, or move the HPA to another metric.";
}

void check_hpa_vpa_conflict(Exam *exam)
{
    GHashTable *by_target = arena_map(exam->arena);
    EACH (Vpa, vpa, snapshot_list(exam->snapshot, KIND_VPA))
        if (!text_is(vpa->mode, "Off"))
            g_hash_table_insert(by_target, (char *)resource_title(exam->arena, &vpa->target), vpa);
    EACH (const Hpa, hpa, snapshot_list(exam->snapshot, KIND_HPA)) {
        const Vpa *vpa = g_hash_table_size(by_target)
                             ? g_hash_table_lookup(by_target, resource_title(exam->arena, &hpa->target))
                             : NULL;
        if (vpa)
            check_pair(exam, hpa, vpa);
    }
}

static Finding *report_group(Exam *exam, const NodeGroup *group, const char *trouble)
{
    Finding *finding = exam_report(exam, SEVERITY_WARNING, group->name, "the node group %s %s%s%s",
                                   group->name, trouble, group->note ? ": " : "", text_or(group->note, ""));
    finding->fix = "Raise the quota or the group's maximum, or repair its nodes.";
    return finding;
}

// `growing` says that nodes for the waiting pods are on their way.
static void check_group(Exam *exam, const NodeGroup *group, bool growing)
{
    const guint waiting = snapshot_list(exam->snapshot, KIND_PENDING_POD)->len;
    const bool full = (group->at_limit || group->cramped) && group->max != 0;
    if (text_is(group->scale_up, "Backoff")) {
        report_group(exam, group, "is backing off after a failed scale-up");
    } else if (text_is(group->health, "Unhealthy")) {
        report_group(exam, group, "is unhealthy");
    } else if (full && !exam_lacks(exam, KIND_PENDING_POD) && waiting && !growing) {
        const char *trouble = arena_printf(
            exam->arena, "%s, with %s unschedulable",
            group->at_limit ? "is at its maximum" : "has no room for another node of its average size",
            text_count(exam->arena, (int)waiting, "pod"));
        report_group(exam, group, trouble)->suspected = !group->at_limit;
    }
}

void check_node_groups(Exam *exam)
{
    const GPtrArray *scalers = snapshot_list(exam->snapshot, KIND_NODE_SCALER),
                    *pools = snapshot_list(exam->snapshot, KIND_NODE_POOL);
    const bool lacks_scalers = exam_lacks(exam, KIND_NODE_SCALER),
               lacks_pools = exam_lacks(exam, KIND_NODE_POOL);
    if (!scalers->len && !pools->len && snapshot_list(exam->snapshot, KIND_PENDING_POD)->len)
        exam_doubt(exam, "pods are unschedulable, and no node autoscaler publishes its status");
    EACH (const NodeScaler, scaler, scalers) {
        if (lacks_scalers)
            break;
        if (!scaler->readable)
            exam_doubt(exam, "the Cluster Autoscaler's status cannot be understood");
        else if (!(exam->now - scaler->written_at < NODE_STATUS_STALE_SECONDS))
            exam_doubt(exam, arena_printf(exam->arena, "the Cluster Autoscaler's status is %s old",
                                          exam_age(exam, scaler->written_at)));
        else
            EACH (const NodeGroup, group, scaler->groups)
                check_group(exam, group, text_is(scaler->cluster.scale_up, "InProgress"));
    }
    if (!lacks_pools)
        EACH (const NodePool, pool, pools)
            check_group(exam, &pool->group, false);
}

static void check_blocked_hpa(Exam *exam, const Hpa *hpa)
{
    const Condition *active = find_condition(hpa->conditions, "ScalingActive"),
                    *limited = find_condition(hpa->conditions, "ScalingLimited");
    const bool inactive = active && !active->holds;
    const Condition *blocking = inactive ? active
                                : limited && limited->holds && text_is(limited->reason, "TooManyReplicas")
                                    ? limited
                                    : NULL;
    if (!blocking || text_is(blocking->reason, "ScalingDisabled"))
        return;
    // Without metrics nothing says that more capacity is needed.
    Finding *finding = exam_report(exam, inactive ? SEVERITY_INFO : SEVERITY_WARNING, hpa->record.key,
                                   "the HPA %s %s for %s: %s", hpa->record.name,
                                   inactive ? "has had no metrics" : "has been at its maximum",
                                   exam_age(exam, blocking->since), text_or(blocking->message, "no message"));
    finding->suspected = !(exam->now - blocking->since >= BLOCKED_HPA_SECONDS);
    finding->fix = inactive ? "Repair the pods' requests or the metrics pipeline."
                            : "Raise maxReplicas, and keep spare repo-servers for bursts.";
}

void check_autoscaling_blocked(Exam *exam)
{
    exam_lacks(exam, KIND_HPA);
    const Workload *repo_server = find_workload(exam->snapshot, COMPONENT_REPO_SERVER),
                   *server = find_workload(exam->snapshot, COMPONENT_SERVER);
    EACH (const Hpa, hpa, snapshot_list(exam->snapshot, KIND_HPA))
        if (targets(&hpa->target, repo_server) || targets(&hpa->target, server))
            check_blocked_hpa(exam, hpa);
    EACH (const Pod, pod, snapshot_list(exam->snapshot, KIND_POD)) {
        const bool ours = pod->component == COMPONENT_REDIS ? is_argo_redis(exam->snapshot, pod)
                                                            : pod->component != COMPONENT_OTHER;
        if (!ours || !pod->unschedulable || !(exam->now - pod->unschedulable_since > BLOCKED_POD_SECONDS))
            continue;
        const char *why = pod->unschedulable;
        EACH (const PodEvent, event, snapshot_list(exam->snapshot, KIND_SCALE_UP_EVENT))
            why = text_is(event->pod, pod->record.name) ? text_or(event->message, why) : why;
        exam_report(exam, SEVERITY_WARNING, pod->record.name, "%s has been unschedulable for %s: %s",
                    pod->record.name, exam_age(exam, pod->unschedulable_since), why)
            ->fix = "Lower its requests, or raise a node group's maximum.";
    }
}
