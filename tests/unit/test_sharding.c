#include "analysis/sharding/balance.h"
#include "analysis/sharding/sharding.h"
#include "check.h"

#include <stdlib.h>

constexpr int MOST_CLUSTERS = 64;

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const ShardInput *)a)->id, ((const ShardInput *)b)->id);
}

// Largest ring first, then the smaller ones, which have to pass over its other shards.
TEST(every_vector_from_argo_cd_is_reproduced)
{
    const cJSON *vectors = parse(read_sample("shard-vectors.json"));
    ShardInput inputs[MOST_CLUSTERS];
    Placement map[MOST_CLUSTERS];
    size_t count = 0;
    JSON_EACH (cluster, vectors, "clusters")
        inputs[count++] = (ShardInput){json_text(cluster, "id"), json_int(cluster, "pin", NONE),
                                       json_int(cluster, "apps", 0)};
    qsort(inputs, count, sizeof *inputs, compare_ids);
    assert_int_equal(json_count(vectors, "cases"), 21);
    for (int pass = 0; pass < 2; pass++) {
        JSON_EACH (vector, vectors, "cases") {
            sharding_place(algorithm_named(json_text(vector, "algorithm")), json_int(vector, "replicas", 0),
                           inputs, count, map);
            const cJSON *expected = json_first(vector, "shards");
            JSON_EACH (cluster, vectors, "clusters") {
                const ShardInput *input = bsearch(&(ShardInput){json_text(cluster, "id")}, inputs, count,
                                                  sizeof *inputs, compare_ids);
                assert_int_equal(map[input - inputs].shard, json_int(expected, "", NONE));
                expected = expected->next;
            }
        }
        sharding_place(algorithm_named("consistent-hashing"), 120, inputs, count, map);
    }
}

// Seen on real controllers with ARGOCD_CONTROLLER_REPLICAS=3 and five pods.
TEST(a_pod_past_the_count_idles_or_doubles_shard_0)
{
    static const int SHARDS[] = {0, 1, 2, 3, 0};
    for (int ordinal = 0; ordinal < 5; ordinal++)
        assert_int_equal(sharding_pod_shard(3, ordinal), SHARDS[ordinal]);
    assert_int_equal(sharding_pod_shard(1, 1), 0);
    assert_int_equal(sharding_ordinal("argocd-application-controller-12"), 12);
    assert_int_equal(sharding_ordinal("argocd-application-controller-8464ccd88b-994k2"), 0);
}

TEST(any_fleet_is_placed_in_range_and_a_pin_moves_only_its_cluster)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        ShardInput inputs[MOST_CLUSTERS];
        Placement map[MOST_CLUSTERS], pinned_map[MOST_CLUSTERS];
        const int count = g_rand_int_range(random, 1, MOST_CLUSTERS),
                  replicas = g_rand_int_range(random, 1, 20);
        for (int i = 0; i < count; i++)
            inputs[i] = (ShardInput){arena_printf(arena, "%03d%u", i, g_rand_int(random)), NONE,
                                     g_rand_int_range(random, 0, 200)};
        const Algorithm *algorithm = &ALGORITHMS[round % ALGORITHM_COUNT];
        sharding_place(algorithm, replicas, inputs, (size_t)count, map);
        const int pinned = g_rand_int_range(random, 0, count),
                  pin = g_rand_int_range(random, -2, replicas + 2);
        inputs[pinned].pin = pin;
        sharding_place(algorithm, replicas, inputs, (size_t)count, pinned_map);
        for (int i = 0; i < count; i++) {
            assert_in_range(map[i].shard, 0, replicas - 1);
            assert_int_equal(pinned_map[i].shard, i != pinned ? map[i].shard : pin < replicas ? pin : 0);
        }
    }
}

static double best_possible(const BalanceItem *items, int count, double *loads, int shards)
{
    double best = count ? INFINITY : 0;
    for (int shard = 0; shard < shards; shard++) {
        if (!count) {
            best = fmax(best, loads[shard]);
        } else if (!items->fixed || shard == items->shard) {
            loads[shard] += items->weight;
            best = fmin(best, best_possible(items + 1, count - 1, loads, shards));
            loads[shard] -= items->weight;
        }
    }
    return best;
}

TEST(balance_is_within_5_percent_of_exhaustive_search)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 600; round++) {
        BalanceItem items[9] = {};
        double loads[4] = {}, busiest = 0;
        const int count = g_rand_int_range(random, 1, 10),
                  shards = g_rand_int_range(random, 1, count > 7 ? 4 : 5);
        for (int i = 0; i < count; i++)
            items[i] = (BalanceItem){g_rand_int_range(random, round % 2 ? 20 : 0, round % 3 ? 40 : 400),
                                     g_rand_int_range(random, 0, shards), i == 0 && round % 5 == 0};
        const int home = items[0].shard;
        const double best = best_possible(items, count, loads, shards);
        assert_true(balance(items, (size_t)count, shards));
        for (int i = 0; i < count; i++)
            busiest = fmax(busiest, loads[items[i].shard] += items[i].weight);
        assert_true(busiest <= best * 1.05 + 1e-9);
        assert_true(!items[0].fixed || items[0].shard == home);
    }
}

TEST(balance_makes_the_one_move_that_is_enough)
{
    BalanceItem items[] = {{50, 0}, {20, 0}, {5, 0}, {5, 0}, {5, 0}, {5, 0}, {50, 1}};
    static const int AFTER[] = {0, 1, 0, 0, 0, 0, 1};
    for (int again = 0; again < 2; again++) {
        balance(items, G_N_ELEMENTS(items), 2);
        for (size_t i = 0; i < G_N_ELEMENTS(items); i++)
            assert_int_equal(items[i].shard, AFTER[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(every_vector_from_argo_cd_is_reproduced),
        CASE(a_pod_past_the_count_idles_or_doubles_shard_0),
        CASE(any_fleet_is_placed_in_range_and_a_pin_moves_only_its_cluster),
        CASE(balance_is_within_5_percent_of_exhaustive_search),
        CASE(balance_makes_the_one_move_that_is_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
