// Rules about queues, workers and the components that they wait for.
#include "analysis/doctor/exam.h"
#include "analysis/fleet/flow.h"
#include "analysis/fleet/redis_address.h"

// What a few seconds must show of a queue, in items for each worker or in seconds, to mean more than a
// release.
constexpr int DEEP_QUEUE = 5;
constexpr int LONG_WAIT = 30;
constexpr int REPO_BACKLOG = 10;
constexpr int DEADLINE_APPS = 5;
constexpr int SLOW_RENDER_WAIT = 10;

static double resync_of(const Controller *controller)
{
    return controller->settings.resync > 0 ? controller->settings.resync : DEFAULT_RESYNC;
}

static void each_busy_queue(Exam *exam, void (*check)(Exam *exam, QueueFlow flow, const char *subject))
{
    static const char *const NAMES[] = {REFRESH_QUEUE, OPERATION_QUEUE};
    EACH (const Controller, controller, exam->fleet->controllers) {
        for (size_t i = 0; controller->observed && i < G_N_ELEMENTS(NAMES); i++) {
            const Queue *queue = scrape_queue(controller->scrape, NAMES[i]);
            if (!queue) {
                exam_doubt(exam, "a controller exports no queue metrics");
                continue;
            }
            const QueueFlow flow = queue_flow(controller, queue);
            check(exam, flow, queue_flow_id(exam->arena, &flow));
        }
    }
}

static void check_wedged_queue(Exam *exam, QueueFlow flow, const char *subject)
{
    const Controller *controller = flow.controller;
    const bool refresh = text_is(flow.queue->name, REFRESH_QUEUE);
    const double limit = fmax(5 * MINUTE, 3 * controller->settings.repo_timeout) * (refresh ? 1 : 4);
    Finding *finding = NULL;
    if (flow.queue->longest_running > limit) {
        finding = exam_report(
            exam, SEVERITY_CRITICAL, subject, "a %s worker of %s has been on one item for %s", flow.title,
            exam_pod_name(controller), format_duration(exam->arena, flow.queue->longest_running));
    } else if (refresh && controller->apps > 0 && controller->settings.resync > 0 &&
               !exam_lacks_rates(exam, controller->scrape, 0) && flow.done == 0) {
        finding = exam_report(exam, SEVERITY_CRITICAL, subject,
                              "%s owns %s, and has finished no refresh for two resync periods",
                              exam_pod_name(controller), text_count(exam->arena, controller->apps, "app"));
        finding->patience = 2 * controller->settings.resync;
        finding->silent = true;
    }
    if (!finding)
        return;
    finding->apps = exam_apps_of_shard(exam, controller);
    finding->fix = "If one repository is involved, restart the repo-server. Else capture the pod's "
                   "goroutines and restart it.";
    finding->command = exam_kubectl(exam, "delete pod", controller->pod->record.name);
}

void check_worker_wedged(Exam *exam)
{
    each_busy_queue(exam, check_wedged_queue);
}

static void check_saturated_queue(Exam *exam, QueueFlow flow, const char *subject)
{
    const Controller *controller = flow.controller;
    if (flow.queue->depth <= flow.workers || exam_lacks_rates(exam, controller->scrape, 0) ||
        !queue_is_saturated(flow))
        return;
    const double resync = resync_of(controller);
    Finding *finding =
        exam_report(exam, flow.mean_wait > resync ? SEVERITY_CRITICAL : SEVERITY_WARNING, subject,
                    "%.0f items in the %s queue of %s, with %s %.0f%% busy%s%s", flow.queue->depth,
                    flow.title, exam_pod_name(controller), text_count(exam->arena, flow.workers, "worker"),
                    100 * flow.busy, isnan(flow.mean_wait) ? "" : "; items wait ",
                    isnan(flow.mean_wait) ? "" : format_duration(exam->arena, flow.mean_wait));
    finding->apps = exam_apps_of_shard(exam, controller);
    finding->patience = 2 * resync;
    const bool glimpsed = scrape_window(controller->scrape) < MINUTE &&
                          flow.queue->depth < DEEP_QUEUE * flow.workers && !(flow.mean_wait > LONG_WAIT);
    // A burst that has just arrived, or that is draining, is how a healthy queue looks.
    finding->silent = flow.least_depth <= flow.workers || flow.drain < resync || glimpsed;
    finding->fix = arena_printf(exam->arena,
                                "Rule out a storm, an unreachable cluster and a slow repo-server; then raise "
                                "controller.%s.processors in argocd-cmd-params-cm.",
                                text_is(flow.queue->name, REFRESH_QUEUE) ? "status" : "operation");
}

void check_queue_saturated(Exam *exam)
{
    each_busy_queue(exam, check_saturated_queue);
}

static const EventMetrics *noisiest_kind(const Scrape *scrape, const ClusterMetrics *cluster)
{
    const EventMetrics *noisiest = NULL;
    double most = 0;
    EACH (const EventMetrics, events, scrape->events) {
        if (events->cluster == cluster && scrape_rate(scrape, &events->count) > most) {
            noisiest = events;
            most = scrape_rate(scrape, &events->count);
        }
    }
    return noisiest;
}

// "apps_Deployment" for Deployment.apps, as the keys of argocd-cm spell it.
static const char *customization_name(Arena *arena, const char *kind)
{
    const char *dot = strchr(kind, '.');
    return dot ? arena_printf(arena, "%s_%.*s", dot + 1, (int)(dot - kind), kind) : kind;
}

static void report_storm(Exam *exam, const Cluster *cluster, const Scrape *scrape)
{
    Arena *arena = exam->arena;
    const EventMetrics *suspect = noisiest_kind(scrape, cluster->metrics);
    const char *blame =
        !suspect ? ""
                 : arena_printf(arena, "; the suspect is %s, with %s events a second", suspect->kind,
                                format_number(arena, scrape_rate(scrape, &suspect->count)));
    Finding *finding =
        exam_report(exam, SEVERITY_WARNING, cluster->name, "%s on %s: %s reconciles a second%s",
                    text_count(arena, cluster->apps, "app"), cluster->name,
                    format_number(arena, cluster->reconcile_rate), blame);
    finding->apps = exam_apps_of_cluster(exam, cluster);
    finding->patience = 5 * MINUTE;
    finding->fix =
        arena_printf(arena,
                     "In argocd-cm add resource.customizations.ignoreResourceUpdates.%s, or exclude "
                     "the kind. Or turn off the project's orphaned-resource monitoring. "
                     "argotop costs names the apps, and what wakes them.",
                     suspect ? customization_name(arena, suspect->kind) : "<group>_<kind>");
}

void check_reconcile_storm(Exam *exam)
{
    EACH (const Cluster, cluster, exam->fleet->clusters) {
        const Controller *owner = cluster->owners ? cluster->owners->controller : NULL;
        if (!owner || exam_lacks_rates(exam, owner->scrape, WINDOW_STEP))
            continue;
        // A pod that has just started reconciles everything that it has.
        if (cluster->reconcile_rate > fmax(1, 10 * cluster->apps / resync_of(owner)) &&
            !(exam->now - owner->pod->started_at < 3 * WINDOW_STEP))
            report_storm(exam, cluster, owner->scrape);
    }
}

// What an app of the cluster has been told about it, for when Redis has not.
static const char *told_to_apps(const Cluster *cluster)
{
    EACH (const FleetApp, app, cluster->rows)
        if (text_has(app->app->error, "failed to get cluster info"))
            return app->app->error;
    return NULL;
}

static void report_refusal(Exam *exam, const Cluster *cluster)
{
    const char *secret = cluster->secret ? cluster->secret->record.name : NULL;
    Finding *finding = exam_report(exam, SEVERITY_CRITICAL, cluster->name,
                                   "%s answers, and refuses Argo CD's credential%s%s (401)", cluster->name,
                                   secret ? " from the Secret " : "", text_or(secret, ""));
    finding->apps = exam_apps_of_cluster(exam, cluster);
    finding->fix = "Renew the credential in the cluster's Secret, then refresh the apps.";
    finding->command = secret ? exam_kubectl(exam, "edit secret", secret) : NULL;
}

#define UNLISTABLE "failed to load initial state of resource"

// One kind that cannot be listed stops the cluster's whole cache.
static void report_unlistable(Exam *exam, const Cluster *cluster, const char *complaint)
{
    Finding *finding = exam_report(exam, SEVERITY_CRITICAL, cluster->name, "%s answers, but Argo CD %s",
                                   cluster->name, complaint);
    finding->apps = exam_apps_of_cluster(exam, cluster);
    finding->fix = text_has(complaint, "is forbidden")
                       ? "Let that user list and watch the kind; if no app has such resources, "
                         "resource.respectRBAC in argocd-cm and a restart of the controllers do too. Then "
                         "refresh the apps."
                       : "Repair that webhook; if no app has such resources, resource.exclusions in "
                         "argocd-cm does too. Then refresh the apps.";
}

void check_cluster_unreachable(Exam *exam)
{
    EACH (const Cluster, cluster, exam->fleet->clusters) {
        const ClusterMetrics *metrics = cluster->metrics;
        if (cluster->owners && (!metrics || isnan(metrics->connected)))
            exam_doubt(exam, "a pod has not yet reported the status of all its clusters");
        const ClusterInfo *info = snapshot_get(exam->snapshot, KIND_CLUSTER_INFO, cluster->server);
        const bool failed = info && text_is(info->status, "Failed");
        const char *message = failed                        ? info->message
                              : cluster_is_failing(cluster) ? told_to_apps(cluster)
                                                            : NULL;
        if (text_has(message, "asked for the client to provide credentials") ||
            text_has(message, "Unauthorized")) {
            report_refusal(exam, cluster);
            continue;
        }
        if (text_has(message, UNLISTABLE) &&
            (text_has(message, "is forbidden") || text_has(message, "webhook"))) {
            report_unlistable(exam, cluster, strstr(message, UNLISTABLE));
            continue;
        }
        if (!metrics || !(metrics->connected == 0 || metrics->cache_age < 0))
            continue;
        const bool down = failed || metrics->connected == 0;
        Finding *finding = exam_report(exam, SEVERITY_CRITICAL, cluster->name, "%s %s%s%s", cluster->name,
                                       down ? "cannot be reached" : "has never finished its first cache sync",
                                       message ? ": " : "", message ? error_essence(message) : "");
        finding->apps = exam_apps_of_cluster(exam, cluster);
        finding->patience = failed ? 0 : down ? 2 * MINUTE : 10 * MINUTE;
        finding->silent = !down;
        finding->fix = "Repair the access. Meanwhile pin the cluster to a shard of its own or, from 3.4, "
                       "annotate its Secret with skip-reconcile.";
    }
}

static void report_backlog(Exam *exam, const char *subject, const char *evidence, double patience,
                           GPtrArray *apps)
{
    Finding *finding = exam_report(exam, SEVERITY_WARNING, subject, "%s", evidence);
    finding->patience = patience;
    finding->component = COMPONENT_REPO_SERVER;
    finding->apps = apps;
    finding->fix = "Add argocd.argoproj.io/manifest-generate-paths, raise the repo-server's replicas and "
                   "tune reposerver.parallelism.limit; raise timeouts last.";
}

static bool timed_out(const Exam *, const FleetApp *app)
{
    return app->app->comparison_error && text_has(app->app->error, "DeadlineExceeded") && app->app->repo;
}

static void check_deadlines(Exam *exam)
{
    GHashTable *by_repo = arena_map(exam->arena);
    const GPtrArray *late = exam_apps(exam, timed_out);
    EACH (FleetApp, app, late) {
        GPtrArray *apps = g_hash_table_lookup(by_repo, app->app->repo);
        if (!apps)
            g_hash_table_insert(by_repo, (char *)app->app->repo, apps = arena_list(exam->arena));
        g_ptr_array_add(apps, app);
        if (apps->len == DEADLINE_APPS)
            report_backlog(exam, app->app->repo,
                           arena_printf(exam->arena, "comparisons time out for apps of %s", app->app->repo),
                           0, apps);
    }
}

void check_repo_backlog(Exam *exam)
{
    exam_lacks(exam, KIND_REPO_METRICS);
    EACH (const Scrape, scrape, snapshot_list(exam->snapshot, KIND_REPO_METRICS)) {
        if (scrape_is_failing(exam->snapshot, scrape))
            continue;
        const double wait = scrape_quantile(scrape, &scrape->render_wait, 0.95);
        if (wait > SLOW_RENDER_WAIT)
            report_backlog(exam, scrape->record.name,
                           arena_printf(exam->arena, "requests wait %s for their turn in %s",
                                        format_duration(exam->arena, wait), scrape->record.name),
                           0, NULL);
        EACH (const RepoMetrics, repo, scrape->repos)
            if (repo->pending > REPO_BACKLOG)
                report_backlog(exam, arena_printf(exam->arena, "%s %s", scrape->record.name, repo->repo),
                               arena_printf(exam->arena, "%.0f requests for %s wait in %s", repo->pending,
                                            repo->repo, scrape->record.name),
                               3 * MINUTE, NULL);
    }
    if (!exam->findings->len)
        check_deadlines(exam);
}

void check_oom(Exam *exam)
{
    EACH (const Pod, pod, snapshot_list(exam->snapshot, KIND_POD)) {
        if (pod->component != COMPONENT_CONTROLLER && pod->component != COMPONENT_REPO_SERVER)
            continue;
        const Kind kind = pod->component == COMPONENT_CONTROLLER ? KIND_METRICS : KIND_REPO_METRICS;
        const Scrape *scrape = snapshot_get(exam->snapshot, kind, pod->record.key);
        const double limit = pod->container.memory_limit;
        Finding *finding = NULL;
        if (exam->now - pod->oom_killed_at < HOUR)
            finding = exam_report(exam, pod->restarts > 1 ? SEVERITY_CRITICAL : SEVERITY_WARNING,
                                  pod->record.name, "%s ran out of memory %s ago, and has had %s",
                                  pod->record.name, exam_age(exam, pod->oom_killed_at),
                                  text_count(exam->arena, pod->restarts, "restart"));
        else if (scrape && !scrape_is_failing(exam->snapshot, scrape) && scrape->memory > 0.9 * limit)
            finding = exam_report(exam, SEVERITY_WARNING, pod->record.name, "%s uses %s of its limit of %s",
                                  pod->record.name, format_bytes(exam->arena, scrape->memory),
                                  format_bytes(exam->arena, limit));
        else if (!isnan(limit))
            exam_lacks(exam, kind);
        if (!finding)
            continue;
        finding->component = pod->component;
        finding->fix = "Raise the limit and set GOMEMLIMIT below it; exclude unused kinds, and cap the "
                       "repo-server's parallelism.";
    }
}

static bool cannot_compare(const Exam *, const FleetApp *app)
{
    return app->app->comparison_error;
}

static void check_component(Exam *exam, const Workload *workload, const char *name)
{
    if (!workload || workload->ready > 0)
        return;
    bool starting = false;
    const char *last_words = "";
    EACH (const Pod, pod, snapshot_list(exam->snapshot, KIND_POD)) {
        if (!labels_select(workload->pod_labels, pod->labels))
            continue;
        starting |= !pod->restarts && exam->now - pod->created_at < MINUTE && !pod->terminating;
        last_words = text_or(exam_last_words(exam, pod), last_words);
    }
    const GPtrArray *failing = exam_apps(exam, cannot_compare);
    Finding *finding = exam_report(
        exam, SEVERITY_CRITICAL, workload->record.name, "%s is down: %s%s%s", name,
        workload->replicas ? "no pod is ready" : "scaled to 0", last_words,
        failing->len ? arena_printf(exam->arena, "; %s cannot be compared", exam_who(exam, failing)) : "");
    finding->suspected = starting && workload->replicas;
    finding->apps = failing->len ? (GPtrArray *)failing : NULL;
    finding->explains_all = true;
    finding->component = workload->component;
    finding->fix = "Restore the workload, then refresh the apps in error: they stay Unknown until then.";
    finding->command = exam_restore(exam, workload);
}

void check_component_down(Exam *exam)
{
    const Workload *repo_server = find_workload(exam->snapshot, COMPONENT_REPO_SERVER);
    if (!repo_server)
        exam_doubt(exam, "the repo-server's workload was not found");
    check_component(exam, repo_server, "the repo-server");
    if (!snapshot_knows(exam->snapshot, KIND_REDIS))
        check_component(exam, find_argo_redis(exam->snapshot), "Redis");
}
