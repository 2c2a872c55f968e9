// A report is of one moment, however the model changes while it is made.
#include "engine/report.h"
#include "installation.h"

static const char *describe(const Report *report)
{
    GString *text = arena_string(scratch);
    EACH (const FleetApp, app, report->fleet->apps)
        g_string_append_printf(text, "%s %s %s\n", app->app->record.key, app->app->sync,
                               ownership_name(app->state));
    EACH (const Cluster, cluster, report->fleet->clusters)
        g_string_append_printf(text, "%s %d %d\n", cluster->name, cluster->apps, cluster->placement.shard);
    EACH (const Finding, found, report->diagnosis->findings)
        g_string_append_printf(text, "%s: %s\n", found->rule->name, found->evidence);
    EACH (const Unchecked, unchecked, report->diagnosis->unchecked)
        g_string_append_printf(text, "%s: %s\n", unchecked->rule->name, unchecked->reason);
    return text->str;
}

static void change_everything(int round)
{
    set_cluster("a", "shard", arena_printf(scratch, "%d", round));
    set_cluster(arena_printf(scratch, "twin-%d", round), "server", "https://b");
    drop(KIND_APP, "c1");
    patch(KIND_APP, arena_printf(scratch, "0-%d", round), "{'status':{'sync':{'status':'Unknown'}}}");
    patch(KIND_APP, "a1", "{'status':{'sync':{'status':'OutOfSync'}}}");
    start_controller(round % 3, round, round);
    set_replicas(round, round + 1);
    deny(round % 2 ? KIND_METRICS : KIND_CACHE_ENTRY);
    model_peek(model);
}

static void changes_between_slices_do_not_show(void **)
{
    pods[1].clusters = "b";
    pass(60);
    Report *whole = report_begin(model_publish(model, now)),
           *sliced = report_begin(model_publish(model, now));
    assert_true(report_work(whole, NULL, NO_DEADLINE));
    const char *expected = describe(whole);
    assert_has(expected, "cluster-unowned: ");
    int slices = 0;
    // With its time up, a slice still takes one step.
    while (!report_work(sliced, NULL, 0))
        change_everything(++slices);
    assert_true(slices >= (int)RULE_COUNT);
    assert_string_equal(describe(sliced), expected);
    assert_string_equal(describe(whole), expected);
    report_unref(whole);
    report_unref(sliced);
}

int main(void)
{
    const struct CMUnitTest tests[] = {DOCTOR_TEST(changes_between_slices_do_not_show)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
