// The rules about HPAs, VPAs and node groups.
#include "decode/cache.h"
#include "installation.h"

#define IGNORE_REPLICAS(group)                                                                               \
    "{'spec':{'ignoreDifferences':[{'group':'" group                                                         \
    "','kind':'Deployment','jsonPointers':['/spec/replicas']}]}}"

static void put_hpa(const char *name, const char *kind, const char *target)
{
    patch(KIND_HPA, name,
          "{'spec':{'minReplicas':2,'maxReplicas':5,'scaleTargetRef':{'kind':'%s','name':'%s'}}}", kind,
          target);
}

static void put_vpa(const char *name, const char *kind, const char *target, const char *mode)
{
    patch(KIND_VPA, name,
          "{'spec':{'targetRef':{'kind':'%s','name':'%s'},'updatePolicy':{'updateMode':'%s'}}}", kind, target,
          mode);
}

// a1 renders a Deployment with this spec, and an HPA for it.
static void put_manifests(const char *spec)
{
    put_follow_up(KIND_REPLICA_AUDIT, "argocd/a1", sizeof(ReplicaAudit), decode_replica_audit,
                  json("[{'group':'apps','kind':'Deployment','namespace':'shop','name':'web',"
                       "'targetState':'{\\'spec\\':%s}'},{'namespace':'shop',"
                       "'targetState':'{\\'spec\\':{\\'scaleTargetRef\\':{\\'name\\':\\'web\\'}}}'}]",
                       spec));
}

static void git_and_an_hpa_fight_until_both_options_are_set(void **)
{
    put_manifests("{}");
    assert_verdict("hpa-replicas-fight", "passed");
    put_manifests("{\\'replicas\\':2}");
    assert_verdict("hpa-replicas-fight", "warning");
    patch(KIND_APP, "a1", "{'spec':{'syncPolicy':{'automated':{'selfHeal':true}}}}");
    assert_verdict("hpa-replicas-fight", "critical");
    patch(KIND_APP, "a1", IGNORE_REPLICAS(""));
    assert_verdict("hpa-replicas-fight", "critical");
    patch(KIND_APP, "a1", IGNORE_REPLICAS("apps"));
    assert_verdict("hpa-replicas-fight", "warning");
    patch(KIND_APP, "a1", "{'spec':{'syncPolicy':{'syncOptions':['RespectIgnoreDifferences=true']}}}");
    assert_verdict("hpa-replicas-fight", "passed");
}

static void the_fight_explains_the_self_heal_loop(void **)
{
    put_manifests("{\\'replicas\\':2}");
    patch(KIND_APP, "a1", "{'status':{'operationState':{'operation':{'sync':{'autoHealAttemptsCount':3}}}}}");
    assert_verdict("selfheal-loop", "warning");
    assert_stories("hpa-replicas-fight");
}

static void manifests_that_are_not_cached_leave_the_fight_unchecked(void **)
{
    put_follow_up(KIND_REPLICA_AUDIT, "argocd/a1", sizeof(ReplicaAudit), decode_replica_audit, NULL);
    assert_verdict("hpa-replicas-fight", "unchecked");
}

static void the_controller_must_not_be_autoscaled(void **)
{
    put_hpa("controller", "StatefulSet", CONTROLLER);
    assert_verdict("autoscaler-on-controller", "critical");
    patch(KIND_HPA, "controller", "{'spec':{'maxReplicas':2}}");
    put_vpa("controller", "StatefulSet", CONTROLLER, "Initial");
    assert_verdict("autoscaler-on-controller", "passed");
    put_vpa("controller", "StatefulSet", CONTROLLER, "Auto");
    assert_verdict("autoscaler-on-controller", "info");
}

static void set_condition(const char *hpa, const char *type, const char *status, const char *reason,
                          double age)
{
    patch(KIND_HPA, hpa,
          "{'status':{'conditions':[{'type':'%s','status':'%s','reason':'%s','lastTransitionTime':'%s'}]}}",
          type, status, reason, ago(age));
}

static void a_second_installation_is_not_ours_to_judge(void **)
{
    put_hpa("other/controller", "StatefulSet", CONTROLLER);
    put_hpa("other/repo", "Deployment", REPO_SERVER);
    set_condition("other/repo", "ScalingActive", "False", "FailedGetResourceMetric", HOUR);
    pods[0].more = pods[1].more = "argocd_app_info{namespace='other',name='a1',dest_server='https://a'} 1\n";
    pass(MINUTE);
    assert_stories("");
}

// The verdict on an HPA with this metric and a VPA with these container policies.
static const char *pairing(const char *metric, const char *policies)
{
    put_hpa("shop/web", "Deployment", "web");
    patch(KIND_HPA, "shop/web", "{'spec':{'metrics':[%s]}}", metric);
    patch(KIND_VPA, "shop/web", "{'spec':{'resourcePolicy':{'containerPolicies':[%s]}}}", policies);
    return verdict("hpa-vpa-conflict");
}

#define CPU(target) "{'type':'Resource','resource':{'name':'cpu','target':{" target "}}}"
#define UTILIZATION CPU("'averageUtilization':50")
#define MAIN_UTILIZATION                                                                                     \
    "{'type':'ContainerResource','containerResource':{'name':'cpu','container':'main',"                      \
    "'target':{'averageUtilization':50}}}"
#define MAIN_IS_OFF "{'containerName':'main','mode':'Off'},{'containerName':'*'}"

static void an_hpa_and_a_vpa_conflict_on_one_resource(void **)
{
    put_vpa("shop/web", "Deployment", "web", "Initial");
    assert_string_equal(pairing("", ""), "warning");
    assert_string_equal(pairing(UTILIZATION, "{'containerName':'*','controlledValues':'RequestsOnly'}"),
                        "warning");
    assert_string_equal(pairing(UTILIZATION, MAIN_IS_OFF), "warning");
    assert_string_equal(pairing(MAIN_UTILIZATION, ""), "warning");
    assert_string_equal(pairing(MAIN_UTILIZATION, MAIN_IS_OFF), "passed");
    assert_string_equal(pairing(CPU("'averageValue':'500m'"), ""), "info");
    assert_string_equal(pairing(UTILIZATION, "{'containerName':'*','controlledResources':['memory']}"),
                        "passed");
    assert_string_equal(
        pairing("{'type':'Pods','pods':{'metric':{'name':'cpu'},'target':{'averageValue':1}}}", ""),
        "passed");
    put_vpa("shop/web", "Deployment", "web", "Off");
    assert_string_equal(pairing(UTILIZATION, ""), "passed");
    put_vpa("shop/web", "StatefulSet", "web", "Auto");
    assert_string_equal(pairing(UTILIZATION, ""), "passed");
}

static void set_unschedulable(Kind kind, const char *pod, double age)
{
    patch(kind, pod,
          "{'status':{'conditions':[{'type':'PodScheduled','status':'False','reason':'Unschedulable',"
          "'lastTransitionTime':'%s'}]}}",
          ago(age));
}

static void a_node_group_in_backoff_is_blocked_while_the_status_is_fresh(void **)
{
    put_node_scaler("ca-status-yaml.txt");
    assert_verdict("node-group-blocked", "passed");
    put_node_scaler("ca-status-yaml-backoff.txt");
    assert_verdict("node-group-blocked", "warning");
    assert_evidence("node-group-blocked", "QUOTA_EXCEEDED");
    pass(6 * MINUTE);
    assert_verdict("node-group-blocked", "unchecked");
}

static void a_karpenter_pool_at_its_limit_blocks_waiting_pods(void **)
{
    deny(KIND_NODE_SCALER);
    patch(KIND_NODE_POOL, "/default", "{'spec':{'limits':{'cpu':'64'}},'status':{'resources':{'cpu':'64'}}}");
    assert_null(finding("node-group-blocked"));
    set_unschedulable(KIND_PENDING_POD, "shop/web-1", MINUTE);
    assert_evidence("node-group-blocked", "default is at its maximum, with 1 pod unschedulable");
    patch(KIND_NODE_POOL, "/default", "{'status':{'resources':{'cpu':'60','nodes':'5'}}}");
    assert_verdict("node-group-blocked", "warning?");
    assert_evidence("node-group-blocked", "no room for another node of its average size");
}

static void waiting_pods_with_no_autoscaler_in_sight_are_unchecked(void **)
{
    set_unschedulable(KIND_PENDING_POD, "shop/web-1", MINUTE);
    assert_verdict("node-group-blocked", "unchecked");
}

static void an_hpa_of_argo_cd_may_be_blocked_for_ten_minutes(void **)
{
    put_hpa("repo", "Deployment", REPO_SERVER);
    set_condition("repo", "ScalingLimited", "True", "TooFewReplicas", HOUR);
    assert_verdict("autoscaling-blocked", "passed");
    set_condition("repo", "ScalingLimited", "True", "TooManyReplicas", 9 * MINUTE);
    assert_verdict("autoscaling-blocked", "warning?");
    set_condition("repo", "ScalingActive", "False", "FailedGetResourceMetric", 11 * MINUTE);
    assert_verdict("autoscaling-blocked", "info");
}

static void a_pod_of_argo_cd_may_be_unschedulable_for_five_minutes(void **)
{
    patch(KIND_SCALE_UP_EVENT, "e",
          "{'involvedObject':{'name':'" REPO_SERVER "-x'},'message':'1 max node group size reached'}");
    set_unschedulable(KIND_POD, REPO_SERVER "-x", 4 * MINUTE);
    assert_verdict("autoscaling-blocked", "passed");
    pass(70);
    assert_evidence("autoscaling-blocked", "max node group size reached");
}

#define COMBINED(scope, field) scope ":\\n  ignoreDifferences: |\\n    jsonPointers:\\n    - " field "\\n"

static const char *fight_under(const char *key, const char *rules)
{
    patch(KIND_CONFIGMAP, "argocd-cm", "{'data':{'resource.customizations%s':'%s'}}", key, rules);
    return verdict("hpa-replicas-fight");
}

static void argocd_cm_may_ignore_replicas_in_either_form(void **)
{
    put_manifests("{\\'replicas\\':2}");
    patch(KIND_APP, "a1", "{'spec':{'syncPolicy':{'syncOptions':['RespectIgnoreDifferences=true']}}}");
    assert_string_equal(fight_under("", COMBINED("apps/Deployment", "/spec/replicas")), "passed");
    assert_string_equal(fight_under("", COMBINED("\\'*/*\\'", "/spec/replicas")), "passed");
    assert_string_equal(fight_under("", COMBINED("Deployment", "/spec/replicas")), "warning");
    assert_string_equal(fight_under("", COMBINED("apps/StatefulSet", "/spec/replicas")), "warning");
    assert_string_equal(fight_under("", COMBINED("apps/Deployment", "/spec/paused # not /spec/replicas")),
                        "warning");
    g_autofree char *script = g_strnfill(200 * KIB, 'x');
    assert_string_equal(
        fight_under("", arena_printf(scratch,
                                     "a/B: {health.lua: %s}\\n" COMBINED("apps/Deployment", "/spec/replicas"),
                                     script)),
        "passed");
    assert_string_equal(fight_under(".ignoreDifferences.apps_Deployment", "jsonPointers: [/spec/paused]"),
                        "warning");
    assert_string_equal(
        fight_under(".ignoreDifferences.all", "managedFieldsManagers: [kube-controller-manager]"), "passed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DOCTOR_TEST(git_and_an_hpa_fight_until_both_options_are_set),
        DOCTOR_TEST(the_fight_explains_the_self_heal_loop),
        DOCTOR_TEST(manifests_that_are_not_cached_leave_the_fight_unchecked),
        DOCTOR_TEST(the_controller_must_not_be_autoscaled),
        DOCTOR_TEST(a_second_installation_is_not_ours_to_judge),
        DOCTOR_TEST(an_hpa_and_a_vpa_conflict_on_one_resource),
        DOCTOR_TEST(a_node_group_in_backoff_is_blocked_while_the_status_is_fresh),
        DOCTOR_TEST(a_karpenter_pool_at_its_limit_blocks_waiting_pods),
        DOCTOR_TEST(waiting_pods_with_no_autoscaler_in_sight_are_unchecked),
        DOCTOR_TEST(an_hpa_of_argo_cd_may_be_blocked_for_ten_minutes),
        DOCTOR_TEST(a_pod_of_argo_cd_may_be_unschedulable_for_five_minutes),
        DOCTOR_TEST(argocd_cm_may_ignore_replicas_in_either_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
