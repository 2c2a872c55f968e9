// The expected counts are traced through the source of the Kubernetes controllers, or taken from its tests.
#include "analysis/scalers/hpa.h"
#include "analysis/scalers/vpa.h"
#include "modelling.h"
#include "util/units.h"

// Each gives a metric's spec, then its status.
#define METRIC(type, key, identity, target, current)                                                         \
    "{'type':'" type "','" key "':{" identity ",'target':{" target "}}}",                                    \
        "{'type':'" type "','" key "':{" identity ",'current':{" current "}}}"
#define CPU(current, target)                                                                                 \
    METRIC("Resource", "resource", "'name':'cpu'", "'averageUtilization':" #target,                          \
           "'averageUtilization':" #current)
#define NAMED(type, key, target_type, field, current, target)                                                \
    METRIC(type, key, "'metric':{'name':'qps'}", "'type':'" target_type "','" field "':'" target "'",        \
           "'" field "':'" current "'")
#define UNREADABLE                                                                                           \
    "{'type':'Pods','pods':{'metric':{'name':'qps'},'target':{'averageValue':'1'}}}", "{'type':''}"

#define DEFAULT_BEHAVIOR "'behavior':{}"
#define SHRINK(select)                                                                                       \
    "'behavior':{'scaleDown':{'selectPolicy':'" select "','policies':[{'type':'Pods','value':4,"             \
    "'periodSeconds':60},{'type':'Percent','value':10,'periodSeconds':60}]}}"

typedef struct {
    int current;
    const char *metrics[4]; // spec and status of one or two
    int proposal, next;
    StepLimit limit;
    const char *spec; // beyond the bounds of 1 and 100
} Example;

static const Example EXAMPLES[] = {
    {2, {CPU(150, 50)}, 6, 4, STEP_RATE_LIMITED},
    {2, {CPU(150, 50)}, 6, 6, STEP_FREE, DEFAULT_BEHAVIOR},
    {6, {CPU(25, 50)}, 3, 3},
    {10, {CPU(55, 50)}, 10, 10},
    {10, {CPU(56, 50)}, 12, 12},
    {10, {CPU(45, 50)}, 10, 10},
    {10, {CPU(44, 50)}, 9, 9},
    {4, {CPU(44, 50)}, 4, 4},
    {10, {CPU(53, 50)}, 11, 11, STEP_FREE, "'behavior':{'scaleUp':{'tolerance':'50m'}}"},
    {3, {CPU(50, 30)}, 5, 5},
    {3, {NAMED("Pods", "pods", "AverageValue", "averageValue", "20", "15")}, 4, 4},
    {1, {NAMED("Object", "object", "Value", "value", "50", "10")}, 5, 4, STEP_RATE_LIMITED},
    {1, {NAMED("External", "external", "Value", "value", "8600m", "4400m")}, 2, 2},
    {3, {NAMED("External", "external", "AverageValue", "averageValue", "2867m", "2150m")}, 4, 4},
    {3, {NAMED("Object", "object", "AverageValue", "averageValue", "2867m", "2150m")}, 4, 4},
    {0, {NAMED("External", "external", "Value", "value", "25", "10")}, 3, 3, STEP_FREE, "'minReplicas':0"},
    {2,
     {METRIC("Resource", "resource", "'name':'memory'", "'averageValue':'100Mi'", "'averageValue':'150Mi'")},
     3,
     3},
    {2,
     {METRIC("ContainerResource", "containerResource", "'name':'cpu','container':'main'",
             "'averageUtilization':50", "'averageUtilization':100")},
     4,
     4},
    // In doubles, 28 / 50 * 25 is just above 14, and 50 * 1.1 just above 55.
    {25, {CPU(28, 50)}, 15, 15},
    {50,
     {CPU(99, 50)},
     99,
     56,
     STEP_RATE_LIMITED,
     "'behavior':{'scaleUp':{'policies':[{'type':'Percent','value':10,'periodSeconds':60}]}}"},
    {4, {CPU(35, 50), NAMED("Pods", "pods", "AverageValue", "averageValue", "7", "4")}, 7, 7},
    {4,
     {CPU(35, 50), NAMED("Pods", "pods", "AverageValue", "averageValue", "7", "4")},
     7,
     6,
     STEP_AT_MAX,
     "'maxReplicas':6"},
    {4, {CPU(25, 50), UNREADABLE}, 2, 4, STEP_NO_METRICS},
    {4, {UNREADABLE, CPU(75, 50)}, 6, 6},
    {1, {CPU(500, 50)}, 10, 4, STEP_RATE_LIMITED},
    {1, {CPU(500, 50)}, 10, 5, STEP_RATE_LIMITED, DEFAULT_BEHAVIOR},
    {80, {CPU(6, 50)}, 10, 72, STEP_RATE_LIMITED, SHRINK("Max")},
    {80, {CPU(6, 50)}, 10, 76, STEP_RATE_LIMITED, SHRINK("Min")},
    {80, {CPU(6, 50)}, 10, 80, STEP_RATE_LIMITED, SHRINK("Disabled")},
    {12, {CPU(50, 50)}, NONE, 10, STEP_AT_MAX, "'maxReplicas':10"},
    {1, {CPU(50, 50)}, NONE, 3, STEP_AT_MIN, "'minReplicas':3"},
    {0, {CPU(50, 50)}, NONE, 0, STEP_DISABLED},
};

static const Hpa *put_hpa(const Example *example)
{
    const char *const *metrics = example->metrics, *comma = metrics[2] ? "," : "";
    drop(KIND_HPA, "web");
    patch(KIND_HPA, "web",
          "{'spec':{'maxReplicas':100,'metrics':[%s%s%s]},'status':{'currentReplicas':%d,'currentMetrics':[%"
          "s%s%s]}}",
          metrics[0], comma, text_or(metrics[2], ""), example->current, metrics[1], comma,
          text_or(metrics[3], ""));
    return patch(KIND_HPA, "web", "{'spec':{%s}}", text_or(example->spec, ""));
}

static void one_sync_of_the_hpa_controller(void **)
{
    for (size_t i = 0; i < G_N_ELEMENTS(EXAMPLES); i++) {
        const Example *example = &EXAMPLES[i];
        const Forecast got = hpa_forecast(put_hpa(example), 1);
        if (got.proposal != example->proposal || got.next != example->next || got.limit != example->limit)
            fail_msg("example %zu: proposal %d, next %d, limit %u", i, got.proposal, got.next, got.limit);
    }
}

static void another_load_settles_after_the_steps_and_the_window(void **)
{
    const Forecast up = hpa_forecast(put_hpa(&(Example){2, {CPU(50, 50)}}), 3);
    assert_true(up.proposal == 6 && up.next == 4 && up.settled == 6 && up.hold_seconds == 0);
    const Forecast down = hpa_forecast(put_hpa(&(Example){6, {CPU(50, 50)}}), 0.5);
    assert_true(down.next == 3 && down.settled == 3 && down.hold_seconds == 300);
    assert_int_equal(hpa_forecast(model_only(model, KIND_HPA), 0).settled, 1);
    assert_int_equal(hpa_forecast(model_only(model, KIND_HPA), 1e30).settled, 100);
}

static void an_outside_value_does_not_fall_with_more_pods(void **)
{
    const Example whole = {2, {NAMED("External", "external", "Value", "value", "10", "10")}},
                  shared = {2, {NAMED("External", "external", "AverageValue", "averageValue", "10", "10")}};
    assert_int_equal(hpa_forecast(put_hpa(&whole), 2).settled, 100);
    assert_int_equal(hpa_forecast(put_hpa(&shared), 2).settled, 4);
}

static void a_status_that_lags_the_spec_is_not_paired_with_it(void **)
{
    put_hpa(&(Example){2, {CPU(150, 50)}});
    const Hpa *hpa = patch(KIND_HPA, "web",
                           "{'spec':{'metrics':[{'type':'Resource','resource':{'name':'memory',"
                           "'target':{'averageUtilization':50}}}]}}");
    assert_int_equal(hpa_forecast(hpa, 1).limit, STEP_NO_METRICS);
}

static void a_simulation_that_does_not_end_has_no_settled_count(void **)
{
    put_hpa(&(Example){.current = 2, .metrics = {CPU(50, 50)}});
    const Hpa *hpa = patch(
        KIND_HPA, "web",
        "{'spec':{'maxReplicas':50000,'behavior':{'scaleUp':{'policies':[{'type':'Pods','value':1}]}}}}");
    assert_int_equal(hpa_forecast(hpa, 100).settled, 179);
    assert_int_equal(hpa_forecast(hpa, 10000).settled, NONE);
}

static const Hpa *with_no_desire(const char *type, const char *status, const char *reason)
{
    return patch(KIND_HPA, "web",
                 "{'status':{'desiredReplicas':0,'conditions':[{'type':'%s','status':'%s','reason':'%s'}]}}",
                 type, status, reason);
}

static void zero_is_a_count_only_once_the_controller_has_got_that_far(void **)
{
    assert_int_equal(with_no_desire("ScalingActive", "False", "FailedGetResourceMetric")->desired, NONE);
    assert_int_equal(with_no_desire("AbleToScale", "False", "FailedGetScale")->desired, NONE);
    assert_false(with_no_desire("AbleToScale", "False", "FailedGetScale")->counted);
    assert_int_equal(with_no_desire("ScalingActive", "False", "ScalingDisabled")->desired, 0);
    assert_true(with_no_desire("ScalingActive", "False", "ScalingDisabled")->counted);
    assert_int_equal(with_no_desire("ScalingActive", "True", "ValidMetricFound")->desired, 0);
}

static void keda_is_known_by_owner_or_label(void **)
{
    const Hpa *owned = patch(KIND_HPA, "a",
                             "{'metadata':{'ownerReferences':[{'kind':'ScaledObject','name':'x'}]}}"),
              *labelled = patch(KIND_HPA, "b", "{'metadata':{'labels':{'scaledobject.keda.sh/name':'y'}}}"),
              *plain = patch(KIND_HPA, "keda-hpa-z", "{}");
    assert_string_equal(owned->scaled_object, "x");
    assert_string_equal(labelled->scaled_object, "y");
    assert_null(plain->scaled_object);
}

static void quantities_round_up_to_thousandths(void **)
{
    static const struct {
        const char *text;
        double milli;
    } VALID[] = {
        {"0", 0},
        {"1", 1000},
        {"+2", 2000},
        {"100m", 100},
        {"0.1", 100},
        {"-1.5", -1500},
        {".5", 500},
        {"5.", 5000},
        {"007", 7000},
        {"1n", 1},
        {"250u", 1},
        {"0.1m", 1},
        {"123456789n", 124},
        {"1.0001", 1001},
        {"1e-3", 1},
        {"1E3", 1e6},
        {"12e6", 12e9},
        {"1k", 1e6},
        {"1Ki", 1024000},
        {".5Ki", 512000},
        {"129M", 129e9},
        {"128Mi", 134217728000},
        {"1.5Gi", 1610612736000},
        {"1.G", 1e12},
    };
    static const char *const INVALID[] = {"",        "1K",    "1ki",   "1KB",    "0.1mi",
                                          "1i",      "1 Gi",  "1.1.M", "1+1.0M", "1e",
                                          "-3.01e-", "1e1.5", "1e3m",  "0x10",   "abc"};
    for (size_t i = 0; i < G_N_ELEMENTS(VALID); i++)
        if (parse_quantity_milli(VALID[i].text) != VALID[i].milli)
            fail_msg("%s gives %f", VALID[i].text, parse_quantity_milli(VALID[i].text));
    for (size_t i = 0; i < G_N_ELEMENTS(INVALID); i++)
        if (!isnan(parse_quantity_milli(INVALID[i])))
            fail_msg("%s is taken for a quantity", INVALID[i]);
    assert_true(parse_quantity_milli("1E") >= 9e18 && parse_quantity_milli("9Ei") >= 9e18);
}

typedef struct {
    const char *policy, *requests;
    int pods;
    double age, oom_after;
} Workers;

// The target is 1 cpu and 1000M, and the bounds are half and twice that.
static Eviction eviction(Workers workers)
{
    drop(KIND_VPA, "web");
    const Vpa *vpa =
        patch(KIND_VPA, "web",
              "{'spec':{'updatePolicy':{%s}},'status':{'recommendation':{'containerRecommendations':[{"
              "'containerName':'main','lowerBound':{'cpu':'500m','memory':'500M'},"
              "'target':{'cpu':'1','memory':'1000M'},'upperBound':{'cpu':'2','memory':'2000M'}}]}}}",
              workers.policy);
    const char *pod = arena_printf(
        scratch,
        "{'spec':{'containers':[{'name':'main','resources':{'requests':{%s}}}]},'status':{'startTime':'%s',"
        "'containerStatuses':[{'name':'main','lastState':{'terminated':{'reason':'%s','startedAt':'%s',"
        "'finishedAt':'%s'}}}]}}",
        workers.requests, ago(workers.age), workers.oom_after ? "OOMKilled" : "Error", ago(workers.oom_after),
        ago(0));
    VpaPods pods = {.follow_up.record.arena = scratch};
    decode_vpa_pods(
        &pods, json("{'items':[%s,%s]}", pod,
                    workers.pods > 1 ? pod : "{'metadata':{'deletionTimestamp':'2026-01-01T00:00:00Z'}}"));
    assert_int_equal(vpa_eviction(scratch, vpa, NULL, now).verdict,
                     vpa_mode_evicts(vpa) ? EVICTION_UNKNOWN : EVICTION_NO);
    return vpa_eviction(scratch, vpa, &pods, now).verdict;
}

#define REQUESTS(cpu, memory) "'cpu':'" cpu "','memory':'" memory "'"

static void a_vpa_evicts_outside_its_bounds(void **)
{
    assert_int_equal(eviction((Workers){"", REQUESTS("500m", "2000M"), 2}), EVICTION_NO);
    assert_int_equal(eviction((Workers){"", REQUESTS("499m", "1000M"), 2}), EVICTION_ELIGIBLE);
    assert_int_equal(eviction((Workers){"", REQUESTS("1", "2001M"), 2}), EVICTION_ELIGIBLE);
    assert_int_equal(eviction((Workers){"", "'cpu':'1'", 2}), EVICTION_ELIGIBLE);
}

static void a_vpa_evicts_old_pods_and_quick_ooms_inside_its_bounds(void **)
{
    assert_int_equal(eviction((Workers){"", REQUESTS("943m", "952M"), 2, 12 * HOUR}), EVICTION_ELIGIBLE);
    assert_int_equal(eviction((Workers){"", REQUESTS("943m", "952M"), 2, 11 * HOUR}), EVICTION_NO);
    assert_int_equal(eviction((Workers){"", REQUESTS("943m", "1000M"), 2, DAY}), EVICTION_NO);
    assert_int_equal(eviction((Workers){"", REQUESTS("1", "999M"), 2, HOUR, 9 * MINUTE}), EVICTION_ELIGIBLE);
    assert_int_equal(eviction((Workers){"", REQUESTS("1", "999M"), 2, HOUR, 11 * MINUTE}), EVICTION_NO);
    assert_int_equal(eviction((Workers){"", REQUESTS("1", "1000M"), 2, HOUR, 9 * MINUTE}), EVICTION_NO);
}

static void a_vpa_may_set_how_quick_an_oom_must_be(void **)
{
    Workers workers = {.policy = "'evictAfterOOMSeconds':1800",
                       .requests = REQUESTS("1", "999M"),
                       .pods = 2,
                       .age = HOUR,
                       .oom_after = 29 * MINUTE};
    assert_int_equal(eviction(workers), EVICTION_ELIGIBLE);
    workers.policy = "'evictAfterOOMSeconds':60";
    workers.oom_after = MINUTE;
    assert_int_equal(eviction(workers), EVICTION_NO);
}

static void pods_that_were_not_read_may_be_evicted(void **)
{
    assert_int_equal(eviction((Workers){.policy = "", .requests = REQUESTS("1", "1000M"), .pods = 2}),
                     EVICTION_NO);
    VpaPods pods = {.follow_up.record.arena = scratch};
    decode_vpa_pods(&pods, json("{'metadata':{'continue':'more'},'items':[{},{}]}"));
    const EvictionCheck check = vpa_eviction(scratch, model_only(model, KIND_VPA), &pods, now);
    assert_int_equal(check.verdict, EVICTION_UNKNOWN);
    assert_has(check.reason, "only 2 of its pods were read");
}

static void the_mode_and_the_pod_count_hold_an_eviction_back(void **)
{
    assert_int_equal(eviction((Workers){"", "", 1}), EVICTION_HELD_BACK);
    assert_int_equal(eviction((Workers){"'minReplicas':1", "", 1}), EVICTION_ELIGIBLE);
    assert_int_equal(eviction((Workers){"'updateMode':'Auto'", "", 2}), EVICTION_ELIGIBLE);
    assert_int_equal(eviction((Workers){"'updateMode':'InPlaceOrRecreate'", "", 2}), EVICTION_ELIGIBLE);
    assert_int_equal(eviction((Workers){"'updateMode':'InPlace'", "", 2}), EVICTION_NO);
    assert_int_equal(eviction((Workers){"'updateMode':'Initial'", "", 2}), EVICTION_NO);
    assert_int_equal(eviction((Workers){"'updateMode':'Off'", "", 2}), EVICTION_NO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODEL_TEST(one_sync_of_the_hpa_controller),
        MODEL_TEST(another_load_settles_after_the_steps_and_the_window),
        MODEL_TEST(an_outside_value_does_not_fall_with_more_pods),
        MODEL_TEST(a_status_that_lags_the_spec_is_not_paired_with_it),
        MODEL_TEST(keda_is_known_by_owner_or_label),
        MODEL_TEST(quantities_round_up_to_thousandths),
        MODEL_TEST(a_vpa_evicts_outside_its_bounds),
        MODEL_TEST(a_vpa_evicts_old_pods_and_quick_ooms_inside_its_bounds),
        MODEL_TEST(the_mode_and_the_pod_count_hold_an_eviction_back),
        MODEL_TEST(a_vpa_may_set_how_quick_an_oom_must_be),
        MODEL_TEST(pods_that_were_not_read_may_be_evicted),
        MODEL_TEST(a_simulation_that_does_not_end_has_no_settled_count),
        MODEL_TEST(zero_is_a_count_only_once_the_controller_has_got_that_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
