// Two pods with a limit of 4 GiB: the first has the clusters a and c, the second b and d.
#include "analysis/simulation/sizing.h"
#include "installation.h"

// Each pod uses 1000 MiB, and 100 MiB for each thousand resources.
static void load(int a, int b, int c, int d)
{
    const int thousands[] = {a, b, c, d};
    for (int pod = 0; pod < 2; pod++) {
        pods[pod].memory = (1000.0 + 100 * (thousands[pod] + thousands[pod + 2])) * MIB;
        pods[pod].more = arena_printf(scratch,
                                      "argocd_cluster_api_resource_objects{server='https://%c'} %d000\n"
                                      "argocd_cluster_api_resource_objects{server='https://%c'} %d000\n",
                                      'a' + pod, thousands[pod], 'c' + pod, thousands[pod + 2]);
    }
}

static const Simulation *try_replicas(int replicas)
{
    pass(10);
    Fleet *fleet = fleet_begin(scratch, snapshot());
    fleet_work(scratch, fleet, NO_DEADLINE);
    WhatIf change = WHAT_IF_NOTHING;
    change.replicas = replicas;
    return simulate(scratch, fleet, change, NULL);
}

static double mebibytes(const Simulation *simulation, int shard)
{
    return round(((const ShardLoad *)simulation->shards->pdata[shard])->memory / MIB);
}

static void memory_moves_with_the_clusters_and_the_base_stays(void **)
{
    load(12, 1, 8, 3);
    const Simulation *four = try_replicas(4), *one = try_replicas(1);
    assert_near(mebibytes(four, 0), 2200);
    assert_near(mebibytes(four, 3), 1300);
    assert_near(mebibytes(one, 0), 3400);
    assert_true(isnan(mebibytes(one, 1)));
    assert_true(one->sizing->fine_now);
    assert_int_equal(one->sizing->advice.replicas, NONE);
}

static void slices_give_the_same_simulation(void **)
{
    load(8, 1, 4, 1);
    const Fleet *fleet = try_replicas(2)->fleet;
    WhatIf change = WHAT_IF_NOTHING;
    change.replicas = 40;
    change.added_apps = 5;
    change.algorithm = algorithm_named("consistent-hashing");
    Simulator *simulator = simulator_new(scratch, fleet, change, NULL);
    const Simulation *sliced = NULL;
    int slices = 0;
    for (; !sliced; slices++)
        sliced = simulator_work(simulator, 0);
    const Simulation *at_once = simulate(scratch, fleet, change, NULL);
    assert_true(slices > sliced->spread.samples);
    assert_int_equal(sliced->moved.apps, at_once->moved.apps);
    assert_int_equal(sliced->spread.landing_shards, at_once->spread.landing_shards);
    assert_int_equal(sliced->alternatives->len, ALGORITHM_COUNT);
    assert_int_equal(sliced->sizing->advice.replicas, 1);
}

static void fewer_replicas_are_named_when_they_would_do(void **)
{
    load(8, 1, 4, 1);
    const Sizing *sizing = try_replicas(2)->sizing;
    assert_true(sizing->fine_now);
    assert_int_equal(sizing->advice.replicas, 1);
}

static void a_full_pod_is_relieved_without_more_replicas(void **)
{
    load(14, 1, 14, 1);
    const Sizing *sizing = try_replicas(2)->sizing;
    assert_false(sizing->fine_now);
    assert_int_equal(sizing->advice.replicas, 2);
    assert_true(sizing->advice.pins > 0 || !text_is(sizing->advice.algorithm->name, "round-robin"));
    assert_true(sizing->advice.fullest <= 0.8 * 4096 * MIB);
}

static void replicas_are_added_when_no_two_clusters_fit_together(void **)
{
    load(15, 14, 15, 1);
    assert_int_equal(try_replicas(2)->sizing->advice.replicas, 3);
}

static void no_layout_helps_a_cluster_that_is_too_large(void **)
{
    load(25, 1, 1, 1);
    const Sizing *sizing = try_replicas(2)->sizing;
    assert_string_equal(sizing->too_large->name, "a");
    assert_int_equal(sizing->advice.replicas, NONE);
}

static void nothing_is_estimated_without_every_pods_figures(void **)
{
    load(1, 1, 1, 1);
    pods[1].more = NULL;
    const Simulation *simulation = try_replicas(3);
    assert_non_null(simulation->sizing->unknown);
    assert_true(isnan(mebibytes(simulation, 0)));
    assert_false(simulation->sizing->fine_now);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DOCTOR_TEST(memory_moves_with_the_clusters_and_the_base_stays),
        DOCTOR_TEST(slices_give_the_same_simulation),
        DOCTOR_TEST(fewer_replicas_are_named_when_they_would_do),
        DOCTOR_TEST(a_full_pod_is_relieved_without_more_replicas),
        DOCTOR_TEST(replicas_are_added_when_no_two_clusters_fit_together),
        DOCTOR_TEST(no_layout_helps_a_cluster_that_is_too_large),
        DOCTOR_TEST(nothing_is_estimated_without_every_pods_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
