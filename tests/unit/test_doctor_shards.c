// The rules about ownership, and how findings become stories.
#include "installation.h"

#define SKIP "{'metadata':{'annotations':{'argocd.argoproj.io/skip-reconcile':'true'}}}"

static void a_sound_installation_passes_every_rule(void **)
{
    pass(MINUTE);
    assert_stories("");
    assert_int_equal(look()->passed, RULE_COUNT);
}

static void nothing_passes_when_nothing_can_be_read(void **)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        deny(kind);
    assert_int_equal(look()->unchecked->len, RULE_COUNT);
    assert_has(((const Unchecked *)look()->unchecked->pdata[0])->reason, "applications: forbidden");
}

static void one_missing_source_raises_no_alarm(void **state)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        deny(kind);
        pass(MINUTE);
        assert_stories("");
        model_teardown(state);
        installation_setup(state);
    }
}

static void unowned_apps_are_suspected_and_then_certain(void **)
{
    pods[1].clusters = "b";
    assert_verdict("cluster-unowned", "critical?");
    assert_evidence("cluster-unowned", "2 apps on d have no controller");
    pass(50);
    assert_verdict("cluster-unowned", "critical?");
    pass(10);
    assert_verdict("cluster-unowned", "critical");
    assert_string_equal(finding("cluster-unowned")->command,
                        "kubectl --context prod -n argocd rollout restart statefulset/" CONTROLLER);
    pods[1].clusters = "bd";
    pass(10);
    assert_verdict("cluster-unowned", "passed");
    pods[1].clusters = "b";
    pass(10);
    assert_verdict("cluster-unowned", "critical?");
}

static void a_pod_that_cannot_be_scraped_leaves_ownership_unchecked(void **)
{
    pods[1].clusters = NULL;
    assert_verdict("cluster-unowned", "unchecked");
    assert_verdict("cluster-multi-owner", "unchecked");
}

static void skip_reconcile_is_no_fault(void **)
{
    patch(KIND_CLUSTER, "d", SKIP);
    patch(KIND_APP, "b1", SKIP);
    patch(KIND_APP, "b1",
          "{'metadata':{'annotations':{'" REFRESH_ANNOTATION "':'normal'}},"
          "'status':{'reconciledAt':'%s','operationState':{'phase':'Running','startedAt':'%s'}}}",
          ago(DAY), ago(DAY));
    pods[1].clusters = "b";
    pods[1].ignores = "b1";
    pass(5 * MINUTE);
    assert_stories("");
}

static void a_new_app_is_not_unowned_before_the_next_scrape(void **)
{
    pass(10);
    patch(KIND_APP, "a3",
          "{'metadata':{'creationTimestamp':'%s'},'spec':{'destination':{'server':'https://a'}}}", ago(0));
    assert_verdict("cluster-unowned", "passed");
    pass(10);
    assert_verdict("cluster-unowned", "critical?");
}

static void a_bare_scale_down_is_one_certain_story(void **)
{
    set_replicas(1, 2);
    drop(KIND_POD, POD(1));
    patch(KIND_APP, "b1", "{'status':{'reconciledAt':'%s'}}", ago(HOUR));
    patch(KIND_APP, "d2", "{'operation':{'sync':{}}}");
    assert_stories("replicas-env-mismatch");
    assert_string_equal(finding("replicas-env-mismatch")->evidence,
                        "4 apps on 2 clusters have no controller: 1 pod, but " REPLICAS_VARIABLE "=2");
    assert_verdict("cluster-unowned", "critical");
    assert_verdict("shard-down", "critical");
    assert_verdict("reconcile-stale", "critical");
    assert_verdict("request-not-picked-up", "warning");
    assert_string_equal(finding("cluster-unowned")->command, finding("replicas-env-mismatch")->command);
    assert_true(g_str_has_suffix(finding("replicas-env-mismatch")->command,
                                 " scale statefulset/argocd-application-controller --replicas 2"));
}

static void one_idle_pod_is_only_a_warning(void **)
{
    set_replicas(3, 2);
    start_controller(2, HOUR, 2);
    assert_verdict("replicas-env-mismatch", "warning");
    assert_stories("replicas-env-mismatch");
}

static void pods_that_missed_a_new_count_are_named(void **)
{
    start_controller(0, 2 * HOUR, 3);
    assert_verdict("replicas-env-mismatch", "critical");
    assert_evidence("replicas-env-mismatch", "controller-0 still divides by 3");
}

static void a_workload_for_each_shard_is_no_mismatch(void **)
{
    patch(KIND_STATEFULSET, CONTROLLER,
          "{'spec':{'replicas':1,'template':{'spec':{'containers':[{'env':[{'name':'" REPLICAS_VARIABLE
          "','value':'2'},{'name':'ARGOCD_CONTROLLER_SHARD','value':'0'}]}]}}},"
          "'status':{'replicas':1,'updatedReplicas':1}}");
    assert_verdict("replicas-env-mismatch", "passed");
}

// From 2 to 3: the new pod 2 has c, which pod 0 has not yet given up, and nobody has d.
static void begin_rollout(void)
{
    pass(10);
    set_replicas(3, 3);
    patch(KIND_STATEFULSET, CONTROLLER, "{'status':{'updatedReplicas':2}}");
    start_controller(1, 0, 3);
    start_controller(2, 0, 3);
    pods[1].clusters = "b";
    pods[2].clusters = "c";
}

static void a_rollout_in_progress_is_no_fault(void **)
{
    begin_rollout();
    pass(3 * MINUTE);
    assert_stories("");
    assert_verdict("cluster-unowned", "unchecked");
    assert_verdict("cluster-multi-owner", "unchecked");
    assert_verdict("replicas-env-mismatch", "unchecked");
    start_controller(0, 0, 3);
    pods[0].clusters = "ad";
    set_replicas(3, 3);
    pass(10);
    assert_stories("");
    assert_verdict("cluster-unowned", "passed");
}

static void a_rollout_that_is_stuck_is_no_excuse(void **)
{
    begin_rollout();
    pass(11 * MINUTE);
    assert_verdict("replicas-env-mismatch", "critical");
    assert_verdict("cluster-unowned", "critical");
}

static void scale_dynamic_to_three(void)
{
    go_dynamic();
    pass(10);
    patch(KIND_DEPLOYMENT, CONTROLLER, "{'spec':{'replicas':3},'status':{'replicas':3,'updatedReplicas':3}}");
    start_dynamic_controller(2, 0);
    set_heartbeats(3, 0);
    pods[2].clusters = "c";
}

static void old_dynamic_pods_divide_by_the_old_count(void **)
{
    scale_dynamic_to_three();
    pass(10);
    assert_stories("dynamic-replicas-stale");
    assert_evidence("dynamic-replicas-stale", "scaled to 3, but 2 old pods still divide by 2");
    assert_verdict("cluster-multi-owner", "critical");
    assert_has(finding("dynamic-replicas-stale")->command, "rollout restart deployment/" CONTROLLER);
}

static void old_dynamic_pods_are_harmless_where_the_pins_hold(void **)
{
    set_cluster("c", "shard", "0");
    set_cluster("d", "shard", "1");
    scale_dynamic_to_three();
    pods[2].clusters = "";
    pass(10);
    assert_verdict("dynamic-replicas-stale", "info");
    start_dynamic_controller(0, 0);
    start_dynamic_controller(1, 0);
    pass(10);
    assert_verdict("dynamic-replicas-stale", "passed");
    assert_verdict("replicas-env-mismatch", "passed");
}

static void new_dynamic_pods_may_wait_for_their_shards(void **)
{
    go_dynamic();
    drop(KIND_POD, POD(1));
    start_dynamic_controller(2, 0);
    pass(30);
    assert_stories("");
    pass(2 * MINUTE);
    assert_non_null(finding("shard-down"));
}

static void set_unready(const char *pod, double age)
{
    patch(KIND_POD, pod,
          "{'status':{'conditions':[{'type':'Ready','status':'False','lastTransitionTime':'%s'}]}}",
          ago(age));
}

static void a_shard_is_down_after_two_minutes(void **)
{
    set_unready(POD(1), 110);
    assert_verdict("shard-down", "critical?");
    pass(20);
    assert_verdict("shard-down", "critical");
    assert_int_equal(finding("shard-down")->apps->len, 4);
}

static void a_pod_that_never_finishes_terminating_is_no_rollout(void **)
{
    patch(KIND_POD, POD(1), "{'metadata':{'deletionTimestamp':'%s'}}", ago(0));
    pass(MINUTE);
    assert_stories("");
    pass(MINUTE);
    assert_stories("shard-down");
    assert_verdict("cluster-unowned", "critical");
}

static void a_pod_that_a_scale_down_stops_is_not_called_stuck(void **)
{
    set_replicas(1, 2);
    patch(KIND_POD, POD(1), "{'metadata':{'deletionTimestamp':'%s'}}", ago(0));
    assert_evidence("shard-down", "shard 1 has no pod");
    pass(MINUTE);
    assert_evidence("shard-down", "should have been gone");
}

static void a_shard_without_apps_may_be_down(void **)
{
    set_cluster("b", "shard", "0");
    set_cluster("d", "shard", "0");
    pods[0].clusters = "abcd";
    pods[1].clusters = "";
    set_unready(POD(1), HOUR);
    assert_verdict("shard-down", "passed");
}

static void an_old_heartbeat_is_a_shard_down(void **)
{
    go_dynamic();
    set_heartbeats(2, 55);
    assert_verdict("shard-down", "passed");
    set_heartbeats(2, 65);
    assert_verdict("shard-down", "critical");
}

static void two_owners_are_suspected_and_then_certain(void **)
{
    pods[0].clusters = "abcd";
    assert_verdict("cluster-multi-owner", "critical?");
    assert_evidence("cluster-multi-owner", "controller-0, controller-1");
    pass(MINUTE);
    assert_verdict("cluster-multi-owner", "critical");
    assert_stories("cluster-multi-owner");
}

static void a_terminating_pod_is_no_second_owner(void **)
{
    pods[0].clusters = "abcd";
    patch(KIND_POD, POD(1), "{'metadata':{'deletionTimestamp':'%s'}}", ago(0));
    assert_verdict("cluster-multi-owner", "passed");
}

static void a_bad_destination_is_named_as_that(void **)
{
    patch(KIND_APP, "lost",
          "{'spec':{'destination':{'name':'nowhere'}},'status':{'conditions':[{'type':'InvalidSpecError',"
          "'message':'unable to find destination server: there are no clusters with this name: nowhere'}]}}");
    pods[0].more = pods[1].more = "argocd_app_info{namespace='argocd',name='lost',dest_server=''} 1\n";
    assert_stories("apps-broken");
    assert_has(finding("apps-broken")->fix, "exactly one registered cluster");
}

static void two_secrets_for_one_server(void **)
{
    set_cluster("d-copy", "server", "https://d:8443");
    assert_verdict("duplicate-cluster-server", "passed");
    set_cluster("d-copy", "server", "https://d/");
    assert_verdict("duplicate-cluster-server", "warning");
    set_cluster("d-copy", "shard", "1");
    assert_verdict("duplicate-cluster-server", "critical");
}

static void pins_must_name_a_shard(void **)
{
    static const char *const CASES[][2] = {
        {"1", "passed"},    {"", "passed"},     {"2", "warning"},
        {"1\n", "warning"}, {"one", "warning"}, {"-1", "critical"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        set_cluster("d", "shard", CASES[i][0]);
        assert_verdict("shard-pin-invalid", CASES[i][1]);
    }
}

static void a_bad_pin_explains_only_its_own_cluster(void **)
{
    set_cluster("d", "shard", "-1");
    pods[1].clusters = "b";
    assert_stories("shard-pin-invalid");
    pods[0].clusters = "a";
    pass(10);
    assert_stories("shard-pin-invalid cluster-unowned");
}

static void a_shard_with_twice_the_memory_is_noted(void **)
{
    pods[0].memory = 1e9;
    pods[1].memory = 1.9e9;
    assert_verdict("shard-imbalance", "unchecked");
    pass(MINUTE);
    assert_verdict("shard-imbalance", "passed");
    pods[1].memory = 2.1e9;
    pass(10);
    assert_verdict("shard-imbalance", "info");
    pods[1].depth = 50;
    pods[1].work = 20;
    pass(MINUTE);
    assert_verdict("shard-imbalance", "warning");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DOCTOR_TEST(a_sound_installation_passes_every_rule),
        DOCTOR_TEST(nothing_passes_when_nothing_can_be_read),
        DOCTOR_TEST(one_missing_source_raises_no_alarm),
        DOCTOR_TEST(unowned_apps_are_suspected_and_then_certain),
        DOCTOR_TEST(a_pod_that_cannot_be_scraped_leaves_ownership_unchecked),
        DOCTOR_TEST(skip_reconcile_is_no_fault),
        DOCTOR_TEST(a_new_app_is_not_unowned_before_the_next_scrape),
        DOCTOR_TEST(a_bare_scale_down_is_one_certain_story),
        DOCTOR_TEST(one_idle_pod_is_only_a_warning),
        DOCTOR_TEST(pods_that_missed_a_new_count_are_named),
        DOCTOR_TEST(a_workload_for_each_shard_is_no_mismatch),
        DOCTOR_TEST(a_rollout_in_progress_is_no_fault),
        DOCTOR_TEST(a_rollout_that_is_stuck_is_no_excuse),
        DOCTOR_TEST(old_dynamic_pods_divide_by_the_old_count),
        DOCTOR_TEST(old_dynamic_pods_are_harmless_where_the_pins_hold),
        DOCTOR_TEST(new_dynamic_pods_may_wait_for_their_shards),
        DOCTOR_TEST(a_shard_is_down_after_two_minutes),
        DOCTOR_TEST(a_pod_that_never_finishes_terminating_is_no_rollout),
        DOCTOR_TEST(a_pod_that_a_scale_down_stops_is_not_called_stuck),
        DOCTOR_TEST(a_shard_without_apps_may_be_down),
        DOCTOR_TEST(an_old_heartbeat_is_a_shard_down),
        DOCTOR_TEST(two_owners_are_suspected_and_then_certain),
        DOCTOR_TEST(a_terminating_pod_is_no_second_owner),
        DOCTOR_TEST(a_bad_destination_is_named_as_that),
        DOCTOR_TEST(two_secrets_for_one_server),
        DOCTOR_TEST(pins_must_name_a_shard),
        DOCTOR_TEST(a_bad_pin_explains_only_its_own_cluster),
        DOCTOR_TEST(a_shard_with_twice_the_memory_is_noted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
