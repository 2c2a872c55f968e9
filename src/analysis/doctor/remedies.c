// One row for each kind of message that calls for a fix of its own. The first that fits wins.
#include "analysis/doctor/remedies.h"

#include "analysis/simulation/plan_commands.h"

static const char *hard_refresh(const Exam *exam, const GPtrArray *apps)
{
    return exam_command(exam, "refresh", apps, " --hard --yes");
}

static const char *refresh(const Exam *exam, const GPtrArray *apps)
{
    return exam_command(exam, "refresh", apps, " --yes");
}

static const char *sync_again(const Exam *exam, const GPtrArray *apps)
{
    return exam_command(exam, "sync", apps, " --yes");
}

static const char *terminate(const Exam *exam, const GPtrArray *apps)
{
    return exam_command(exam, "terminate", apps, " --yes");
}

static const char *restart_repo_server(const Exam *exam, const GPtrArray *)
{
    const Workload *workload = find_workload(exam->snapshot, COMPONENT_REPO_SERVER);
    return workload ? plan_restart(exam->arena, exam->snapshot, workload) : NULL;
}

static const char *show_app(const Exam *exam, const GPtrArray *apps)
{
    return exam_command(exam, "app", arena_list_of(exam->arena, apps->pdata[0]), "");
}

static const char *show_diff(const Exam *exam, const GPtrArray *apps)
{
    return exam_command(exam, "diff", arena_list_of(exam->arena, apps->pdata[0]), "");
}

static const char *show_tree(const Exam *exam, const GPtrArray *apps)
{
    return exam_command(exam, "tree", arena_list_of(exam->arena, apps->pdata[0]), "");
}

// Under auto-sync the same sync would only begin again, and wait again.
static const char *terminate_unless_automated(const Exam *exam, const GPtrArray *apps)
{
    EACH (const FleetApp, app, apps)
        if (app->app->automated)
            return show_app(exam, apps);
    return terminate(exam, apps);
}

static const char *edit_project(const Exam *exam, const GPtrArray *apps)
{
    return exam_kubectl(exam, "edit appproject",
                        text_or(((const FleetApp *)apps->pdata[0])->app->project, "default"));
}

static const char *edit_settings(const Exam *exam, const GPtrArray *)
{
    return exam_kubectl(exam, "edit configmap", "argocd-cm");
}

static const char *edit_cluster(const Exam *exam, const GPtrArray *apps)
{
    const Cluster *cluster = ((const FleetApp *)apps->pdata[0])->cluster;
    return cluster && cluster->secret ? exam_kubectl(exam, "edit secret", cluster->secret->record.name)
                                      : NULL;
}

static const char *show_log(const Exam *exam, const GPtrArray *apps)
{
    const Owner *owner = ((const FleetApp *)apps->pdata[0])->owners;
    const Controller *controller = owner ? owner->controller : exam->fleet->newest;
    return controller
               ? arena_printf(exam->arena, "%s logs --tail 200 %s", plan_kubectl(exam->arena, exam->snapshot),
                              text_shell_word(exam->arena, controller->pod->record.name))
               : NULL;
}

// The status stays Unknown after the settings are mended, until the next comparison.
static const char *refresh_or_show_log(const Exam *exam, const GPtrArray *apps)
{
    const char *first = refresh(exam, apps), *log = show_log(exam, apps);
    return log ? arena_printf(exam->arena, "%s || %s", first, log) : first;
}

static const char *approve(const Exam *exam, const GPtrArray *apps)
{
    return exam_command(exam, "approve", apps, " --yes");
}

#define REPLAYED "Manifest generation error (cached)"
// A verdict keeps these words only when no reason follows them.
#define NO_REASON "one or more synchronization tasks|one or more objects failed"
#define AWAITED_FIX                                                                                          \
    "Repair what it waits for. If that takes a commit, push it, refresh the app, and only then "             \
    "terminate the sync: auto-sync begins again at once, with the newest commit that it has seen."
#define IMMUTABLE "is immutable|updates to statefulset spec"
#define IMMUTABLE_FIX                                                                                        \
    "No sync can change that field. Delete the resource, which stops what it runs, and let a sync create "   \
    "it anew. Or revert the field in Git, refresh the app, and terminate a sync that still retries."
#define TOO_LONG "metadata.annotations: Too long"
#define TOO_LONG_FIX                                                                                         \
    "The resource is too large for a client-side apply. Give it or the app the sync option "                 \
    "ServerSideApply=true, terminate a sync that still retries, and sync again."
#define DEAD_WEBHOOK "failed calling webhook"
#define DEAD_WEBHOOK_FIX                                                                                     \
    "That admission webhook does not answer. Repair it, or delete its configuration if it is left over. "
#define CLUSTER_FAULTS "cluster-unowned shard-down cluster-unreachable"

#define TOO_LARGE "request is too large|larger than max|entity too large"
#define SHRINK_FIX                                                                                           \
    "The Application is near etcd's limit for one object, so its status cannot be written. Shrink it "       \
    "(inline values, revisionHistoryLimit) or split it."

static const Remedy REMEDIES[] = {
    {.trouble = TROUBLE_UNWRITTEN,
     .signs = "cannot patch resource",
     .rule = "status-unwritable",
     .fix = "Let the controller's service account patch Applications again, then refresh the apps."},
    {.trouble = TROUBLE_UNWRITTEN,
     .signs = "webhook|AdmissionPolicy",
     .rule = "status-unwritable",
     .fix = "Repair that webhook or policy, or exempt the controller's service account from it. Then refresh "
            "the apps."},
    {.trouble = TROUBLE_UNWRITTEN, .signs = TOO_LARGE, .rule = "status-unwritable", .fix = SHRINK_FIX},
    {.trouble = TROUBLE_UNWRITTEN,
     .rule = "status-unwritable",
     .fix = "Correct what the API server objects to. If it names a field, apply the CRDs of this Argo CD "
            "version.",
     .command = show_log},

    {.trouble = TROUBLE_COMPARISON,
     .signs = "with no condition|\"argocd-cm\" not found",
     .rule = "apps-broken",
     .causes = "config-invalid",
     .fix = "The controller could not load its settings. If they have been corrected since, a refresh is "
            "enough; "
            "if not, its log says which.",
     .command = refresh_or_show_log},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "WRONGPASS|NOAUTH",
     .rule = "apps-broken",
     .causes = "redis-password-stale",
     .fix = "Give Redis and its clients one password: restart Redis, then the clients."},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "failed to get cluster info|error synchronizing cache state|failed to get cluster version",
     .rule = "apps-broken",
     .causes = "config-invalid cluster-unreachable",
     .fix = "The controller cannot list that cluster. Repair what the message names, then refresh the apps."},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "is not permitted in project|allowed destinations|is not permitted to use project",
     .rule = "apps-broken",
     .fix = "Allow that in the project (sourceRepos, destinations or sourceNamespaces), or correct the apps. "
            "Only then does a refresh help.",
     .command = edit_project},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "\" is not managed|when in namespaced mode",
     .rule = "apps-broken",
     .fix = "The cluster's Secret confines Argo CD. Add the namespace to its key namespaces or, for a "
            "resource without a namespace, set its key clusterResources to true. Then refresh the apps.",
     .command = edit_cluster},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "referencing project",
     .rule = "apps-broken",
     .fix = "Create that AppProject, or correct spec.project."},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "clusters with the same name",
     .rule = "apps-broken",
     .fix = "Delete the cluster Secret that is left over, or give it another name; then refresh the apps."},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "unable to find destination|application destination|getting cluster|no clusters with this name",
     .rule = "apps-broken",
     .causes = "cluster-secret-invalid",
     .fix = "Give spec.destination the server or the name of exactly one registered cluster, or register the "
            "cluster."},
    {.trouble = TROUBLE_COMPARISON,
     .signs = REPLAYED,
     .rule = "manifest-error-cached",
     .fix = "Push a correction. If the cause is not in Git, correct it and then hard refresh: a normal "
            "refresh at the same revision gives the cached error again.",
     .command = hard_refresh},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "code = DeadlineExceeded",
     .rule = "apps-broken",
     .causes = "component-down component-oom repo-server-backlog",
     .fix = "The repo-server did not answer in time. See its queue and its log, and whether it reaches the "
            "repository."},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "authentication required|authorization failed|ssh: handshake failed|knownhosts|401 "
              "Unauthorized|403 Forbidden",
     .rule = "apps-broken",
     .fix = "The repository refuses Argo CD. See that a Secret with the label argocd.argoproj.io/secret-type "
            "has its URL and a valid credential, and that its host key is known. Then hard refresh.",
     .command = hard_refresh},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "unable to resolve '",
     .rule = "apps-broken",
     .fix = "The repository has no such branch or tag. Push it, or correct targetRevision."},
    {.trouble = TROUBLE_COMPARISON,
     .signs = ".lock': File exists",
     .rule = "apps-broken",
     .fix = "A Git process has left a lock in the repo-server's clone. Restart the repo-server, then hard "
            "refresh.",
     .command = restart_repo_server},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "could not find cmp-server plugin|couldn't find cmp-server plugin",
     .rule = "apps-broken",
     .fix = "See that the repo-server has that plugin's sidecar, and that the plugin's name and version are "
            "the ones in the app's source. Then hard refresh."},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "failed to list refs|`git |failed to initialize repository",
     .rule = "apps-broken",
     .fix = "The repo-server cannot read the repository. Check its URL, the way there and its certificate; "
            "an authority of your own goes into argocd-tls-certs-cm. Then hard refresh.",
     .command = hard_refresh},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "Error while dialing: dial tcp",
     .rule = "apps-broken",
     .causes = "component-down component-oom",
     .fix = "The controller does not reach the repo-server. Check its pods, its Service and the network "
            "policy, then refresh the apps."},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "code = Unavailable|:6379|redis",
     .rule = "apps-broken",
     .causes = "component-down component-oom redis-no-writable-master",
     .fix = "A component does not answer at the address in the message. Check its pods, its Service and the "
            "network policy, then refresh the apps."},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "must specify --enable-helm",
     .rule = "apps-broken",
     .fix = "Kustomize needs that option for helmCharts. Add it to kustomize.buildOptions in argocd-cm, then "
            "hard refresh.",
     .command = edit_settings},
    {.trouble = TROUBLE_COMPARISON,
     .signs = "failed to generate manifest",
     .rule = "apps-broken",
     .fix = "Correct what the message names, in Git or in the app's source, or revert the commit.",
     .command = show_app},
    {.trouble = TROUBLE_COMPARISON,
     .rule = "apps-broken",
     .causes = "config-invalid component-down",
     .fix = "Correct what the message names, then refresh the apps. An app's page has the whole message.",
     .command = show_app},

    {.trouble = TROUBLE_SYNC,
     .signs = ": waiting for ",
     .rule = "sync-failing",
     .fix = "An earlier attempt failed, and this one waits. " AWAITED_FIX,
     .command = terminate_unless_automated},
    {.trouble = TROUBLE_SYNC,
     .signs = NO_REASON,
     .rule = "sync-failing",
     .fix =
         "The app's page names each resource that failed, and why. Correct that; after a push, refresh the "
         "app and terminate a sync that still retries.",
     .command = show_app},
    {.trouble = TROUBLE_SYNC,
     .signs = IMMUTABLE,
     .rule = "sync-failing",
     .fix = IMMUTABLE_FIX,
     .command = show_diff},
    {.trouble = TROUBLE_SYNC, .signs = TOO_LONG, .rule = "sync-failing", .fix = TOO_LONG_FIX},
    {.trouble = TROUBLE_SYNC,
     .signs = DEAD_WEBHOOK,
     .rule = "sync-failing",
     .fix = DEAD_WEBHOOK_FIX "Then sync again, unless the sync still retries."},
    // Auto-sync gives up for good on a commit whose sync was terminated, so no command does that.
    {.trouble = TROUBLE_SYNC,
     .signs = "Retrying|attempt ",
     .rule = "sync-failing",
     .fix = "Correct what is rejected. If that is not in Git, leave the sync to retry. It keeps its commit, "
            "though, so after a push refresh the app, and then terminate the sync.",
     .command = refresh},
    {.trouble = TROUBLE_SYNC,
     .rule = "sync-failing",
     .fix = "Correct the error, then sync again.",
     .command = sync_again},
    {.trouble = TROUBLE_GIVEN_UP,
     .signs = NO_REASON,
     .rule = "autosync-given-up",
     .fix =
         "The app's page names each resource that failed, and why. Push a correction, or correct the cluster "
         "and sync by hand.",
     .command = show_app},
    {.trouble = TROUBLE_GIVEN_UP,
     .signs = IMMUTABLE,
     .rule = "autosync-given-up",
     .fix = IMMUTABLE_FIX,
     .command = show_diff},
    {.trouble = TROUBLE_GIVEN_UP, .signs = TOO_LONG, .rule = "autosync-given-up", .fix = TOO_LONG_FIX},
    {.trouble = TROUBLE_GIVEN_UP,
     .signs = DEAD_WEBHOOK,
     .rule = "autosync-given-up",
     .fix = DEAD_WEBHOOK_FIX "Then sync by hand.",
     .command = sync_again},
    {.trouble = TROUBLE_GIVEN_UP,
     .rule = "autosync-given-up",
     .fix = "Push a correction, and auto-sync tries that. If the cause was not in Git, correct it and sync "
            "by hand.",
     .command = sync_again},
    {.trouble = TROUBLE_SHARED_RESOURCE,
     .rule = "resource-shared",
     .fix = "Give the resource one owner: remove it from the other app's source, with that app's pruning off "
            "until the owner has synced."},
    {.trouble = TROUBLE_HEAL_LOOP,
     .rule = "selfheal-loop",
     .fix = "Find the field in the diff and its writer in managedFields; then remove the field from Git, or "
            "ignore it.",
     .command = show_diff},
    {.trouble = TROUBLE_LOST_OPERATION,
     .rule = "operation-stuck",
     .fix = "A new sync replaces it. Terminating does not: no controller would ever end it.",
     .command = sync_again},
    {.trouble = TROUBLE_APPROVAL,
     .rule = "operation-stuck",
     .fix = "Approve the deletion, or put the resource back into Git and terminate the sync. Terminating "
            "alone leaves the resource, and the next sync asks again.",
     .command = approve},
    {.trouble = TROUBLE_STUCK,
     .signs = TOO_LARGE,
     .rule = "operation-stuck",
     .fix = SHRINK_FIX " Terminating does not help."},
    {.trouble = TROUBLE_STUCK,
     .signs = "waiting for deletion of",
     .rule = "operation-stuck",
     .causes = CLUSTER_FAULTS,
     .fix = "A finalizer holds that resource. Bring back its operator, or remove the finalizer from the "
            "resource. "
            "Terminating does not help: the next sync waits for it too.",
     .command = show_app},
    {.trouble = TROUBLE_STUCK,
     .signs = "healthy state of networking.k8s.io/Ingress/",
     .rule = "operation-stuck",
     .causes = CLUSTER_FAULTS,
     .fix = "An Ingress is healthy once its status has an address. Have the ingress controller publish one, "
            "or give Ingresses a health check of your own in argocd-cm.",
     .command = show_app},
    {.trouble = TROUBLE_STUCK,
     .signs = "reports nothing|terminating",
     .rule = "operation-stuck",
     .causes = CLUSTER_FAULTS " component-down worker-wedged",
     .fix = "The controller does not get on with this sync. Its log says why.",
     .command = show_log},
    {.trouble = TROUBLE_STUCK,
     .rule = "operation-stuck",
     .causes = CLUSTER_FAULTS,
     .fix = AWAITED_FIX,
     .command = terminate_unless_automated},
    {.trouble = TROUBLE_DELETION,
     .signs = "waits for the finalizer",
     .rule = "deletion-stuck",
     .fix = "Bring back the operator that owns that finalizer. If it is gone for good, remove the finalizer "
            "from that resource, not from the app.",
     .command = show_tree},
    {.trouble = TROUBLE_DELETION,
     .rule = "deletion-stuck",
     .causes = CLUSTER_FAULTS,
     .fix = "See which resources are left. Removing the app's own finalizer would leave them running, with "
            "no owner.",
     .command = show_tree},
    {.trouble = TROUBLE_HELD,
     .signs = "wipe out all resources",
     .rule = "autosync-held",
     .fix = "Git renders nothing for this app. Restore its files or correct its path; set allowEmpty only if "
            "all its resources are to go.",
     .command = show_diff},
    {.trouble = TROUBLE_HELD,
     .signs = "a sync window of project",
     .rule = "autosync-held",
     .fix = "Correct that window's schedule, duration or time zone: Argo CD syncs nothing that it covers.",
     .command = edit_project},
    {.trouble = TROUBLE_HELD,
     .rule = "autosync-held",
     .causes = CLUSTER_FAULTS " worker-wedged queue-saturated",
     .fix = "Correct what the message names. Where there is none, the controller's log says why it skips the "
            "sync.",
     .command = show_log},
    {.trouble = TROUBLE_PODS_REFUSED,
     .rule = "pods-refused",
     .fix = "Satisfy what the message names, such as a quota, a policy or a service account. Kubernetes then "
            "tries again, within 17 minutes at worst.",
     .command = show_tree},
    {.trouble = TROUBLE_HEALTH,
     .rule = "release-degraded",
     .fix = "See what the resources report. If the commit is to blame, revert it in Git.",
     .command = show_tree},
};

static bool shows_a_sign(const char *text, const char *signs)
{
    for (size_t size; text && *signs; signs += size + (signs[size] == '|')) {
        size = strcspn(signs, "|");
        if (memmem(text, strlen(text), signs, size))
            return true;
    }
    return false;
}

const Remedy *find_remedy(const FleetApp *app, bool replayed)
{
    const Verdict *verdict = &app->verdict;
    // A failed sync's condition says nothing of a comparison.
    const char *condition = app->app->comparison_error || app->app->spec_error || app->app->hydration_error
                                ? app->app->error
                                : NULL;
    const char *error = verdict->trouble != TROUBLE_COMPARISON ? NULL : replayed ? REPLAYED : condition;
    const Remedy *remedy = REMEDIES;
    while (remedy->trouble != verdict->trouble ||
           (remedy->signs && !shows_a_sign(text_or(error, verdict->reason), remedy->signs)))
        remedy++;
    return remedy;
}
