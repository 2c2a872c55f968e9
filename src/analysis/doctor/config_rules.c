// Rules about what Argo CD has been told, read as Argo CD reads it.
#include "analysis/doctor/exam.h"
#include "analysis/fleet/unloaded.h"
#include "analysis/simulation/plan_commands.h"
#include "model/clues.h"

// The restart that follows an edit, and the first status of a new app, come within these times.
constexpr int RESTART_SECONDS = 5;
constexpr int FIRST_STATUS_SECONDS = 30;

static bool is_broken(const Exam *, const FleetApp *app)
{
    return app->verdict.state == APP_BROKEN;
}

void check_config(Exam *exam)
{
    const KeyValues *config = snapshot_get_named(exam->snapshot, KIND_CONFIGMAP, "argocd-cm");
    if (config ? config->part_of_argocd && !config->flaw : !exam->fleet->workload)
        return;
    GPtrArray *apps = exam_apps(exam, is_broken);
    const char *harm =
        apps->len ? arena_printf(exam->arena, "%s cannot be compared: ", exam_who(exam, apps)) : "";
    Finding *finding = NULL;
    if (!config) {
        finding =
            exam_report(exam, SEVERITY_CRITICAL, "argocd-cm", "%sthe ConfigMap argocd-cm is missing", harm);
        finding->fix = "Apply argocd-cm again from the installation's manifests, then refresh the apps.";
    } else if (!config->part_of_argocd) {
        finding = exam_report(
            exam, SEVERITY_CRITICAL, "argocd-cm",
            "%sargocd-cm lacks the label app.kubernetes.io/part-of=argocd, so Argo CD does not find it",
            harm);
        finding->fix = "Add the label, in the source of truth too. Then refresh the apps.";
        finding->command =
            exam_kubectl(exam, "label --overwrite configmap argocd-cm", "app.kubernetes.io/part-of=argocd");
    } else {
        finding = exam_report(exam, SEVERITY_CRITICAL, "argocd-cm", "%s%s in argocd-cm does not parse: %s",
                              harm, config->bad_key, config->flaw);
        finding->fix = "Correct that key in the cluster, since Argo CD cannot sync it now, and in the source "
                       "of truth. Then refresh the apps.";
        finding->command = exam_kubectl(exam, "edit configmap", "argocd-cm");
    }
    finding->apps = apps->len ? apps : NULL;
    finding->explains_all = true;
}

void check_cluster_secrets(Exam *exam)
{
    EACH (const ClusterSecret, secret, snapshot_list(exam->snapshot, KIND_CLUSTER)) {
        if (!secret->flaw)
            continue;
        Finding *finding = exam_report(exam, SEVERITY_WARNING, secret->record.name,
                                       "Argo CD skips the cluster Secret %s (%s): %s", secret->record.name,
                                       secret->server, secret->flaw);
        finding->apps = arena_list(exam->arena);
        EACH (FleetApp, app, exam->fleet->apps)
            if (!app->cluster && (text_is(app->app->server, secret->server) ||
                                  (secret->name && text_is(app->app->cluster_name, secret->name))))
                g_ptr_array_add(finding->apps, app);
        finding->severity = finding->apps->len ? SEVERITY_CRITICAL : SEVERITY_WARNING;
        finding->fix = "Correct the Secret's config. Once it counts, round-robin may move other clusters: "
                       "restart the controllers then.";
        finding->command = exam_kubectl(exam, "edit secret", secret->record.name);
    }
}

static void check_loaded(Exam *exam, Component component)
{
    const Workload *workload = find_workload(exam->snapshot, component);
    EACH (const Pod, pod, snapshot_list(exam->snapshot, KIND_POD)) {
        if (!workload || workload->rolling || pod->component != component || pod->terminating)
            continue;
        const Unloaded unloaded = find_unloaded(exam->arena, exam->snapshot, pod);
        if (!unloaded.object)
            continue;
        Finding *finding =
            exam_report(exam, unloaded.certain ? SEVERITY_WARNING : SEVERITY_INFO, workload->record.name,
                        "%s in %s %s changed %s ago, and %s is older: it reads that only at its start",
                        text_join(exam->arena, unloaded.keys, 3), unloaded.object,
                        unloaded.certain ? "was" : "may have been", exam_age(exam, unloaded.edited_at),
                        short_pod_name(pod->record.name));
        finding->since = unloaded.edited_at;
        finding->patience = RESTART_SECONDS;
        finding->silent = true;
        finding->fix = "Restart the pods, or take the change back.";
        finding->command = plan_restart(exam->arena, exam->snapshot, workload);
        return;
    }
}

void check_settings_loaded(Exam *exam)
{
    check_loaded(exam, COMPONENT_CONTROLLER);
    check_loaded(exam, COMPONENT_REPO_SERVER);
}

void check_stray_apps(Exam *exam)
{
    GPtrArray *names = arena_list(exam->arena), *namespaces = arena_list(exam->arena);
    double since = exam->now;
    EACH (const StrayApp, app, snapshot_list(exam->snapshot, KIND_STRAY_APP)) {
        g_ptr_array_add(names, (char *)app->record.key);
        if (!namespaces->len || !text_is(namespaces->pdata[namespaces->len - 1], app->record.namespace))
            g_ptr_array_add(namespaces, (char *)app->record.namespace);
        since = fmin(since, app->since);
    }
    if (!names->len)
        return;
    Finding *finding = exam_report(exam, SEVERITY_WARNING, "application.namespaces",
                                   "nothing reconciles %s: application.namespaces does not include %s",
                                   text_join(exam->arena, names, 3), text_join(exam->arena, namespaces, 3));
    finding->since = since;
    finding->patience = FIRST_STATUS_SECONDS;
    finding->fix =
        arena_printf(exam->arena,
                     "Move the Application to the namespace %s. Or add its namespace to "
                     "application.namespaces in argocd-cmd-params-cm "
                     "and to its project's sourceNamespaces, and restart the controllers and the server.",
                     exam->snapshot->namespace);
}
