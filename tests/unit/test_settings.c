// The expected values are those of util/env and util/cache in each named release of Argo CD.
#include "analysis/fleet/redis_address.h"
#include "modelling.h"

static Lookup controller(const char *version, const char *env)
{
    const Pod *pod =
        patch(KIND_POD, "controller-0",
              "{'metadata':{'labels':{'app':'application-controller'},'annotations':{'shards':'4'}},"
              "'spec':{'containers':[{'image':'argocd:%s','env':[%s]}]}}",
              version, env);
    return (Lookup){.arena = scratch, .snapshot = model_peek(model), .container = &pod->container};
}

static void a_period_is_read_as_that_release_reads_it(void **)
{
    static const struct {
        const char *version, *text;
        int seconds;
    } PERIODS[] = {
        {"v3.4.3", "1d", DAY},  {"latest", "7d", 7 * DAY}, {"v3.4.3", "1h30m", 5400},
        {"v3.4.3", "0", 0},     {"v3.4.3", "1d12h", 120},  {"v3.4.3", "1.5d", 120},
        {"v3.4.3", "300", 120}, {"v3.4.3", "-5m", 120},    {"v3.2.12", "1d", 120},
        {"v3.1.8", "1d", DAY},  {"v3.1.7", "1d", 120},     {"v3.0.19", "1d", DAY},
        {"v3.0.18", "1d", 120}, {"v2.14.20", "1d", DAY},   {"v2.14.19", "1d", 180},
        {"v2.12.3", "1d", DAY}, {"v2.12.3", "1h30m", 180}, {"v2.12.3", "0", 180},
        {"v2.12.3", "0s", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(PERIODS); i++) {
        const Lookup lookup = controller(PERIODS[i].version,
                                         arena_printf(scratch,
                                                      "{'name':'ARGOCD_RECONCILIATION_TIMEOUT','value':'%s'},"
                                                      "{'name':'ARGOCD_RECONCILIATION_JITTER','value':'0s'}",
                                                      PERIODS[i].text));
        if (controller_settings(&lookup).resync != PERIODS[i].seconds)
            fail_msg("%s in %s gives %.0f", PERIODS[i].text, PERIODS[i].version,
                     controller_settings(&lookup).resync);
    }
    const Lookup jittery = controller("v3.4.3", "{'name':'ARGOCD_RECONCILIATION_JITTER','value':'1d'}");
    assert_near(controller_settings(&jittery).resync, 120 + DAY);
}

static void only_the_word_true_turns_a_variable_on(void **)
{
    Lookup lookup = controller("v3.4.3", "{'name':'ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION','value':'1'}");
    assert_false(controller_settings(&lookup).dynamic);
    lookup = controller("v3.4.3", "{'name':'ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION','value':'TRUe'}");
    assert_true(controller_settings(&lookup).dynamic);
}

static void a_setting_may_come_from_an_annotation(void **)
{
    const char *env =
        "{'name':'" REPLICAS_VARIABLE
        "','valueFrom':{'fieldRef':{'fieldPath':'metadata.annotations[\\u0027shards\\u0027]'}}}";
    const Lookup lookup = controller("v3.4.3", env);
    assert_int_equal(controller_settings(&lookup).replicas, 4);
}

static void use_redis(const char *variable, const char *address)
{
    controller("v3.4.3", arena_printf(scratch, "{'name':'%s','value':'%s'}", variable, address));
}

static bool counts(const char *name, const char *labels)
{
    return is_argo_redis(snapshot(), patch(KIND_POD, name, "{'metadata':{'labels':{%s}}}", labels));
}

static void argo_cds_redis_is_the_one_behind_its_address(void **)
{
    patch(KIND_SERVICE, "cache", "{'spec':{'selector':{'app':'shared-redis'}}}");
    use_redis("REDIS_SERVER", "cache.argocd.svc.cluster.local:6379");
    assert_true(counts("shared-redis-0", "'app':'shared-redis'"));
    assert_false(counts("cache-of-shop-0", "'app':'shop-redis'"));
    assert_false(counts("argocd-redis-x", "'app':'argocd-redis','app.kubernetes.io/part-of':'argocd'"));
    use_redis("REDIS_SERVER", "shared-redis.cache.example.com:6379");
    assert_false(counts("shared-redis-0", ""));
    use_redis("REDIS_SERVER", "cache.elsewhere.svc:6379");
    assert_false(counts("shared-redis-0", ""));
}

static void haproxy_and_sentinels_lead_to_their_own_redis(void **)
{
    patch(KIND_SERVICE, "gitops-redis-ha-haproxy", "{'spec':{'selector':{'app':'redis-ha-haproxy'}}}");
    patch(KIND_SERVICE, "gitops-redis-ha-announce-0", "{'spec':{'selector':{'pod-name':'0'}}}");
    use_redis("REDIS_SERVER", "gitops-redis-ha-haproxy:6379");
    assert_true(counts("gitops-redis-ha-server-1", "'app':'redis-ha'"));
    assert_false(counts("shop-redis-ha-server-1", "'app':'redis-ha'"));
    use_redis("REDIS_SENTINEL_HOSTS", "gone:26379, gitops-redis-ha-announce-0:26379");
    assert_true(counts("gitops-redis-ha-server-1", ""));
    assert_false(counts("shop-redis-ha-server-1", ""));
}

static void without_the_services_names_and_labels_tell(void **)
{
    deny(KIND_SERVICE);
    use_redis("REDIS_SERVER", "team-redis:6379");
    assert_true(counts("team-redis-x", "'app':'redis'"));
    assert_true(counts("other-x", "'app':'redis','app.kubernetes.io/part-of':'argocd'"));
    assert_false(counts("shop-redis-x", "'app':'redis'"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODEL_TEST(a_period_is_read_as_that_release_reads_it),
        MODEL_TEST(only_the_word_true_turns_a_variable_on),
        MODEL_TEST(a_setting_may_come_from_an_annotation),
        MODEL_TEST(argo_cds_redis_is_the_one_behind_its_address),
        MODEL_TEST(haproxy_and_sentinels_lead_to_their_own_redis),
        MODEL_TEST(without_the_services_names_and_labels_tell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
