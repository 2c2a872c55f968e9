// The Cluster Autoscaler's status in each of its formats, and Karpenter's pools.
#include "modelling.h"
#include "util/units.h"

static const char *describe(const NodeScaler *scaler)
{
    GString *out = arena_string(scratch);
    g_string_printf(out, "%s %s\n", scaler->status, format_time(scratch, scaler->written_at));
    EACH (const NodeGroup, group, scaler->groups)
        g_string_append_printf(out, "%s %d/%d %d..%d %s %s %s %d%s%s\n", group->name, group->ready,
                               group->target, group->min, group->max, group->health, group->scale_up,
                               group->scale_down, group->candidates, group->note ? " " : "",
                               text_or(group->note, ""));
    return out->str;
}

static void every_status_format_of_the_cluster_autoscaler(void **)
{
    static const char *const SAMPLES[][2] = {
        {"ca-status-legacy.txt", "Running 2026-03-10T09:15:42Z\n"
                                 "shop-general-a 4/6 2..10 Healthy InProgress NoCandidates 0\n"
                                 "shop-batch-b 3/3 1..8 Healthy Backoff CandidatesPresent 1\n"
                                 "shop-gpu-c 0/0 0..4 Healthy NoActivity NoCandidates 0\n"},
        {"ca-status-yaml.txt", "Running 2026-03-10T09:15:42Z\n"
                               "shop-general-a 4/6 2..10 Healthy InProgress NoCandidates 0\n"
                               "shop-batch-b 3/3 1..8 Healthy NoActivity CandidatesPresent 1\n"
                               "shop-gpu-c 0/0 0..4 Healthy NoActivity NoCandidates 0\n"},
        {"ca-status-yaml-sorted.txt",
         "Running 2026-03-10T09:15:42Z\n"
         "shop-general-a 4/4 2..10 Healthy NoActivity CandidatesPresent 1\n"
         "shop-spot-b 2/2 0..8 Healthy Backoff NoCandidates 0 timeout: Scale-up timed out for node group "
         "shop-spot-b after 15m4.318206554s\n"
         "shop-gpu-c 0/0 0..4 Healthy NoActivity NoCandidates 0\n"},
        {"ca-status-yaml-backoff.txt",
         "Running 2026-03-10T09:15:42Z\n"
         "gke-shop-default-5d1c7e90-grp 8/8 3..12 Healthy NoActivity NoCandidates 0\n"
         "gke-shop-highmem-a47b02fe-grp 2/2 0..6 Healthy Backoff NoCandidates 0 QUOTA_EXCEEDED: Instance "
         "'gke-shop-highmem-a47b02fe-x9qd' creation failed: Quota 'N2_CPUS' exceeded. Limit: 96.0 in region "
         "europe-west4.\n"
         "gke-shop-gpu-91ce33b8-grp 1/7 1..8 Unhealthy Unhealthy NoCandidates 0\n"},
        {"ca-status-initializing.txt", "Initializing 2026-03-10T06:02:00Z\n"},
        {"ca-status-initializing-sorted.txt", "Initializing 2026-03-10T06:02:00Z\n"},
        {"ca-status-initializing-legacy.txt", "Initializing 2026-03-10T06:02:00Z\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SAMPLES); i++)
        assert_string_equal(describe(put_node_scaler(SAMPLES[i][0])), SAMPLES[i][1]);
    const NodeScaler *garbled = patch(KIND_NODE_SCALER, "status", "{'data':{'status':'{{'}}");
    assert_false(garbled->readable);
}

static void a_karpenter_pool_is_held_against_its_limits(void **)
{
    const NodePool *pool =
        patch(KIND_NODE_POOL, "/default",
              "{'spec':{'limits':{'cpu':64}},'status':{'resources':{'cpu':'48','memory':'192Gi',"
              "'nodes':'6'},'conditions':[{'type':'Ready','status':'True'}]}}");
    assert_true(pool->group.target == 6 && pool->group.max == NONE && !pool->group.at_limit);
    assert_string_equal(pool->group.health, "Healthy");
    assert_string_equal(pool->group.note, "cpu 48 of 64, memory 192 GiB of unlimited");
    pool = patch(KIND_NODE_POOL, "/default", "{'status':{'nodes':8,'resources':{'cpu':'64'}}}");
    assert_true(pool->group.target == 8 && pool->group.at_limit);
}

static const NodeGroup *pool_of_four(const char *limits, const char *requirement)
{
    drop(KIND_NODE_POOL, "/gpu");
    const NodePool *pool = patch(KIND_NODE_POOL, "/gpu",
                                 "{'spec':{'limits':{%s},'template':{'spec':{'requirements':[%s]}}},"
                                 "'status':{'resources':{'cpu':'32','nvidia.com/gpu':'4','nodes':'4'}}}",
                                 limits, requirement);
    return &pool->group;
}

#define CPUS(relation, values)                                                                               \
    "{'key':'karpenter.k8s.aws/instance-cpu','operator':'" relation "','values':[" values "]}"

static void every_limit_of_a_pool_must_leave_room_for_a_node(void **)
{
    assert_true(pool_of_four("'nvidia.com/gpu':4", "")->at_limit);
    assert_has(pool_of_four("'nvidia.com/gpu':4", "")->note, "nvidia.com/gpu 4 of 4");
    assert_false(pool_of_four("'nvidia.com/gpu':5", "")->at_limit);
    assert_false(pool_of_four("'amd.com/gpu':0", "")->at_limit);
    assert_true(pool_of_four("'nodes':4", "")->at_limit);
    assert_int_equal(pool_of_four("'nodes':9", "")->max, 9);
    assert_true(pool_of_four("'cpu':39", "")->cramped);
    assert_false(pool_of_four("'cpu':40", "")->cramped);
    assert_true(pool_of_four("'cpu':39", CPUS("In", "'16','8'"))->at_limit);
    assert_true(pool_of_four("'cpu':39", CPUS("Gt", "'7'"))->at_limit);
    const NodeGroup *roomy = pool_of_four("'cpu':39", CPUS("In", "'4','8'"));
    assert_false(roomy->at_limit || roomy->cramped);
}

static void a_status_may_start_with_a_blank_line(void **)
{
    static const char *const FILES[] = {"ca-status-legacy.txt", "ca-status-initializing-legacy.txt",
                                        "ca-status-yaml.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autoptr(cJSON) object = cJSON_CreateObject();
        cJSON_AddStringToObject(json_ensure(object, "metadata"), "name", "status");
        cJSON_AddStringToObject(json_ensure(object, "data"), "status",
                                arena_printf(scratch, "\n%s", sample(FILES[i])));
        const NodeScaler *scaler =
            arena_own(scratch, decode_node_scaler(&(Decoding){.object = object}), record_free);
        assert_string_equal(describe(scaler), describe(put_node_scaler(FILES[i])));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODEL_TEST(every_status_format_of_the_cluster_autoscaler),
        MODEL_TEST(a_karpenter_pool_is_held_against_its_limits),
        MODEL_TEST(every_limit_of_a_pool_must_leave_room_for_a_node),
        MODEL_TEST(a_status_may_start_with_a_blank_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
