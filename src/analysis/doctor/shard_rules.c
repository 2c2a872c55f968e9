// Rules about who owns what.
#include "analysis/doctor/exam.h"
#include "analysis/fleet/flow.h"
#include "analysis/simulation/plan_commands.h"

#include <stdlib.h>

constexpr int SECOND_LOOK = MINUTE;
constexpr int DOWN_SECONDS = 2 * MINUTE;
constexpr int OLD_HEARTBEAT = MINUTE;
constexpr int STOP_SECONDS = 10;

static bool is_unowned(const Exam *, const FleetApp *app)
{
    return app->state == OWNERSHIP_UNOWNED;
}

static bool is_shared(const Exam *, const FleetApp *app)
{
    return app->state == OWNERSHIP_SHARED;
}

static const char *restart_all(const Exam *exam)
{
    return plan_restart(exam->arena, exam->snapshot, exam->fleet->workload);
}

static const char *has_or_have(const GPtrArray *apps)
{
    return apps->len == 1 ? "has" : "have";
}

// The harm that is seen, to lead a cause's evidence: "31 apps on 5 clusters have no controller: ".
static const char *harm(const Exam *exam, GPtrArray **apps)
{
    GPtrArray *unowned = exam_apps(exam, is_unowned), *shared = exam_apps(exam, is_shared);
    const GPtrArray *worst = unowned->len ? unowned : shared;
    const char *text = !worst->len ? ""
                                   : arena_printf(exam->arena, "%s %s %s: ", apps_extent(exam->arena, worst),
                                                  has_or_have(worst),
                                                  unowned->len ? "no controller" : "several controllers");
    g_ptr_array_extend(unowned, shared, NULL, NULL);
    *apps = unowned->len ? unowned : NULL;
    return text;
}

static void doubt_unless_observed(Exam *exam)
{
    if (!exam->fleet->observed)
        exam_doubt(exam, "not every controller pod could be scraped");
    if (exam->fleet->apps_in_doubt)
        exam_doubt(exam, "apps have moved, and not every controller pod has been scraped since");
}

// Time alone confirms nothing: every pod must say the same again after it.
static void await_second_look(const Exam *exam, Finding *finding)
{
    finding->patience = SECOND_LOOK;
    finding->evidence_age = fmax(0, exam->now - exam->fleet->observed_at);
}

void check_cluster_unowned(Exam *exam)
{
    doubt_unless_observed(exam);
    const GPtrArray *groups = exam_groups(exam, is_unowned);
    EACH (const AppGroup, group, groups) {
        Finding *finding = exam_report(exam, SEVERITY_CRITICAL, group->name, "%s on %s %s no controller",
                                       exam_who(exam, group->apps), group->name, has_or_have(group->apps));
        finding->apps = group->apps;
        await_second_look(exam, finding);
        finding->fix =
            "Restart all controllers, not only the expected owner. If it comes back, pin the cluster.";
        finding->command = restart_all(exam);
    }
}

void check_multi_owner(Exam *exam)
{
    doubt_unless_observed(exam);
    const GPtrArray *groups = exam_groups(exam, is_shared);
    EACH (const AppGroup, group, groups) {
        GPtrArray *pods = arena_list(exam->arena);
        for (const Owner *owner = ((const FleetApp *)group->apps->pdata[0])->owners; owner;
             owner = owner->next)
            g_ptr_array_add(pods, (char *)exam_pod_name(owner->controller));
        Finding *finding =
            exam_report(exam, SEVERITY_CRITICAL, group->name, "%s on %s %s several controllers: %s",
                        exam_who(exam, group->apps), group->name, has_or_have(group->apps),
                        text_join(exam->arena, pods, 3));
        finding->apps = group->apps;
        await_second_look(exam, finding);
        finding->fix =
            "Make the pods agree on the replica count and the algorithm, then restart all of them.";
        finding->command = restart_all(exam);
    }
}

static Finding *report_mismatch(Exam *exam, int divisor, const char *what)
{
    const Fleet *fleet = exam->fleet;
    const int pods = fleet->workload->replicas;
    const bool one_idle_pod = divisor > 1 && pods == divisor + 1;
    GPtrArray *apps;
    const char *lead = harm(exam, &apps);
    Finding *finding =
        exam_report(exam, one_idle_pod && !apps ? SEVERITY_WARNING : SEVERITY_CRITICAL,
                    fleet->workload->record.name, "%s%s, but %s%s", lead,
                    text_count(exam->arena, pods, "pod"), what, one_idle_pod ? "; the last pod is idle" : "");
    finding->apps = apps;
    finding->explains_all = true;
    return finding;
}

static void advise_one_number(const Exam *exam, Finding *finding, int divisor)
{
    const int pods = exam->fleet->workload->replicas;
    finding->fix = "Set the pod count and " REPLICAS_VARIABLE " to one number, in the source of truth too.";
    finding->command = plan_resize(exam->arena, exam->fleet, pods ? pods : divisor);
}

// Keeping the new pod count would be a resharding, which is no thing to do in an incident.
static void advise_scaling_back(const Exam *exam, Finding *finding, int divisor)
{
    const Workload *workload = exam->fleet->workload;
    finding->fix = arena_printf(exam->arena,
                                "Scale to %d, in Git too; no pod restarts. Then refresh the apps. "
                                "Or reshard: %s simulate --replicas %d --plan",
                                divisor, exam_argotop(exam), MAX(workload->replicas, 1));
    finding->command =
        arena_printf(exam->arena, "%s scale %s --replicas %d", plan_kubectl(exam->arena, exam->snapshot),
                     plan_workload(exam->arena, workload), divisor);
}

void check_replicas_mismatch(Exam *exam)
{
    const Fleet *fleet = exam->fleet;
    if (fleet->settings.dynamic)
        return;
    if (!fleet->workload) {
        exam_doubt(exam, "the controller's workload was not found");
        return;
    }
    const Lookup lookup = plan_lookup(exam->arena, fleet);
    const ControllerSettings next = controller_settings(&lookup);
    if (next.replicas_hidden) {
        exam_doubt(exam,
                   "the ConfigMap or Secret that " REPLICAS_VARIABLE " may come from has not been read");
        return;
    }
    // With its shard spelled out, each pod has a workload of its own, whose size says nothing.
    if (next.shard != NONE)
        return;
    if (MAX(next.replicas, 1) != fleet->workload->replicas) {
        Finding *finding =
            report_mismatch(exam, MAX(next.replicas, 1),
                            next.replicas ? arena_printf(exam->arena, REPLICAS_VARIABLE "=%d", next.replicas)
                                          : REPLICAS_VARIABLE " is not set");
        if (next.replicas && !fleet_dissenter(fleet, next.replicas, NULL))
            advise_scaling_back(exam, finding, next.replicas);
        else
            advise_one_number(exam, finding, MAX(next.replicas, 1));
        return;
    }
    const Controller *old = fleet_dissenter(fleet, fleet->workload->replicas, NULL);
    if (old && fleet->rolling) {
        exam_doubt(exam, "a rollout is in progress");
    } else if (old) {
        Finding *finding = report_mismatch(
            exam, old->replicas,
            arena_printf(exam->arena, "%s still divides by %d", exam_pod_name(old), old->replicas));
        finding->fix = "Restart the pods, so that all read the new count.";
        finding->command = restart_all(exam);
    }
}

void check_dynamic_replicas(Exam *exam)
{
    const Fleet *fleet = exam->fleet;
    if (!fleet->settings.dynamic || !fleet->workload)
        return;
    GPtrArray *apps;
    const char *lead = harm(exam, &apps);
    int stale = 0, old_count = NONE;
    EACH (const Controller, controller, fleet->controllers) {
        // A pod's age proves nothing by itself: the pins may hold under both counts.
        const bool seen = controller->replicas != fleet->replicas;
        if (!seen && !(apps && started_before_scale(controller, fleet->workload)))
            continue;
        stale++;
        old_count = seen ? controller->replicas : fleet->workload->previous_replicas;
    }
    if (!stale) {
        exam_lacks(exam, KIND_CLUSTER);
        doubt_unless_observed(exam);
        return;
    }
    const Severity severity = apps ? SEVERITY_CRITICAL : fleet->observed ? SEVERITY_INFO : SEVERITY_WARNING;
    Finding *finding = exam_report(
        exam, severity, fleet->workload->record.name, "%sscaled to %d, but %s still divide%s by %d", lead,
        fleet->replicas, text_count(exam->arena, stale, "old pod"), stale == 1 ? "s" : "", old_count);
    finding->apps = apps;
    finding->fix = "Restart the whole Deployment after every scale.";
    finding->command = restart_all(exam);
}

static Finding *report_down(Exam *exam, const Controller *shard)
{
    const char *subject = arena_printf(exam->arena, "shard %d", shard->shard);
    const Pod *pod = shard->pod;
    // One that is within its time to stop is as good as gone.
    if (!pod || (pod->terminating && !(exam->now - pod->deleted_at > STOP_SECONDS))) {
        Finding *finding = exam_report(exam, SEVERITY_CRITICAL, subject, "%s has no pod", subject);
        finding->patience = DOWN_SECONDS;
        return finding;
    }
    if (pod->terminating)
        return exam_report(exam, SEVERITY_CRITICAL, subject,
                           "%s of %s should have been gone %s ago, and blocks its successor",
                           exam_pod_name(shard), subject, exam_age(exam, pod->deleted_at));
    if (!pod->ready) {
        const char *why = text_or(pod->unschedulable, pod->waiting);
        Finding *finding =
            exam_report(exam, SEVERITY_CRITICAL, subject, "%s of %s has not been ready for %s%s%s%s",
                        exam_pod_name(shard), subject, exam_age(exam, pod->ready_changed_at), why ? ": " : "",
                        text_or(why, ""), exam_last_words(exam, pod));
        finding->suspected =
            !(exam->now - pod->ready_changed_at > DOWN_SECONDS) && !text_is(pod->waiting, "CrashLoopBackOff");
        return finding;
    }
    if (exam->now - shard->heartbeat_at > OLD_HEARTBEAT)
        return exam_report(exam, SEVERITY_CRITICAL, subject, "the last heartbeat of %s for %s was %s ago",
                           exam_pod_name(shard), subject, exam_age(exam, shard->heartbeat_at));
    return NULL;
}

void check_shard_down(Exam *exam)
{
    if (exam->fleet->settings.dynamic && exam_lacks(exam, KIND_CONFIGMAP))
        return;
    if (!exam->fleet->shards->len)
        exam_doubt(exam, "no controller was found");
    EACH (const Controller, shard, exam->fleet->shards) {
        Finding *finding =
            shard->predicted_apps != 0 && shard->shard != NONE ? report_down(exam, shard) : NULL;
        if (!finding)
            continue;
        finding->apps = exam_apps_of_shard(exam, shard);
        finding->component = COMPONENT_CONTROLLER;
        finding->fix = "Restore the pod: no other takes its clusters over.";
        finding->command = shard->pod ? exam_kubectl(exam, "describe pod", shard->pod->record.name)
                                      : arena_printf(exam->arena, "%s get events",
                                                     plan_kubectl(exam->arena, exam->snapshot));
    }
}

void check_duplicate_server(Exam *exam)
{
    EACH (const ClusterSecret, secret, snapshot_list(exam->snapshot, KIND_CLUSTER)) {
        const Cluster *cluster = fleet_cluster(exam->fleet, secret->server);
        if (exam->fleet->replicas == 1 || secret->flaw || !cluster || !cluster->secret ||
            cluster->secret == secret)
            continue;
        const bool pins_differ = secret->pin != cluster->secret->pin;
        Finding *finding = exam_report(exam, pins_differ ? SEVERITY_CRITICAL : SEVERITY_WARNING,
                                       secret->record.name, "the Secrets %s and %s both describe %s%s",
                                       secret->record.name, cluster->secret->record.name, secret->server,
                                       pins_differ ? ", with different pins" : "");
        finding->apps = exam_apps_of_cluster(exam, cluster);
        finding->fix = "Keep one Secret for each URL. Then restart the controllers, which drop the URL with "
                       "either Secret.";
    }
}

void check_invalid_pin(Exam *exam)
{
    const int replicas = exam->fleet->replicas;
    if (replicas == NONE)
        exam_doubt(exam, "the shard count is not known");
    EACH (const Cluster, cluster, exam->fleet->clusters) {
        const ClusterSecret *secret = cluster->secret;
        if (!secret || text_is_empty(secret->pin_text) ||
            (secret->pin >= 0 && (secret->pin < replicas || replicas == NONE)))
            continue;
        const char *effect =
            secret->pin == NONE ? "is no plain integer, and so is ignored"
            : secret->pin < 0   ? "no pod has, so nothing reconciles it"
                              : arena_printf(exam->arena, "is past the last shard (%d), and so means shard 0",
                                             replicas - 1);
        Finding *finding = exam_report(
            exam, secret->pin != NONE && secret->pin < 0 ? SEVERITY_CRITICAL : SEVERITY_WARNING,
            cluster->name, "%s is pinned to \"%s\", which %s", cluster->name, secret->pin_text, effect);
        finding->apps = exam_apps_of_cluster(exam, cluster);
        finding->fix = "Correct the pin, or remove it.";
        finding->command = plan_pin(exam->arena, exam->snapshot, secret, NULL);
    }
}

static double memory_of(const Controller *controller)
{
    return controller->scrape->memory;
}

static double reconcile_load_of(const Controller *controller)
{
    return scrape_window(controller->scrape) >= WINDOW_STEP ? controller->reconcile_load : NAN;
}

static double event_rate_of(const Controller *controller)
{
    double rate = scrape_window(controller->scrape) >= WINDOW_STEP ? 0 : NAN;
    EACH (const ClusterMetrics, cluster, controller->scrape->clusters)
        rate += scrape_rate(controller->scrape, &cluster->events);
    return rate;
}

static int compare_doubles(const void *a, const void *b)
{
    return compare_numbers(*(const double *)a, *(const double *)b);
}

// Below its floor a measure is too small to matter, however uneven it is.
static Finding *report_hot_shard(Exam *exam, const char *name, double (*measure)(const Controller *),
                                 double floor)
{
    double *values = ARENA_NEW(exam->arena, double, exam->fleet->controllers->len);
    size_t count = 0;
    const Controller *hottest = NULL;
    EACH (const Controller, controller, exam->fleet->controllers) {
        if (!controller->observed || isnan(measure(controller)))
            continue;
        values[count++] = measure(controller);
        hottest = !hottest || measure(controller) > measure(hottest) ? controller : hottest;
    }
    qsort(values, count, sizeof *values, compare_doubles);
    const double median = count ? values[(count - 1) / 2] : NAN;
    if (!hottest || measure(hottest) < floor || measure(hottest) <= 2 * median)
        return NULL;
    const Queue *queue = scrape_queue(hottest->scrape, REFRESH_QUEUE);
    const bool saturated = queue && queue_is_saturated(queue_flow(hottest, queue));
    return exam_report(exam, saturated ? SEVERITY_WARNING : SEVERITY_INFO, "shards",
                       "%s has more than twice the median shard's %s", exam_pod_name(hottest), name);
}

static Finding *report_uneven_placement(Exam *exam)
{
    const Fleet *fleet = exam->fleet;
    EACH (const Cluster, cluster, fleet->clusters)
        if (cluster->apps * 2 > (int)fleet->apps->len)
            return exam_report(exam, SEVERITY_INFO, "shards",
                               "%s holds %d of the %u apps, and a cluster cannot be split", cluster->name,
                               cluster->apps, fleet->apps->len);
    EACH (const Controller, controller, fleet->controllers)
        if (controller->apps == 0 && fleet->apps->len)
            return exam_report(exam, SEVERITY_INFO, "shards", "%s has no apps", exam_pod_name(controller));
    return NULL;
}

void check_imbalance(Exam *exam)
{
    if (exam->fleet->controllers->len < 2)
        return;
    Finding *finding = report_hot_shard(exam, "reconcile time", reconcile_load_of, 1);
    finding = finding ? finding : report_hot_shard(exam, "memory", memory_of, 1024.0 * MIB);
    finding = finding ? finding : report_hot_shard(exam, "events", event_rate_of, 50);
    finding = finding ? finding : report_uneven_placement(exam);
    if (finding) {
        finding->fix = "Unless the isolation is deliberate, pin the heavy clusters. More replicas do not "
                       "help with one large cluster.";
        finding->command = arena_printf(exam->arena, "%s simulate --balance", exam_argotop(exam));
    }
    EACH (const Controller, controller, exam->fleet->controllers)
        if (controller->observed)
            exam_lacks_rates(exam, controller->scrape, WINDOW_STEP);
}
