// Faults that no status calls an error. The statuses are those of Argo CD 3.4.3.
#include "decode/cache.h"
#include "decode/clues.h"
#include "installation.h"

#define SET_CONTROLLER "argocd-applicationset-controller"
#define NO_ERROR "'conditions':[{'type':'ErrorOccurred','status':'False'}]"
#define HYDRATED "'spec':{'sourceHydrator':{'drySource':{'repoURL':'https://git/apps'},'syncSource':{}}}"

static void set_condition(const char *app, const char *type, const char *message)
{
    patch(KIND_APP, app, "{'status':{'conditions':[{'type':'%s','message':'%s'}]}}", type, message);
}

static void an_excluded_resource_is_a_finding_though_the_app_is_green(void **)
{
    assert_verdict("resource-excluded", "passed");
    set_condition("a1", "ExcludedResourceWarning", "Resource /Endpoints db is excluded in the settings");
    assert_verdict("resource-excluded", "warning");
    assert_evidence("resource-excluded", "a1 does not get all that Git has: Resource /Endpoints db");
}

static void a_repeated_resource_warns_unless_another_source_may_override_it(void **)
{
    assert_verdict("resource-repeated", "passed");
    set_condition("a1", "RepeatedResourceWarning",
                  "Resource /ConfigMap/default/rep appeared 2 times among application resources.");
    assert_verdict("resource-repeated", "warning");
    assert_evidence("resource-repeated", "/ConfigMap/default/rep");
    patch(KIND_APP, "a1", "{'spec':{'sources':[{'repoURL':'https://a'},{'repoURL':'https://b'}]}}");
    assert_verdict("resource-repeated", "info");
}

static void an_app_without_resources_warns_unless_that_may_be_meant(void **)
{
    patch(KIND_APP, "a1", "{'status':{'sourceType':'Directory','resources':[{'status':'Synced'}]}}");
    assert_verdict("app-empty", "passed");
    patch(KIND_APP, "a1", "{'metadata':{'creationTimestamp':'%s'},'status':{'resources':null}}",
          ago(4 * DAY));
    assert_verdict("app-empty", "info");
    patch(KIND_APP, "a1", "{'metadata':{'creationTimestamp':'%s'}}", ago(HOUR));
    assert_verdict("app-empty", "warning");
    patch(KIND_APP, "a1", "{'status':{'operationState':{'phase':'Succeeded'}}}");
    assert_verdict("app-empty", "info");
    patch(KIND_APP, "a1", "{'spec':{'syncPolicy':{'automated':{'allowEmpty':true}}}}");
    assert_verdict("app-empty", "passed");
}

static void restart_with(const char *variable, const char *value)
{
    start_pod(POD(1), CONTROLLER, 20 * MINUTE,
              arena_printf(scratch, "{'name':'%s','value':'%s'}", variable, value));
}

static void drift_without_self_heal_names_its_resource(void **)
{
    patch(KIND_APP, "a1",
          "{'spec':{'syncPolicy':{'automated':{}}},'status':{'sync':{'status':'OutOfSync','revision':'1'},"
          "'operationState':{'phase':'Succeeded','finishedAt':'%s','syncResult':{'revision':'1'}},"
          "'resources':[{'kind':'Service','namespace':'shop','name':'web','status':'OutOfSync'}]}}",
          ago(HOUR));
    assert_verdict("app-drifted", "info");
    assert_evidence("app-drifted", "a1 has drifted from Git, and self-heal is off: Service shop/web");
    patch(KIND_PROJECT, "default",
          "{'spec':{'syncWindows':[{'kind':'deny','schedule':'* * * * "
          "*','duration':'1h','applications':['*']}]}}");
    patch(KIND_APP, "a1", "{'spec':{'project':'default'}}");
    assert_verdict("app-drifted", "passed");
    patch(KIND_PROJECT, "default", "{'spec':{'syncWindows':null}}");
    assert_verdict("app-drifted", "info");
    patch(KIND_APP, "a1", "{'spec':{'syncPolicy':{'automated':{'selfHeal':true}}}}");
    assert_verdict("app-drifted", "passed");
}

// After its deadline the Deployment is Degraded too, and says only that.
static void a_lone_app_counts_when_its_pods_are_refused(void **)
{
    patch(KIND_APP, "a1", "{'status':{'health':{'status':'Degraded'}}}");
    assert_verdict("pods-refused", "passed");
    put_follow_up(
        KIND_CULPRIT, "argocd/a1", sizeof(Culprit), decode_culprit,
        json(
            "{'nodes':[{'kind':'Deployment','name':'web','health':{'status':'Degraded'}},"
            "{'kind':'ReplicaSet','name':'web-db9','parentRefs':[{'kind':'Deployment'}],"
            "'health':{'status':'Degraded','message':'pods web-db9-m88s7 is forbidden: exceeded quota'}}]}"));
    assert_verdict("pods-refused", "warning");
    assert_evidence("pods-refused", "a1 cannot create its pods: ReplicaSet web-db9: pods web-db9-m88s7 is");
}

static void a_hydrator_must_be_on_and_must_get_done(void **)
{
    assert_verdict("hydration-stalled", "passed");
    patch(KIND_APP, "a1", "{'metadata':{'creationTimestamp':'%s'}," HYDRATED "}", ago(MINUTE));
    assert_evidence("hydration-stalled", "turned off");
    restart_with("ARGOCD_HYDRATOR_ENABLED", "true");
    assert_verdict("hydration-stalled", "passed");
    patch(KIND_APP, "a1", "{'metadata':{'creationTimestamp':'%s'}}", ago(HOUR));
    assert_verdict("hydration-stalled", "warning");
    patch(KIND_APP, "a1",
          "{'status':{'sourceHydrator':{'currentOperation':{'phase':'Hydrating','startedAt':'%s'}}}}",
          ago(5));
    assert_verdict("hydration-stalled", "passed");
    patch(KIND_APP, "a1", "{'status':{'sourceHydrator':{'currentOperation':{'startedAt':'%s'}}}}",
          ago(20 * MINUTE));
    assert_verdict("hydration-stalled", "warning");
    patch(KIND_APP, "a1", "{'status':{'sourceHydrator':{'currentOperation':{'phase':'Hydrated'}}}}");
    assert_verdict("hydration-stalled", "passed");
}

static void cache_branches(double seconds)
{
    CacheEntry *entry = decode_cache_key("git-refs|https://git/apps|1.8.3.gz");
    entry->expires_at = now + seconds;
    model_put(model, KIND_CACHE_ENTRY, entry, now);
}

static void branches_must_not_be_cached_for_much_longer_than_the_period(void **)
{
    cache_branches(3 * MINUTE);
    assert_verdict("commits-unseen", "passed");
    cache_branches(DAY);
    assert_verdict("commits-unseen", "warning");
    assert_evidence("commits-unseen", "8 apps will miss new commits: the branches of https://git/apps are");
    restart_with("ARGOCD_RECONCILIATION_TIMEOUT", "24h");
    assert_verdict("commits-unseen", "passed");
    restart_with("ARGOCD_RECONCILIATION_TIMEOUT", "0s");
    assert_verdict("commits-unseen", "info");
}

static void the_set_controller_is_missed_only_where_there_are_sets(void **)
{
    patch(KIND_DEPLOYMENT, SET_CONTROLLER,
          "{'spec':{'replicas':0,'template':{'spec':{'containers':[{'name':'" SET_CONTROLLER "'}]}}}}");
    assert_verdict("appset-stalled", "passed");
    patch(KIND_APPSET, "shop", "{'status':{" NO_ERROR "}}");
    assert_evidence("appset-stalled", "scaled to 0; nothing works on the ApplicationSet shop");
    assert_has(finding("appset-stalled")->command, "--replicas 1");
    patch(KIND_DEPLOYMENT, SET_CONTROLLER, "{'spec':{'replicas':1},'status':{'readyReplicas':1}}");
    assert_verdict("appset-stalled", "passed");
}

static void the_set_controller_has_no_say_in_compression(void **)
{
    const char *const NAMES[][2] = {
        {POD(0), CONTROLLER}, {POD(1), CONTROLLER}, {REPO_SERVER "-x", REPO_SERVER}};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        start_pod(NAMES[i][0], NAMES[i][1], HOUR, "{'name':'REDIS_COMPRESSION','value':'none'}");
    start_pod(SET_CONTROLLER, SET_CONTROLLER, HOUR, "");
    assert_verdict("redis-compression-mismatch", "passed");
}

static void a_set_must_get_a_status(void **)
{
    patch(KIND_APPSET, "shop", "{'metadata':{'creationTimestamp':'%s'}}", ago(MINUTE));
    assert_verdict("appset-stalled", "passed");
    patch(KIND_APPSET, "shop", "{'metadata':{'creationTimestamp':'%s'}}", ago(HOUR));
    assert_evidence("appset-stalled", "no controller has given the ApplicationSet shop a status");
}

static void a_set_elsewhere_counts_until_another_installation_takes_it_up(void **)
{
    patch(KIND_APPSET, "team/shop", "{'metadata':{'creationTimestamp':'%s'}}", ago(HOUR));
    assert_evidence("appset-stalled", "no controller has given the ApplicationSet team/shop a status");
    patch(KIND_APPSET, "team/shop", "{'status':{" NO_ERROR "}}");
    assert_verdict("appset-stalled", "passed");
    assert_verdict("appset-empty", "passed");
}

static void a_set_without_apps_is_worth_knowing(void **)
{
    patch(KIND_APPSET, "shop", "{'metadata':{'creationTimestamp':'%s'}}", ago(MINUTE));
    assert_verdict("appset-empty", "passed");
    patch(KIND_APPSET, "shop", "{'status':{" NO_ERROR "}}");
    assert_verdict("appset-empty", "info");
    assert_evidence("appset-empty", "the ApplicationSet shop has no apps");
    patch(KIND_APP, "a1", "{'metadata':{'ownerReferences':[{'kind':'ApplicationSet','name':'shop'}]}}");
    assert_verdict("appset-empty", "passed");
}

// a1 is its first step, and b1, which lacks the commit, its second.
static void add_rolling_set(double age)
{
    patch(KIND_APPSET, "shop",
          "{'spec':{'strategy':{'type':'RollingSync','rollingSync':{'steps':[{},{}]}}},'status':{" NO_ERROR
          "}}");
    for (int i = 0; i < 2; i++)
        patch(KIND_APP, i ? "b1" : "a1",
              "{'metadata':{'creationTimestamp':'%s','ownerReferences':[{'kind':'ApplicationSet','name':'"
              "shop'}]},"
              "'status':{'sync':{'status':'%s'},'health':{'status':'Healthy','lastTransitionTime':'%s'}}}",
              ago(age), i ? "OutOfSync" : "Synced", ago(age));
}

static void set_first_step(const char *status, double age)
{
    patch(KIND_APPSET, "shop",
          "{'status':{'applicationStatus':[{'application':'a1','step':'1','status':'%s','lastTransitionTime':"
          "'%s'},"
          "{'application':'b1','step':'2','status':'Waiting'}]}}",
          status, ago(age));
}

static void a_rolling_sync_must_begin(void **)
{
    add_rolling_set(MINUTE);
    assert_verdict("appset-stalled", "passed");
    add_rolling_set(HOUR);
    assert_evidence("appset-stalled", "nothing syncs b1: the RollingSync of the ApplicationSet shop");
}

static void a_step_may_take_its_time_but_not_stand_still(void **)
{
    add_rolling_set(HOUR);
    set_first_step("Pending", MINUTE);
    assert_verdict("appset-stalled", "passed");
    set_first_step("Pending", HOUR);
    assert_evidence("appset-stalled", "holds b1 back at step 1: a1 has been Pending for");
    // A canary that is paused, and a step with maxUpdate 0, wait for a person.
    set_first_step("Progressing", HOUR);
    patch(KIND_APP, "a1", "{'status':{'health':{'status':'Suspended'}}}");
    assert_verdict("appset-stalled", "passed");
    set_first_step("Healthy", HOUR);
    assert_verdict("appset-stalled", "passed");
}

static void leave_b1_out(int steps)
{
    patch(KIND_APPSET, "shop",
          "{'spec':{'strategy':{'rollingSync':{'steps':[{}%s]}}},'status':{'applicationStatus':["
          "{'application':'a1','step':'1','status':'Healthy'},{'application':'b1','step':'-1','status':'"
          "Waiting'}]}}",
          steps > 1 ? ",{}" : "");
}

static void an_app_that_no_step_selects_warns_beside_an_empty_step(void **)
{
    add_rolling_set(HOUR);
    leave_b1_out(2);
    assert_verdict("appset-stalled", "warning");
    assert_evidence("appset-stalled", "nothing syncs b1: no step of the ApplicationSet shop selects it");
    leave_b1_out(1);
    assert_verdict("appset-stalled", "info");
    // It is then degraded, which says more.
    patch(KIND_APP, "b1", "{'status':{'health':{'status':'Degraded'}}}");
    assert_verdict("appset-stalled", "passed");
}

static void a_lone_degraded_app_counts_when_it_holds_a_release_up(void **)
{
    add_rolling_set(HOUR);
    set_first_step("Progressing", MINUTE);
    patch(KIND_APP, "a1", "{'status':{'health':{'status':'Degraded'}}}");
    assert_stories("appset-stalled");
    assert_evidence("appset-stalled", "holds b1 back at step 1: a1 is degraded");
    assert_has(finding("appset-stalled")->command, "tree a1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DOCTOR_TEST(an_excluded_resource_is_a_finding_though_the_app_is_green),
        DOCTOR_TEST(a_repeated_resource_warns_unless_another_source_may_override_it),
        DOCTOR_TEST(an_app_without_resources_warns_unless_that_may_be_meant),
        DOCTOR_TEST(drift_without_self_heal_names_its_resource),
        DOCTOR_TEST(a_lone_app_counts_when_its_pods_are_refused),
        DOCTOR_TEST(a_hydrator_must_be_on_and_must_get_done),
        DOCTOR_TEST(branches_must_not_be_cached_for_much_longer_than_the_period),
        DOCTOR_TEST(the_set_controller_is_missed_only_where_there_are_sets),
        DOCTOR_TEST(the_set_controller_has_no_say_in_compression),
        DOCTOR_TEST(a_set_must_get_a_status),
        DOCTOR_TEST(a_set_elsewhere_counts_until_another_installation_takes_it_up),
        DOCTOR_TEST(a_set_without_apps_is_worth_knowing),
        DOCTOR_TEST(a_rolling_sync_must_begin),
        DOCTOR_TEST(an_app_that_no_step_selects_warns_beside_an_empty_step),
        DOCTOR_TEST(a_step_may_take_its_time_but_not_stand_still),
        DOCTOR_TEST(a_lone_degraded_app_counts_when_it_holds_a_release_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
