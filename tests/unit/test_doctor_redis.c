// The rules about Redis and those who use it.
#include "installation.h"

static void over_five_percent_of_failures_count(void **)
{
    pods[0].redis_failures = 0.5;
    pass(MINUTE);
    assert_verdict("redis-failing", "passed");
    pods[0].redis_failures = pods[1].redis_failures = 1;
    pass(MINUTE);
    assert_verdict("redis-failing", "critical");
    assert_stories("redis-failing");
}

static void a_few_failures_are_not_enough(void **)
{
    pods[0].redis_requests = 0;
    pods[0].redis_failures = 0.3;
    pass(10);
    pods[0].redis_failures = 0;
    pods[0].redis_requests = 0.1;
    assert_verdict("redis-failing", "unchecked");
    pass(2 * MINUTE);
    assert_verdict("redis-failing", "passed");
}

static void a_pod_older_than_the_password_is_named(void **)
{
    KeyValues *secret = RECORD_NEW(KeyValues, 0, "argocd", REDIS);
    decode_secret(secret, json("{'metadata':{'creationTimestamp':'%s'}}", ago(MINUTE)));
    model_put(model, KIND_SECRET, secret, now);
    pods[0].redis_failures = 10;
    pass(10);
    assert_evidence("redis-failing", "started before the password last changed");
}

static void a_replica_or_a_lonely_master_cannot_be_written_to(void **)
{
    set_redis_info("min_slaves_good_slaves:1");
    assert_verdict("redis-no-writable-master", "passed");
    set_redis_info("min_slaves_good_slaves:0");
    assert_verdict("redis-no-writable-master", "critical?");
    set_redis_info("role:slave");
    pods[0].redis_failures = 10;
    pass(MINUTE);
    assert_verdict("redis-no-writable-master", "critical");
    assert_stories("redis-no-writable-master");
}

static void being_locked_out_of_redis_says_nothing_about_argo_cd(void **)
{
    deny(KIND_REDIS);
    deny(KIND_CACHE_ENTRY);
    assert_verdict("redis-no-writable-master", "unchecked");
    assert_verdict("redis-memory-pressure", "unchecked");
    assert_verdict("redis-cache-lost", "unchecked");
    assert_verdict("redis-failing", "passed");
}

static void a_fifth_of_the_trees_may_be_missing(void **)
{
    set_redis_info("uptime_in_seconds:30");
    model_remove(model, KIND_CACHE_ENTRY, "app|resources-tree|a1|1.8.3.gz");
    assert_verdict("redis-cache-lost", "passed");
    model_remove(model, KIND_CACHE_ENTRY, "app|resources-tree|a2|1.8.3.gz");
    put_cache_key("app|resources-tree|b1|1|1.8.3.gz");
    put_cache_key("app|resources-tree|deleted|1.8.3.gz");
    assert_verdict("redis-cache-lost", "warning");
    assert_evidence("redis-cache-lost",
                    "2 of 8 apps have no resource tree in the cache; Redis restarted 30s ago");
}

static void memory_is_held_against_both_limits(void **)
{
    set_redis_info("used_memory_rss:3400000000\nused_memory:890\nmaxmemory:1000");
    assert_verdict("redis-memory-pressure", "passed");
    set_redis_info("used_memory:910\nmaxmemory:1000");
    assert_verdict("redis-memory-pressure", "warning");
    set_redis_info("used_memory_rss:3500000000\nmaxmemory:0");
    assert_verdict("redis-memory-pressure", "warning");
    set_oom_killed(REDIS "-x", REDIS, MINUTE, 1);
    assert_verdict("redis-memory-pressure", "critical");
}

static void only_new_evictions_count(void **)
{
    model_remove(model, KIND_REDIS, "redis");
    set_redis_info("evicted_keys:500");
    assert_verdict("redis-memory-pressure", "unchecked");
    pass(MINUTE);
    assert_verdict("redis-memory-pressure", "passed");
    set_redis_info("evicted_keys:501");
    assert_verdict("redis-memory-pressure", "warning");
}

static void compression_must_agree_between_pods_not_between_keys(void **)
{
    put_cache_key("app|resources-tree|a1|1.8.3");
    start_pod(REPO_SERVER "-x", REPO_SERVER, HOUR, "{'name':'REDIS_COMPRESSION','value':'gzip'}");
    assert_verdict("redis-compression-mismatch", "passed");
    start_pod(REPO_SERVER "-x", REPO_SERVER, HOUR, "{'name':'REDIS_COMPRESSION','value':'none'}");
    assert_verdict("redis-compression-mismatch", "warning");
}

static void a_repo_server_is_excused_up_to_3_5_0(void **)
{
    static const char *const VERDICTS[][2] = {{"v2.12.3", "unchecked"}, {"v3.4.3", "unchecked"},
                                              {"v3.5.0", "unchecked"},  {"v3.5.1", "critical"},
                                              {"v3.5.10", "critical"},  {"v3.6.0", "critical"}};
    for (size_t i = 0; i < G_N_ELEMENTS(VERDICTS); i++) {
        patch(KIND_POD, REPO_SERVER "-x", "{'spec':{'containers':[{'image':'argocd:%s'}]}}", VERDICTS[i][0]);
        repo_server_metrics =
            arena_printf(scratch, "argocd_redis_request_total{failed=\"true\"} %zu\n", 100 * (2 * i + 1));
        pass(10);
        repo_server_metrics =
            arena_printf(scratch, "argocd_redis_request_total{failed=\"true\"} %zu\n", 100 * (2 * i + 2));
        now += 10;
        assert_verdict("redis-failing", VERDICTS[i][1]);
    }
}

static void another_applications_redis_is_not_judged(void **)
{
    deny(KIND_METRICS);
    start_pod("shop-redis-0", "shop-redis", HOUR, "");
    set_oom_killed("shop-redis-0", "shop-redis", MINUTE, 1);
    assert_verdict("redis-memory-pressure", "passed");
    deny(KIND_REDIS);
    patch(KIND_STATEFULSET, "shop-redis",
          "{'spec':{'replicas':3,'template':{'metadata':{'labels':{'app':'shop-redis'}}}}}");
    assert_verdict("component-down", "passed");
    patch(KIND_STATEFULSET, "shop-redis", "{'status':{'readyReplicas':3}}");
    patch(KIND_DEPLOYMENT, REDIS, "{'status':{'readyReplicas':0}}");
    assert_verdict("component-down", "critical");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DOCTOR_TEST(over_five_percent_of_failures_count),
        DOCTOR_TEST(a_few_failures_are_not_enough),
        DOCTOR_TEST(a_pod_older_than_the_password_is_named),
        DOCTOR_TEST(a_replica_or_a_lonely_master_cannot_be_written_to),
        DOCTOR_TEST(being_locked_out_of_redis_says_nothing_about_argo_cd),
        DOCTOR_TEST(a_fifth_of_the_trees_may_be_missing),
        DOCTOR_TEST(memory_is_held_against_both_limits),
        DOCTOR_TEST(only_new_evictions_count),
        DOCTOR_TEST(compression_must_agree_between_pods_not_between_keys),
        DOCTOR_TEST(a_repo_server_is_excused_up_to_3_5_0),
        DOCTOR_TEST(another_applications_redis_is_not_judged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
