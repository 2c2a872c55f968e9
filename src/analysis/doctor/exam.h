// What a rule has to work with.
#pragma once

#include "analysis/doctor/doctor.h"
#include "analysis/doctor/groups.h"
#include "model/cache.h"
#include "util/text.h"
#include "util/units.h"

struct Exam {
    Arena *arena;
    const Snapshot *snapshot;
    const Fleet *fleet;
    double now;
    const Rule *rule;
    GPtrArray *findings;
    const char *unchecked;
    bool managed; // the autoscalers are those of a managed cluster, and the audits those of its apps
    const GPtrArray *groups; // the TroubleGroups of the whole fleet
    GPtrArray *picked;       // the FleetApps that the rule picks
    guint tried;
};

// The rule fills in the rest.
Finding *exam_report(Exam *exam, Severity severity, const char *subject, const char *evidence, ...)
    G_GNUC_PRINTF(4, 5);
// Unless it finds something, the rule will be listed as unchecked.
void exam_doubt(Exam *exam, const char *reason);
// Doubts, and returns true, if the source is not current and whole.
bool exam_lacks(Exam *exam, Kind kind);
// Doubts, and returns true, unless the scrape has rates over that many seconds.
bool exam_lacks_rates(Exam *exam, const Scrape *scrape, double seconds);
const char *exam_age(const Exam *exam, double time);
// "argotop --context x -n argocd", to start a command with.
const char *exam_argotop(const Exam *exam);
// An argotop command about those apps.
const char *exam_command(const Exam *exam, const char *verb, const GPtrArray *apps, const char *options);
// A kubectl command in Argo CD's namespace, which ends with an object's name.
const char *exam_kubectl(const Exam *exam, const char *words, const char *name);
// The command that brings back a workload without a ready pod, or that says why it has none.
const char *exam_restore(const Exam *exam, const Workload *workload);
const char *exam_pod_name(const Controller *controller);
// "; its log ends: …" for a pod that crashes, else nothing.
const char *exam_last_words(const Exam *exam, const Pod *pod);
const char *exam_app_title(const Exam *exam, const FleetApp *app);

typedef struct {
    const char *name;
    GPtrArray *apps;
} AppGroup;

GPtrArray *exam_apps(const Exam *exam, AppTest *test);
GPtrArray *exam_apps_of_cluster(const Exam *exam, const Cluster *cluster);
GPtrArray *exam_apps_of_shard(const Exam *exam, const Controller *controller);
// The apps that pass the test, by cluster. Past the largest few, the rest make one group.
GPtrArray *exam_groups(const Exam *exam, AppTest *test);
// One app's name, or their number.
const char *exam_who(const Exam *exam, const GPtrArray *apps);

typedef void RuleCheck(Exam *exam);
RuleCheck check_cluster_unowned, check_replicas_mismatch, check_dynamic_replicas, check_shard_down,
    check_multi_owner, check_duplicate_server, check_invalid_pin, check_imbalance;
RuleCheck check_worker_wedged, check_queue_saturated, check_reconcile_storm, check_cluster_unreachable,
    check_repo_backlog, check_oom, check_component_down;
RuleCheck check_reconcile_stale, check_not_picked_up, check_drifted;
RuleCheck check_outcome, check_selfheal_loop, check_release, check_held, check_unwritten;
RuleCheck check_config, check_cluster_secrets, check_settings_loaded, check_stray_apps;
RuleCheck check_excluded, check_repeated, check_empty, check_hydration, check_commits_seen;
RuleCheck check_appsets, check_appsets_stalled, check_appsets_empty;
AppTest lacks_cached_tree;
RuleCheck check_redis_password, check_redis_failing, check_redis_master, check_cache_lost, check_redis_memory,
    check_compression;
RuleCheck check_replicas_fight, check_scaler_on_controller, check_hpa_vpa_conflict, check_node_groups,
    check_autoscaling_blocked;
