// The verdict on an app, and the findings that start from it. The messages are those of Argo CD 3.4.3.
#include "decode/cache.h"
#include "decode/clues.h"
#include "installation.h"
#include "util/units.h"

#define AUTOMATED "'spec':{'syncPolicy':{'automated':{}}}"
#define NEWER "2222222222222222222222222222222222222222"
#define BAD_YAML                                                                                             \
    "Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: code = "         \
    "FailedPrecondition desc = Failed to unmarshal values.yaml: line 4"

static const char *const APPS[] = {"a1", "a2", "b1", "b2", "c1", "c2", "d1", "d2"};

// "state: reason", with a "!" in front if it calls for a person.
static const char *said_of(const char *name)
{
    look();
    Fleet *fleet = fleet_begin(scratch, snapshot());
    fleet_work(scratch, fleet, NO_DEADLINE);
    delivery_work(delivery_begin(scratch, fleet), NO_DEADLINE);
    const Verdict *said = &fleet_app(fleet, app_key(scratch, name, "argocd"))->verdict;
    return arena_printf(scratch, "%s%s%s%s", said->trouble ? "!" : "", app_state_name(said->state),
                        said->reason ? ": " : "", text_or(said->reason, ""));
}

#define assert_said(name, expected) assert_string_equal(said_of(name), expected)

static int setup(void **state)
{
    installation_setup(state);
    patch(KIND_PROJECT, "default", "{'spec':{}}");
    for (size_t i = 0; i < G_N_ELEMENTS(APPS); i++)
        patch(KIND_APP, APPS[i], "{'spec':{'project':'default'},'status':{'health':{'status':'Healthy'}}}");
    return 0;
}

static void set_condition(const char *app, const char *type, const char *message)
{
    patch(KIND_APP, app, "{'status':{'conditions':[{'type':'%s','message':'%s'}]}}", type, message);
}

static void run_sync(const char *app, int retries, const char *message)
{
    patch(KIND_APP, app,
          "{'operation':{},'status':{'operationState':{'phase':'Running','startedAt':'%s','retryCount':%d,'"
          "message':'%s'}}}",
          format_time(scratch, 1700000000), retries, message);
}

static void fall_behind(const char *app)
{
    patch(KIND_APP, app,
          "{" AUTOMATED ",'status':{'reconciledAt':'%s','sync':{'status':'OutOfSync','revision':'" NEWER
          "'}}}",
          ago(90));
}

static void only_synced_and_healthy_is_ok(void **)
{
    assert_said("a1", "ok");
    patch(KIND_APP, "a1", "{'status':{'health':null}}");
    assert_said("a1", "unknown: its health is not reported");
    patch(KIND_APP, "a1", "{'status':{'sync':{'status':'OutOfSync'},'resources':[{'status':'OutOfSync'}]}}");
    assert_said("a1", "manual: 1 resource differs");
    assert_stories("");
}

static void a_green_app_without_a_controller_is_frozen(void **)
{
    pods[1].clusters = "b";
    pass(20);
    assert_said("d1", "!frozen: no controller");
}

static void a_retry_is_failing_at_once_and_warns_from_the_second(void **)
{
    run_sync("a1", 1,
             "one or more objects failed to apply, reason: spec.replicas: Invalid value: -1. Retrying "
             "attempt #1 at 2:57PM.");
    assert_said("a1", "failing: attempt 1: spec.replicas: Invalid value: -1");
    run_sync("a1", 2, "one or more tasks are running");
    assert_said("a1", "!failing: attempt 2: spec.replicas: Invalid value: -1");
    assert_verdict("sync-failing", "warning");
}

static void an_approval_is_asked_for_at_once(void **)
{
    run_sync("a1", 0, "waiting for pruning confirmation of /ConfigMap/drop");
    assert_has(finding("operation-stuck")->command, "argotop --context prod -n argocd approve a1 --yes");
}

static void a_lost_operation_is_mended_by_a_sync(void **)
{
    run_sync("a1", 0, "waiting for a hook");
    patch(KIND_APP, "a1", "{'operation':null}");
    assert_has(finding("operation-stuck")->command, "sync a1 --yes");
}

static void a_silent_sync_is_explained_by_the_log(void **)
{
    static const char LOG[] =
        "{\"application\":\"a1\",\"app-namespace\":\"argocd\",\"level\":\"warning\",\"msg\":\"error "
        "patching\","
        "\"error\":\"etcdserver: request is too large\"}\nlevel=info msg=\"all is well\" application=a1\n";
    run_sync("a1", 0, "");
    LogTail *tail = RECORD_NEW(LogTail, 0, "argocd", POD(0));
    decode_complaints(tail, LOG, strlen(LOG));
    model_put(model, KIND_LOG_TAIL, tail, now);
    assert_evidence("operation-stuck", "error patching: etcdserver: request is too large");
    assert_has(finding("operation-stuck")->fix, "Terminating does not help");
}

static void a_window_is_named_with_its_end_and_raises_no_alarm(void **)
{
    const int hour = (int)fmod(now, DAY) / HOUR;
    patch(KIND_PROJECT, "default",
          "{'spec':{'syncWindows':[{'kind':'deny','schedule':'0 %d * * "
          "*','duration':'90m','manualSync':true,'applications':['*']}]}}",
          hour);
    fall_behind("a1");
    assert_has(said_of("a1"), "held: deny window of project default until ");
    assert_has(said_of("a1"), arena_printf(scratch, "%02d:30 UTC", (hour + 1) % 24));
    assert_stories("");
}

static void auto_sync_that_does_not_begin_is_a_fault(void **)
{
    fall_behind("a1");
    assert_said("a1", "!held: auto-sync has not begun, and Argo CD gives no reason");
    set_condition("a1", "SyncError", "Skipping sync attempt to 222: auto-sync will wipe out all resources");
    assert_has(finding("autosync-held")->fix, "allowEmpty");
}

static void a_crashing_pod_makes_a_progressing_app_degraded(void **)
{
    patch(KIND_APP, "a1", "{'status':{'health':{'status':'Progressing'}}}");
    assert_said("a1", "deploying: rolling out");
    put_follow_up(KIND_CULPRIT, "argocd/a1", sizeof(Culprit), decode_culprit,
                  json("{'nodes':[{'kind':'Deployment','namespace':'shop','name':'web','health':{'status':'"
                       "Progressing'}},"
                       "{'kind':'Pod','namespace':'shop','name':'old','parentRefs':[{'kind':'Job'}],'health':"
                       "{'status':'Degraded'}},"
                       "{'kind':'Pod','namespace':'shop','name':'web-5997','health':{'status':'Degraded'},"
                       "'info':[{'name':'Status Reason','value':'CrashLoopBackOff'}]}]}"));
    assert_said("a1", "!degraded: Pod shop/web-5997: CrashLoopBackOff");
    assert_stories("");
}

static void turn_degraded(const char *app, double after_sync)
{
    patch(KIND_APP, app,
          "{'status':{'health':{'status':'Degraded','lastTransitionTime':'%s'},'operationState':{'phase':'"
          "Succeeded',"
          "'startedAt':'%s','finishedAt':'%s','syncResult':{'revision':'" REVISION "'}}}}",
          ago(DAY - after_sync), ago(DAY), ago(DAY));
}

static void apps_that_turn_degraded_on_one_commit_are_a_finding(void **)
{
    turn_degraded("a1", MINUTE);
    turn_degraded("b1", 5 * HOUR);
    assert_stories("");
    turn_degraded("c1", MINUTE);
    assert_evidence("release-degraded", "a1 and c1 are degraded since commit 1111111");
}

static void a_deletion_names_its_finalizer(void **)
{
    patch(KIND_APP, "a1", "{'metadata':{'deletionTimestamp':'%s'}}", ago(4 * MINUTE));
    cJSON *resources = json("[{'kind':'ConfigMap','namespace':'shop','name':'x','liveState':''}]");
    json_at(resources->child, "liveState")->valuestring = arena_strdup(
        scratch, "{\"metadata\":{\"deletionTimestamp\":\"t\",\"finalizers\":[\"example.com/gone\"]}}");
    put_follow_up(KIND_FINALIZER, "argocd/a1", sizeof(Culprit), decode_finalizer, resources);
    set_condition("a1", "DeletionError", "failed to get cluster info");
    assert_evidence("deletion-stuck", "after 4m: ConfigMap shop/x waits for the finalizer example.com/gone");
}

static void both_sides_of_a_shared_resource_are_one_finding(void **)
{
    set_condition("b1", "SharedResourceWarning",
                  "ConfigMap/settings is part of applications argocd/b1 and a1");
    patch(KIND_APP, "a1",
          "{'status':{'operationState':{'startedAt':'%s','operation':{'initiatedBy':{'automated':true},'sync'"
          ":{'resources':[{}]}}}}}",
          ago(5));
    assert_evidence("resource-shared", "a1 and b1 share a resource");
    set_condition("a1", "SharedResourceWarning",
                  "ConfigMap/settings is part of applications argocd/a1 and b1");
    assert_stories("resource-shared");
}

static void a_bad_commit_is_named_from_the_branch(void **)
{
    patch(
        KIND_APP, "a1",
        "{'spec':{'source':{'repoURL':'r','targetRevision':'HEAD'}},'status':{'sync':{'revision':'HEAD'}}}");
    set_condition("a1", "ComparisonError", BAD_YAML);
    put_follow_up(KIND_GIT_REFS, "r", sizeof(GitRefs), decode_git_refs,
                  json("[['HEAD','ref: refs/heads/main'],['refs/heads/main','" NEWER "']]"));
    assert_said("a1", "!broken: commit 2222222: Failed to unmarshal values.yaml: line 4");
    set_condition("a1", "ComparisonError", "failed to generate manifest: failed to list refs: i/o timeout");
    assert_said("a1", "!broken: failed to generate manifest: failed to list refs: i/o timeout");
}

static void an_unknown_cause_is_a_finding_in_words_that_are_true_of_all(void **)
{
    set_condition("a1", "ComparisonError", "plugin for a1 ran out of quota after 12s");
    set_condition("b1", "ComparisonError", "plugin for b1 ran out of quota after 31s");
    assert_verdict("apps-broken", "warning");
    assert_evidence("apps-broken", "a1 and b1 cannot be compared: plugin for … ran out of quota after …");
}

static void a_whole_cluster_is_critical(void **)
{
    set_condition("a1", "ComparisonError", "something new");
    assert_verdict("apps-broken", "warning");
    set_condition("a2", "ComparisonError", "something new");
    assert_verdict("apps-broken", "critical");
    assert_evidence("apps-broken", "all 2 apps of cluster a");
}

static void everything_broken_in_different_words_is_one_finding(void **)
{
    static const char *const WORDS[] = {"red", "green", "blue", "cyan", "grey", "pink", "teal", "gold"};
    for (size_t i = 0; i < G_N_ELEMENTS(APPS); i++)
        set_condition(APPS[i], "ComparisonError", WORDS[i]);
    assert_stories("apps-broken");
    assert_evidence("apps-broken", "all 8 apps cannot be compared, for 8 reasons");
}

static void a_refused_spec_blames_the_project_and_no_controller(void **)
{
    for (size_t i = 0; i < G_N_ELEMENTS(APPS); i++) {
        set_condition(APPS[i], "InvalidSpecError", "application repo r is not permitted in project default");
        patch(KIND_APP, APPS[i], "{'status':{'reconciledAt':'%s'}}", ago(HOUR));
    }
    assert_stories("apps-broken");
    assert_has(finding("apps-broken")->command, "edit appproject default");
}

static void the_same_words_are_one_finding_in_any_namespace(void **)
{
    patch(KIND_APP, "a1", "{'spec':{'destination':{'namespace':'default'}}}");
    for (size_t i = 0; i < G_N_ELEMENTS(APPS); i++)
        set_condition(APPS[i], "InvalidSpecError", "application repo r is not permitted in project default");
    assert_stories("apps-broken");
    assert_evidence("apps-broken", "all 8 apps");
}

static void fail_to_list(const char *complaint)
{
    const char *message =
        arena_printf(scratch,
                     "Failed to load live state: failed to get cluster info for a: error synchronizing cache "
                     "state : failed to sync cluster a: failed to load initial state of resource %s",
                     complaint);
    for (size_t i = 0; i < 2; i++) {
        patch(KIND_APP, APPS[i], "{'status':{'sync':{'status':'Unknown'}}}");
        set_condition(APPS[i], "ComparisonError", message);
    }
}

static void a_kind_that_cannot_be_listed_is_no_lost_connection(void **)
{
    fail_to_list("Pod: failed to list resources: pods is forbidden: User weak cannot list resource pods");
    assert_stories("cluster-unreachable");
    assert_evidence("cluster-unreachable",
                    "a answers, but Argo CD failed to load initial state of resource Pod");
    assert_has(finding("cluster-unreachable")->fix, "respectRBAC");
    fail_to_list("Bucket.conv.lab.test: failed to list resources: conversion webhook for conv.lab.test/v1, "
                 "Kind=Bucket failed");
    assert_has(finding("cluster-unreachable")->fix, "resource.exclusions");
}

static void no_app_of_a_failed_cluster_is_ok_until_it_is_compared_again(void **)
{
    pods[1].connected = 0;
    pass(10);
    put_follow_up(KIND_CLUSTER_INFO, "https://d", sizeof(ClusterInfo), decode_cluster_info,
                  json("{'connectionState':{'status':'Failed','message':'i/o timeout'}}"));
    assert_said("d1", "!broken: failed to get cluster info: i/o timeout");
    assert_said("a1", "ok");
    assert_stories("cluster-unreachable cluster-unreachable"); // pod 1 also has b
    now += 5;
    patch(KIND_APP, "d1", "{'status':{'reconciledAt':'%s'}}", ago(1));
    assert_said("d1", "ok");
}

static void an_app_without_an_excluded_resource_is_not_ok(void **)
{
    set_condition("a1", "ExcludedResourceWarning", "Resource /Endpoints db is excluded in the settings");
    assert_said("a1", "held: Resource /Endpoints db is excluded in the settings");
    assert_stories("resource-excluded");
}

static void a_setting_that_is_to_blame_is_named(void **)
{
    set_condition("a1", "ComparisonError",
                  "Failed to load live state: namespace \\u0022pay\\u0022 for ConfigMap \\u0022pay\\u0022 is "
                  "not managed");
    assert_has(finding("apps-broken")->fix, "its key namespaces");
    assert_has(finding("apps-broken")->command, "edit secret");
    set_condition("a1", "ComparisonError",
                  "failed to generate manifest: trouble configuring builtin HelmChartInflationGenerator: "
                  "must specify --enable-helm");
    assert_has(finding("apps-broken")->fix, "kustomize.buildOptions");
    set_condition("a1", "ComparisonError",
                  "failed to list refs: tls: failed to verify certificate: x509: certificate signed by "
                  "unknown authority");
    assert_has(finding("apps-broken")->fix, "argocd-tls-certs-cm");
}

static void a_sync_is_not_blamed_on_git_when_a_controller_is_missing(void **)
{
    run_sync("a1", 2,
             "one or more objects failed to apply, reason: Internal error occurred: failed calling webhook "
             "policy. Retrying attempt #2 at 2:57PM.");
    assert_has(finding("sync-failing")->fix, "webhook does not answer");
    run_sync("b1", 0, "waiting for healthy state of networking.k8s.io/Ingress/portal");
    pass(4 * MINUTE);
    assert_has(finding("operation-stuck")->fix, "its status has an address");
}

static void no_command_ends_a_sync_that_still_retries(void **)
{
    run_sync("a1", 2,
             "one or more objects failed to apply, reason: spec.replicas: Invalid value: -1. Retrying "
             "attempt #2 at 2:57PM.");
    fall_behind("a1");
    assert_string_equal(finding("sync-failing")->command,
                        "argotop --context prod -n argocd refresh a1 --yes");
    run_sync("a1", 2,
             "ConfigMap big is invalid: metadata.annotations: Too long: may not be more than 262144 bytes. "
             "Retrying attempt #2 at 2:57PM.");
    assert_has(finding("sync-failing")->fix, "ServerSideApply=true");
}

static void a_fault_of_the_repo_server_is_mended_there(void **)
{
    set_condition("a1", "ComparisonError",
                  "failed to initialize repository resources: `git checkout` failed: fatal: Unable to create "
                  "\\u0027.git/index.lock\\u0027: File exists.");
    assert_has(finding("apps-broken")->command, "rollout restart deployment/argocd-repo-server");
    set_condition("a1", "ComparisonError",
                  "failed to generate manifest: could not find cmp-server plugin with name avp");
    assert_has(finding("apps-broken")->fix, "sidecar");
}

static void drop_comparison(const char *app)
{
    const char *log = arena_printf(scratch,
                                   "{\"application\":\"%s\",\"error\":\"failed to get repo "
                                   "objects\",\"level\":\"warning\",\"msg\":\"Ignoring temporary failed "
                                   "attempt to compare app state against repo\",\"time\":\"%s\"}",
                                   app, ago(0));
    LogTail *tail = RECORD_NEW(LogTail, 0, "argocd", POD(0));
    decode_complaints(tail, log, strlen(log));
    model_put(model, KIND_LOG_TAIL, tail, now);
}

static void a_dropped_comparison_counts_once_another_app_says_why(void **)
{
    patch(KIND_APP, "a2", "{'status':{'reconciledAt':'%s'}}", ago(2 * MINUTE));
    drop_comparison("a2");
    assert_said("a2", "ok");
    set_condition("a1", "ComparisonError", BAD_YAML);
    assert_said("a2", "ok");
    set_condition(
        "a1", "ComparisonError",
        "Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: code = "
        "Unavailable desc = transport: Error while dialing: dial tcp 10.0.0.1:8081: i/o timeout");
    assert_said("a2", "!broken: transport: Error while dialing: dial tcp 10.0.0.1:8081: i/o timeout");
    assert_evidence("apps-broken", "all 2 apps of cluster a cannot be compared");
    assert_has(finding("apps-broken")->fix, "does not reach the repo-server");
    patch(KIND_APP, "a2", "{'status':{'reconciledAt':'%s'}}", ago(0));
    assert_said("a2", "ok");
}

static void an_immutable_field_is_not_synced_again(void **)
{
    run_sync("a1", 2, "Deployment.apps web is invalid: spec.selector: Invalid value: {}: field is immutable");
    assert_has(finding("sync-failing")->fix, "Delete the resource");
    assert_has(finding("sync-failing")->command, "diff a1");
}

static void a_failure_without_a_reason_leads_to_the_page(void **)
{
    run_sync("a1", 2, "one or more synchronization tasks are not valid. Retrying attempt #2 at 3:31PM.");
    assert_has(finding("sync-failing")->command, " app a1");
}

static void a_sync_that_waits_is_not_called_rejected(void **)
{
    run_sync("a1", 3, "waiting for completion of hook batch/Job/migrate");
    assert_has(finding("sync-failing")->fix, "Repair what it waits for");
    run_sync("b1", 0, "waiting for deletion of hook /ConfigMap/pre");
    pass(4 * MINUTE);
    assert_has(finding("operation-stuck")->fix, "finalizer");
}

static void a_key_that_does_not_parse_takes_the_mute_apps_over(void **)
{
    patch(KIND_APP, "a1", "{'status':{'sync':{'status':'Unknown'}}}");
    assert_stories("apps-broken");
    assert_has(finding("apps-broken")->command, "refresh a1 --yes || ");
    patch(KIND_CONFIGMAP, "argocd-cm",
          "{'data':{'resource.exclusions':'- apiGroups:\\n    - lab.test\\n    kinds: []'}}");
    assert_stories("config-invalid");
    assert_evidence("config-invalid", "resource.exclusions in argocd-cm does not parse: line 3");
    patch(KIND_CONFIGMAP, "argocd-cm", "{'data':{'resource.exclusions':'- kinds: Widget'}}");
    assert_evidence("config-invalid", "kinds must be a list");
    patch(KIND_CONFIGMAP, "argocd-cm",
          "{'data':{'resource.exclusions':'','resource.customizations.helth.a_B':''}}");
    assert_evidence("config-invalid", "no such type");
    patch(KIND_CONFIGMAP, "argocd-cm", "{'metadata':{'labels':null}}");
    assert_has(finding("config-invalid")->command, "argocd-cm app.kubernetes.io/part-of=argocd");
}

static void a_cluster_secret_is_decoded_as_go_does(void **)
{
    set_cluster("d", "config", "{\"tlsClientConfig\":{\"caData\":\"QUJD\\nRA==\",\"insecure\":null}}");
    assert_verdict("cluster-secret-invalid", "passed");
    set_cluster("d", "config", "{\"tlsClientConfig\":{\"caData\":\"-----BEGIN\"}}");
    assert_evidence("cluster-secret-invalid", "tlsClientConfig.caData in config is not base64");
    set_cluster("d", "config", "{\"tlsClientConfig\":{\"insecure\":\"true\"}}");
    assert_evidence("cluster-secret-invalid", "not true or false");
}

static void edit_settings(const char *keys)
{
    patch(KIND_CONFIGMAP, "argocd-cm",
          "{'metadata':{'managedFields':[{'time':'%s','fieldsV1':{'f:data':{%s}}}]},"
          "'data':{'timeout.reconciliation':'24h'}}",
          ago(MINUTE), keys);
}

static void a_period_that_the_pods_have_not_loaded_does_not_count(void **)
{
    start_pod(POD(1), CONTROLLER, 20 * MINUTE,
              "{'name':'ARGOCD_CONTROLLER_REPLICAS','value':'2'},{'name':'ARGOCD_RECONCILIATION_TIMEOUT',"
              "'valueFrom':{'configMapKeyRef':{'name':'argocd-cm','key':'timeout.reconciliation'}}}");
    patch(KIND_APP, "a1", "{'status':{'reconciledAt':'%s'}}", ago(15 * MINUTE));
    edit_settings("'f:timeout.reconciliation':{},'f:url':{}");
    assert_verdict("setting-not-loaded", "info");
    assert_said("a1", "ok");
    edit_settings("'f:timeout.reconciliation':{}");
    assert_verdict("setting-not-loaded", "warning");
    assert_said("a1", "!frozen: not reconciled lately");
}

static void a_set_in_error_and_a_stray_app_are_named(void **)
{
    patch(KIND_APPSET, "tenants",
          "{'status':{'conditions':[{'type':'ErrorOccurred','status':'False','message':'fine'}]}}");
    assert_verdict("appset-failing", "passed");
    patch(KIND_APPSET, "tenants",
          "{'status':{'conditions':[{'type':'ErrorOccurred','status':'True','message':'no such branch'}]}}");
    assert_evidence("appset-failing", "tenants cannot keep its apps current: no such branch");
    patch(KIND_STRAY_APP, "team-a/stray", "{'metadata':{'creationTimestamp':'%s'}}", ago(MINUTE));
    assert_verdict("app-unwatched", "warning");
}

static void a_hold_does_not_hide_a_bad_release(void **)
{
    for (size_t i = 0; i < 2; i++) {
        turn_degraded(APPS[i], MINUTE);
        patch(KIND_APP, APPS[i],
              "{" AUTOMATED ",'status':{'sync':{'status':'OutOfSync'},'resources':[{'status':'OutOfSync','"
              "requiresPruning':true}]}}");
    }
    assert_said("a1",
                "!held: 1 resource left Git, and auto-sync does not prune; degraded: a resource is Degraded");
    assert_stories("release-degraded");
}

static void many_degraded_apps_need_no_commit_in_common(void **)
{
    for (size_t i = 0; i < 5; i++) {
        assert_stories("");
        turn_degraded(APPS[i], MINUTE);
        patch(KIND_APP, APPS[i], "{'status':{'operationState':{'syncResult':{'revision':'%zu'}}}}", i);
    }
    assert_evidence("release-degraded", "5 apps are degraded; in ");
}

static void set_window(const char *schedule, double edited_ago)
{
    patch(
        KIND_PROJECT, "default",
        "{'metadata':{'managedFields':[{'time':'%s'}]},'spec':{'syncWindows':[{'kind':'deny','schedule':'%s',"
        "'duration':'1m','applications':['*']}]}}",
        ago(edited_ago), schedule);
}

static void an_invalid_window_is_a_fault(void **)
{
    set_window("0 25 * * *", HOUR);
    fall_behind("a1");
    assert_has(finding("autosync-held")->command, "edit appproject default");
}

static void a_window_that_has_just_gone_leaves_auto_sync_due(void **)
{
    const int two_minutes_ago = (int)fmod(now / MINUTE - 2, 60);
    fall_behind("a1");
    set_window(arena_printf(scratch, "%d * * * *", two_minutes_ago), HOUR);
    patch(KIND_APP, "a1", "{'status':{'reconciledAt':'%s'}}", ago(150));
    assert_said("a1", "deploying: auto-sync is due");
    set_window("0 0 30 2 *", 5);
    assert_said("a1", "deploying: auto-sync is due");
    patch(KIND_APP, "a1", "{'status':{'reconciledAt':'%s'}}", ago(0));
    assert_verdict("autosync-held", "warning");
}

static void a_failed_hydration_is_broken(void **)
{
    patch(KIND_APP, "a1",
          "{'status':{'sourceHydrator':{'currentOperation':{'phase':'Failed','message':'no push'}}}}");
    assert_said("a1", "!broken: hydration failed: no push");
}

static void an_old_first_retry_or_termination_is_found_at_one_look(void **)
{
    drop(KIND_APP, "a1");
    run_sync("a1", 1, "waiting for completion of hook batch/Job/migrate");
    patch(KIND_APP, "a1", "{'status':{'reconciledAt':'%s'}}", ago(0));
    assert_verdict("sync-failing", "warning");
    drop(KIND_APP, "a1");
    patch(KIND_APP, "a1",
          "{'operation':{},'status':{'reconciledAt':'%s','operationState':{'phase':'Terminating','startedAt':"
          "'%s'}}}",
          ago(0), ago(DAY));
    assert_verdict("operation-stuck", "warning");
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, setup, model_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_synced_and_healthy_is_ok),
        TEST(a_green_app_without_a_controller_is_frozen),
        TEST(a_retry_is_failing_at_once_and_warns_from_the_second),
        TEST(an_approval_is_asked_for_at_once),
        TEST(a_lost_operation_is_mended_by_a_sync),
        TEST(a_silent_sync_is_explained_by_the_log),
        TEST(a_window_is_named_with_its_end_and_raises_no_alarm),
        TEST(auto_sync_that_does_not_begin_is_a_fault),
        TEST(a_crashing_pod_makes_a_progressing_app_degraded),
        TEST(apps_that_turn_degraded_on_one_commit_are_a_finding),
        TEST(a_deletion_names_its_finalizer),
        TEST(both_sides_of_a_shared_resource_are_one_finding),
        TEST(a_bad_commit_is_named_from_the_branch),
        TEST(an_unknown_cause_is_a_finding_in_words_that_are_true_of_all),
        TEST(a_whole_cluster_is_critical),
        TEST(everything_broken_in_different_words_is_one_finding),
        TEST(a_refused_spec_blames_the_project_and_no_controller),
        TEST(the_same_words_are_one_finding_in_any_namespace),
        TEST(a_kind_that_cannot_be_listed_is_no_lost_connection),
        TEST(no_command_ends_a_sync_that_still_retries),
        TEST(a_fault_of_the_repo_server_is_mended_there),
        TEST(no_app_of_a_failed_cluster_is_ok_until_it_is_compared_again),
        TEST(an_app_without_an_excluded_resource_is_not_ok),
        TEST(a_setting_that_is_to_blame_is_named),
        TEST(a_sync_is_not_blamed_on_git_when_a_controller_is_missing),
        TEST(a_dropped_comparison_counts_once_another_app_says_why),
        TEST(an_immutable_field_is_not_synced_again),
        TEST(a_failure_without_a_reason_leads_to_the_page),
        TEST(a_sync_that_waits_is_not_called_rejected),
        TEST(a_key_that_does_not_parse_takes_the_mute_apps_over),
        TEST(a_cluster_secret_is_decoded_as_go_does),
        TEST(a_period_that_the_pods_have_not_loaded_does_not_count),
        TEST(a_set_in_error_and_a_stray_app_are_named),
        TEST(a_hold_does_not_hide_a_bad_release),
        TEST(many_degraded_apps_need_no_commit_in_common),
        TEST(an_invalid_window_is_a_fault),
        TEST(a_window_that_has_just_gone_leaves_auto_sync_due),
        TEST(a_failed_hydration_is_broken),
        TEST(an_old_first_retry_or_termination_is_found_at_one_look),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
