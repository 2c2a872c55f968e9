// The rules about queues, workers and the components that they wait for.
#include "decode/cache.h"
#include "installation.h"

static void a_worker_on_one_item_for_five_minutes_is_wedged(void **)
{
    pods[0].longest_running = 290;
    pass(10);
    assert_verdict("worker-wedged", "passed");
    pods[0].longest_running = 310;
    pass(10);
    assert_verdict("worker-wedged", "critical");
}

static void a_longer_repo_timeout_allows_longer_work(void **)
{
    start_pod(POD(0), CONTROLLER, HOUR,
              "{'name':'ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER_TIMEOUT_SECONDS','value':'300'}");
    pods[0].longest_running = 800;
    pass(10);
    assert_verdict("worker-wedged", "passed");
}

static void an_empty_queue_that_finishes_nothing_is_wedged(void **)
{
    pods[0].adds = pods[0].done = 0;
    pass(5 * MINUTE);
    assert_verdict("worker-wedged", "unchecked");
    pass(2 * MINUTE);
    assert_verdict("worker-wedged", "critical");
}

static void saturate(Exporter *pod)
{
    pod->depth = 200;
    pod->adds = pod->done = 10;
    pod->work = 2;
    pod->wait = 20;
}

static void a_queue_that_stays_deep_is_saturated(void **)
{
    saturate(&pods[0]);
    assert_verdict("queue-saturated", "unchecked");
    pass(10);
    assert_verdict("queue-saturated", "warning?");
    assert_evidence("queue-saturated",
                    "200 items in the refresh queue of controller-0, with 20 workers 100% busy");
    pass(6 * MINUTE);
    assert_verdict("queue-saturated", "warning");
    pods[0].wait = 200;
    pass(90);
    assert_verdict("queue-saturated", "critical");
}

static void a_deep_queue_with_idle_workers_and_short_waits_is_not(void **)
{
    saturate(&pods[0]);
    pods[0].work = 1.6;
    pass(7 * MINUTE);
    assert_verdict("queue-saturated", "passed");
}

static void a_queue_that_drains_is_no_fault(void **)
{
    pass(MINUTE);
    for (int burst = 0; burst < 3; burst++) {
        saturate(&pods[0]);
        for (int depth = 1200; depth >= 0; depth -= 100) {
            pods[0].adds = depth == 1200 ? 130 : 0;
            pods[0].depth = depth;
            pass(10);
            assert_stories("");
        }
    }
}

static void a_storm_is_one_story_with_the_queues_that_it_fills(void **)
{
    pods[0].reconciles = pods[1].reconciles = 5;
    saturate(&pods[0]);
    saturate(&pods[1]);
    pass(20);
    assert_verdict("reconcile-storm", "unchecked");
    pass(20);
    assert_verdict("reconcile-storm", "warning?");
    pass(5 * MINUTE);
    assert_verdict("reconcile-storm", "warning");
    assert_evidence("reconcile-storm", "the suspect is ReplicaSet.apps");
    assert_has(finding("reconcile-storm")->fix, "ignoreResourceUpdates.apps_ReplicaSet");
    assert_stories("reconcile-storm");
    assert_int_equal(look()->findings->len, 4 + 2);
}

static void a_storm_on_any_cluster_of_a_shard_explains_its_queue(void **)
{
    saturate(&pods[0]);
    for (int step = 0; step < 6; step++) {
        pods[0].more =
            arena_printf(scratch, "argocd_app_reconcile_count{dest_server='https://c'} %d\n", 50 * step);
        pass(10);
    }
    assert_verdict("queue-saturated", "warning?");
    assert_stories("reconcile-storm");
}

static void under_one_reconcile_a_second_is_no_storm(void **)
{
    pods[0].reconciles = 0.9;
    pass(6 * MINUTE);
    assert_verdict("reconcile-storm", "passed");
}

static void a_cluster_is_unreachable_after_two_minutes(void **)
{
    pods[1].connected = 0;
    assert_verdict("cluster-unreachable", "critical?");
    pass(2 * MINUTE);
    assert_verdict("cluster-unreachable", "critical");
}

static void a_cached_connection_error_is_certain_and_shown(void **)
{
    pods[1].connected = 0;
    put_follow_up(KIND_CLUSTER_INFO, "https://d", sizeof(ClusterInfo), decode_cluster_info,
                  json("{'connectionState':{'status':'Failed','message':'i/o timeout'}}"));
    assert_verdict("cluster-unreachable", "critical");
    assert_evidence("cluster-unreachable", "d cannot be reached: i/o timeout");
}

static void a_first_sync_may_take_ten_minutes_and_a_cache_may_be_old(void **)
{
    pods[0].cache_age = 11 * HOUR;
    assert_verdict("cluster-unreachable", "passed");
    pods[1].cache_age = -1;
    pass(9 * MINUTE);
    assert_verdict("cluster-unreachable", "unchecked");
    pass(2 * MINUTE);
    assert_verdict("cluster-unreachable", "critical");
}

static void over_ten_pending_requests_are_a_backlog(void **)
{
    repo_server_metrics = "argocd_repo_pending_request_total{repo=\"https://git/apps\"} 10\n";
    assert_verdict("repo-server-backlog", "passed");
    repo_server_metrics = "argocd_repo_pending_request_total{repo=\"https://git/apps\"} 11\n";
    assert_verdict("repo-server-backlog", "warning?");
    pass(3 * MINUTE);
    assert_verdict("repo-server-backlog", "warning");
}

static void without_its_metrics_five_deadlines_are_a_backlog(void **)
{
    static const char *const APPS[] = {"a1", "a2", "b1", "b2", "c1"};
    deny(KIND_REPO_METRICS);
    for (size_t i = 0; i < G_N_ELEMENTS(APPS); i++) {
        assert_verdict("repo-server-backlog", "unchecked");
        patch(KIND_APP, APPS[i],
              "{'status':{'conditions':[{'type':'ComparisonError','message':'code = DeadlineExceeded'}]}}");
    }
    assert_verdict("repo-server-backlog", "critical");
    assert_stories("repo-server-backlog");
}

static void an_oom_kill_counts_for_an_hour(void **)
{
    set_oom_killed(POD(0), CONTROLLER, 61 * MINUTE, 5);
    assert_verdict("component-oom", "passed");
    set_oom_killed(POD(0), CONTROLLER, 59 * MINUTE, 1);
    assert_verdict("component-oom", "warning");
    set_oom_killed(POD(0), CONTROLLER, 59 * MINUTE, 5);
    assert_verdict("component-oom", "critical");
}

static void memory_near_the_limit_is_a_warning(void **)
{
    pods[0].memory = 0.89 * 4096 * MIB;
    assert_verdict("component-oom", "passed");
    pods[0].memory = 0.91 * 4096 * MIB;
    pass(10);
    assert_verdict("component-oom", "warning");
}

static void a_repo_server_with_no_ready_pod_is_down(void **)
{
    patch(KIND_DEPLOYMENT, REPO_SERVER, "{'spec':{'replicas':3},'status':{'replicas':4,'readyReplicas':1}}");
    assert_verdict("component-down", "passed");
    patch(KIND_DEPLOYMENT, REPO_SERVER, "{'spec':{'replicas':0},'status':{'readyReplicas':null}}");
    patch(KIND_APP, "a1",
          "{'status':{'conditions':[{'type':'ComparisonError','message':'connection refused'}]}}");
    saturate(&pods[1]);
    pass(10);
    assert_stories("component-down");
    assert_evidence("component-down", "a1 cannot be compared");
    assert_string_equal(finding("component-down")->command,
                        "kubectl --context prod -n argocd scale deployment/" REPO_SERVER " --replicas 3");
}

static void a_cause_keeps_to_its_own_component(void **)
{
    patch(KIND_DEPLOYMENT, REPO_SERVER, "{'status':{'readyReplicas':0}}");
    set_oom_killed(POD(0), CONTROLLER, MINUTE, 5);
    assert_stories("component-oom component-down");
    start_controller(0, HOUR, 2);
    set_oom_killed(REPO_SERVER "-x", REPO_SERVER, MINUTE, 5);
    assert_stories("component-oom");
}

static void the_leftover_of_a_replaced_redis_is_not_down(void **)
{
    deny(KIND_REDIS);
    patch(KIND_SERVICE, REDIS, "{}");
    patch(KIND_DEPLOYMENT, REDIS, "{'spec':{'replicas':0},'status':{'readyReplicas':0}}");
    start_pod(POD(1), CONTROLLER, 10 * MINUTE, "{'name':'REDIS_SERVER','value':'" REDIS ".argocd.svc:6379'}");
    assert_verdict("component-down", "critical");
    start_pod(POD(1), CONTROLLER, 10 * MINUTE, "{'name':'REDIS_SERVER','value':'cache.example.com:6379'}");
    assert_verdict("component-down", "passed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DOCTOR_TEST(a_worker_on_one_item_for_five_minutes_is_wedged),
        DOCTOR_TEST(a_longer_repo_timeout_allows_longer_work),
        DOCTOR_TEST(an_empty_queue_that_finishes_nothing_is_wedged),
        DOCTOR_TEST(a_queue_that_stays_deep_is_saturated),
        DOCTOR_TEST(a_deep_queue_with_idle_workers_and_short_waits_is_not),
        DOCTOR_TEST(a_queue_that_drains_is_no_fault),
        DOCTOR_TEST(a_storm_is_one_story_with_the_queues_that_it_fills),
        DOCTOR_TEST(a_storm_on_any_cluster_of_a_shard_explains_its_queue),
        DOCTOR_TEST(under_one_reconcile_a_second_is_no_storm),
        DOCTOR_TEST(a_cluster_is_unreachable_after_two_minutes),
        DOCTOR_TEST(a_cached_connection_error_is_certain_and_shown),
        DOCTOR_TEST(a_first_sync_may_take_ten_minutes_and_a_cache_may_be_old),
        DOCTOR_TEST(over_ten_pending_requests_are_a_backlog),
        DOCTOR_TEST(without_its_metrics_five_deadlines_are_a_backlog),
        DOCTOR_TEST(an_oom_kill_counts_for_an_hour),
        DOCTOR_TEST(memory_near_the_limit_is_a_warning),
        DOCTOR_TEST(a_repo_server_with_no_ready_pod_is_down),
        DOCTOR_TEST(a_cause_keeps_to_its_own_component),
        DOCTOR_TEST(the_leftover_of_a_replaced_redis_is_not_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
