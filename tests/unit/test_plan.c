// A plan changes each setting where it comes from, so that the installation's manifests still apply.
#include "analysis/simulation/plan.h"
#include "installation.h"

#define KUBECTL "kubectl --context prod -n argocd "
#define WORKLOAD "statefulset/" CONTROLLER
#define TWO_SHARDS "{'name':'" REPLICAS_VARIABLE "','value':'2'}"
#define FROM(variable, kind, object, key)                                                                    \
    "{'name':'" variable "','valueFrom':{'" kind "KeyRef':{'name':'" object "','key':'" key                  \
    "','optional':true}}}"

// `members` are those of the container, in the template and in both pods.
static void set_container(const char *members)
{
    const char *spec = arena_printf(scratch, "{'containers':[{'name':'" CONTROLLER "',%s}]}", members);
    patch(KIND_STATEFULSET, CONTROLLER, "{'spec':{'template':{'spec':%s}}}", spec);
    patch(KIND_POD, POD(0), "{'spec':%s}", spec);
    patch(KIND_POD, POD(1), "{'spec':%s}", spec);
}

typedef struct {
    const char *forward, *back;
} Plan;

// Double quotes read as single ones.
static Plan plan_for(int replicas, const char *algorithm, bool balance)
{
    Fleet *fleet = fleet_begin(scratch, snapshot());
    fleet_work(scratch, fleet, NO_DEADLINE);
    WhatIf change = WHAT_IF_NOTHING;
    change.replicas = replicas;
    change.algorithm = algorithm_named(algorithm);
    change.balance = balance;
    const Simulation *simulation = simulate(scratch, fleet, change, NULL);
    assert_non_null(simulation);
    char *text = g_strdelimit(arena_strdup(scratch, plan_text(scratch, simulation)), "\"", '\'');
    const char *back = strstr(text, "# The way back");
    assert_non_null(back);
    return (Plan){.forward = arena_strndup(scratch, text, (size_t)(back - text)), .back = back};
}

static void a_referenced_key_is_changed_in_its_configmap(void **)
{
    patch(KIND_CONFIGMAP, "params", "{'data':{}}");
    set_container("'env':[" TWO_SHARDS "," FROM(ALGORITHM_VARIABLE, "configMap", "params", "a.b") "]");
    const Plan plan = plan_for(2, "round-robin", false);
    assert_has(plan.forward,
               KUBECTL "patch configmap params --type merge -p '{'data':{'a.b':'round-robin'}}'");
    assert_has(plan.forward, KUBECTL "rollout restart " WORKLOAD);
    assert_has(plan.back, "{'data':{'a.b':null}}");
    assert_has(plan.back, KUBECTL "rollout restart " WORKLOAD);
    assert_false(text_has(plan.forward, "patch " WORKLOAD) || text_has(plan.forward, "create"));
    drop(KIND_CONFIGMAP, "params");
    assert_has(plan_for(2, "round-robin", false).forward, "|| " KUBECTL "create configmap params\n");
}

static void the_count_may_come_from_env_from(void **)
{
    patch(KIND_CONFIGMAP, "sharding", "{'data':{'REPLICAS':'2'}}");
    set_container("'envFrom':[{'prefix':'ARGOCD_CONTROLLER_','configMapRef':{'name':'sharding'}}]");
    const Plan plan = plan_for(3, "legacy", false);
    assert_has(plan.forward,
               "{'data':{'REPLICAS':'3'}}'\n" KUBECTL "patch " WORKLOAD " -p '{'spec':{'replicas':3}}'\n");
    assert_has(plan.back, "{'data':{'REPLICAS':'2'}}");

    patch(KIND_CONFIGMAP, "sharding", "{'data':{'REPLICAS':'5'}}");
    patch(KIND_STATEFULSET, CONTROLLER, "{'spec':{'replicas':3}}");
    start_controller(1, HOUR, 2);
    assert_string_equal(
        finding("replicas-env-mismatch")->command, KUBECTL
        "patch configmap sharding --type merge -p '{\"data\":{\"REPLICAS\":\"3\"}}' && " KUBECTL
        "patch " WORKLOAD " -p '{\"spec\":{\"replicas\":3}}' && " KUBECTL "rollout restart " WORKLOAD);
}

static void a_flag_is_changed_in_place(void **)
{
    set_container("'command':['argocd'],'args':['--sharding-method','round-robin'],'env':[" TWO_SHARDS "]");
    const Plan plan = plan_for(2, "legacy", false);
    assert_has(plan.forward, "containers/0/args/1','value':'legacy'");
    assert_has(plan.forward, "controller.extraArgs");
    assert_has(plan.back, "containers/0/args/1','value':'round-robin'");
    assert_false(text_has(plan.forward, ALGORITHM_VARIABLE));
    set_container("'command':['argocd','--sharding-method=round-robin'],'env':[" TWO_SHARDS "]");
    assert_has(plan_for(2, "legacy", false).forward, "command/1','value':'--sharding-method=legacy'");
}

static void a_flag_that_names_a_variable_follows_it(void **)
{
    patch(KIND_CONFIGMAP, "params", "{'data':{'method':'round-robin'}}");
    set_container("'args':['--sharding-method=$(METHOD)'],'env':[" TWO_SHARDS
                  "," FROM("METHOD", "configMap", "params", "method") "]");
    const Plan plan = plan_for(2, "legacy", false);
    assert_has(plan.forward, "{'data':{'method':'legacy'}}");
    assert_false(text_has(plan.forward, "patch " WORKLOAD));
}

static void literals_change_with_the_pod_count_in_one_patch(void **)
{
    set_container("'env':[" TWO_SHARDS "]");
    const Plan plan = plan_for(3, "round-robin", false);
    assert_has(plan.forward, "{'spec':{'replicas':3,'template':{'spec':{'containers':[{'name':'" CONTROLLER
                             "','env':[{'name':'" REPLICAS_VARIABLE
                             "','value':'3'},{'name':'" ALGORITHM_VARIABLE "','value':'round-robin'}]");
    assert_has(plan.back, TWO_SHARDS ",{'name':'" ALGORITHM_VARIABLE "','$patch':'delete'}");
    assert_false(text_has(plan.forward, "rollout restart"));
    set_container("'env':[{'name':'" REPLICAS_VARIABLE "','value':'9'}," TWO_SHARDS "]");
    assert_has(plan_for(3, "legacy", false).forward, "containers/0/env/1/value','value':'3'");
}

static void helm_gets_shard_zero_as_text(void **)
{
    for (const char *name = "abcd"; *name; name++)
        set_cluster(arena_strndup(scratch, name, 1), "shard", "1");
    assert_has(plan_for(2, "round-robin", true).forward, "{shard: '0'}");
}

static void a_command_inside_a_fix_names_the_context_too(void **)
{
    set_replicas(3, 2);
    assert_has(finding("replicas-env-mismatch")->fix,
               "argotop --context prod -n argocd simulate --replicas 3 --plan");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DOCTOR_TEST(a_referenced_key_is_changed_in_its_configmap),
        DOCTOR_TEST(the_count_may_come_from_env_from),
        DOCTOR_TEST(a_flag_is_changed_in_place),
        DOCTOR_TEST(a_flag_that_names_a_variable_follows_it),
        DOCTOR_TEST(literals_change_with_the_pod_count_in_one_patch),
        DOCTOR_TEST(helm_gets_shard_zero_as_text),
        DOCTOR_TEST(a_command_inside_a_fix_names_the_context_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
