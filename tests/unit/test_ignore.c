// What goes with an ignored cause, and what stays.
#include "analysis/doctor/ignore.h"
#include "installation.h"

static const Finding *outcome_among(const GPtrArray *findings)
{
    EACH (const Finding, found, findings)
        if (found->is_outcome)
            return found;
    return NULL;
}

static const Diagnosis *look_ignoring(const char *rule)
{
    Diagnosis *diagnosis = (Diagnosis *)look();
    Ignore *ignore = ARENA_NEW(scratch, Ignore, 1);
    ignore->rule = rule_named(rule, NULL);
    diagnosis->ignores = arena_list_of(scratch, ignore);
    set_ignored_aside(diagnosis, snapshot());
    return diagnosis;
}

static void break_apps_of(char cluster)
{
    for (int i = 1; i <= 2; i++)
        patch(KIND_APP, arena_printf(scratch, "%c%d", cluster, i),
              "{'status':{'sync':{'status':'Unknown'},'conditions':[{'type':'ComparisonError','message':"
              "'Failed to load live state: failed to get cluster info: dial tcp: connection refused'}]}}");
}

static void a_group_goes_with_the_ignored_cause_that_names_its_apps(void **)
{
    patch(KIND_CONFIGMAP, "argocd-cm", "{'metadata':{'labels':{'app.kubernetes.io/part-of':'argocd'}}}");
    pods[1].clusters = "b";
    pods[1].connected = 0;
    break_apps_of('b');
    pass(5 * MINUTE);
    assert_string_equal(outcome_among(look()->findings)->cause->rule->name, "cluster-unreachable");
    const Diagnosis *diagnosis = look_ignoring("cluster-unreachable");
    assert_null(outcome_among(diagnosis->findings));
    assert_non_null(outcome_among(diagnosis->ignored));
    assert_non_null(outcome_among(look_ignoring("cluster-unowned")->findings));
}

int main(void)
{
    const struct CMUnitTest tests[] = {DOCTOR_TEST(a_group_goes_with_the_ignored_cause_that_names_its_apps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
