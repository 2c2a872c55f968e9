// The rules about single Applications.
#include "decode/cache.h"
#include "installation.h"

#define ASK_REFRESH "{'metadata':{'annotations':{'" REFRESH_ANNOTATION "':'normal'}}}"

static void set_reconciled(const char *app, double age)
{
    patch(KIND_APP, app, "{'status':{'reconciledAt':'%s'}}", ago(age));
}

static void set_period(const char *period)
{
    start_pod(POD(1), CONTROLLER, 20 * MINUTE,
              arena_printf(scratch, "{'name':'ARGOCD_RECONCILIATION_TIMEOUT','value':'%s'}", period));
}

static void a_status_goes_stale_at_ten_minutes_and_critical_at_thirty(void **)
{
    set_reconciled("a1", 9 * MINUTE);
    assert_verdict("reconcile-stale", "passed");
    set_reconciled("a1", 11 * MINUTE);
    assert_verdict("reconcile-stale", "warning");
    set_reconciled("d1", 31 * MINUTE);
    assert_verdict("reconcile-stale", "critical");
    assert_stories("reconcile-stale");
}

static void staleness_follows_the_resync_period(void **)
{
    set_reconciled("a1", 13 * HOUR);
    set_period("12h");
    assert_verdict("reconcile-stale", "passed");
    set_period("0s");
    assert_verdict("reconcile-stale", "unchecked");
}

static void with_an_unknown_period_only_stragglers_are_suspected(void **)
{
    deny(KIND_CONFIGMAP);
    set_reconciled("a1", 20 * MINUTE);
    assert_verdict("reconcile-stale", "unchecked");
    set_reconciled("a1", HOUR);
    assert_verdict("reconcile-stale", "warning?");
    pass(HOUR);
    assert_verdict("reconcile-stale", "unchecked");
}

static void a_request_may_wait_two_minutes(void **)
{
    patch(KIND_APP, "a1", ASK_REFRESH);
    pass(110);
    assert_verdict("request-not-picked-up", "unchecked");
    pass(10);
    assert_verdict("request-not-picked-up", "warning");
    patch(KIND_APP, "a1", "{'metadata':{'annotations':null}}");
    assert_verdict("request-not-picked-up", "passed");
}

static void a_webhook_that_keeps_asking_is_no_lost_request(void **)
{
    patch(KIND_APP, "a1", ASK_REFRESH);
    for (int minute = 0; minute < 4; minute++) {
        pass(MINUTE);
        assert_null(finding("request-not-picked-up"));
        set_reconciled("a1", 0);
    }
}

static void put_operation(const char *phase, double age, const char *message)
{
    patch(KIND_APP, "a1",
          "{'operation':%s,'status':{'operationState':{'phase':'%s','startedAt':'%s','message':'%s'}}}",
          phase_is_running(phase) ? "{}" : "null", phase, ago(age), message);
}

static void a_sync_is_stuck_after_three_minutes_on_one_step(void **)
{
    put_operation("Running", 9 * MINUTE, "waiting for hook migrate");
    pass(2 * MINUTE + 50);
    assert_verdict("operation-stuck", "passed");
    pass(20);
    assert_verdict("operation-stuck", "warning");
    assert_string_equal(finding("operation-stuck")->command,
                        "argotop --context prod -n argocd terminate a1 --yes");
    put_operation("Running", 2 * HOUR, "waiting for wave 2");
    assert_verdict("operation-stuck", "passed");
}

static void a_termination_may_take_three_minutes(void **)
{
    put_operation("Terminating", MINUTE, "");
    assert_verdict("operation-stuck", "passed");
    pass(3 * MINUTE + 10);
    assert_verdict("operation-stuck", "warning");
}

static void set_comparison_error(const char *message)
{
    patch(KIND_APP, "a1", "{'status':{'conditions':[{'type':'ComparisonError','message':'%s'}]}}", message);
}

static void a_condition_tells_of_a_cached_error(void **)
{
    set_comparison_error("Manifest generation error: no kustomization");
    assert_verdict("manifest-error-cached", "passed");
    set_comparison_error("Manifest generation error (cached): no kustomization");
    assert_verdict("manifest-error-cached", "warning");
    assert_has(finding("manifest-error-cached")->command, "refresh a1 --hard");
}

static void put_failures(const char *revision, int failures)
{
    const char *key =
        arena_printf(scratch, "mfst|app.kubernetes.io/instance|a1|%s|shop|123|1.8.3.gz", revision);
    put_cache_key(key);
    put_follow_up(
        KIND_CACHED_ERROR, key, sizeof(CachedError), decode_cached_error,
        json("{'firstFailureTimestamp':%.0f,'numberOfConsecutiveFailures':%d,'mostRecentError':'bad chart'}",
             now - 20 * MINUTE, failures));
}

static void three_failures_at_the_current_revision_are_replayed(void **)
{
    set_comparison_error("bad chart");
    put_failures("2222222222222222222222222222222222222222", 3);
    put_failures(REVISION, 2);
    assert_verdict("manifest-error-cached", "passed");
    put_failures(REVISION, 3);
    assert_evidence("manifest-error-cached", "bad chart; replayed from the cache for 40m more");
}

static void set_heals(int count)
{
    patch(
        KIND_APP, "a1",
        "{'status':{'operationState':{'startedAt':'%s','operation':{'sync':{'autoHealAttemptsCount':%d}}}}}",
        ago(0), count);
}

static void three_heals_at_one_revision_are_a_loop(void **)
{
    set_heals(2);
    assert_verdict("selfheal-loop", "unchecked");
    set_heals(3);
    assert_verdict("selfheal-loop", "warning");
    pass(16 * MINUTE);
    assert_verdict("selfheal-loop", "passed");
}

static void heals_that_carried_over_are_no_loop(void **)
{
    patch(KIND_APP, "a1",
          "{'status':{'sync':{'revision':'new'},"
          "'operationState':{'operation':{'sync':{'autoHealAttemptsCount':40}}}}}");
    pass(16 * MINUTE);
    set_heals(41);
    assert_verdict("selfheal-loop", "passed");
}

static void auto_sync_gives_up_after_a_failure(void **)
{
    put_operation("Failed", MINUTE, "one or more objects failed to apply");
    patch(KIND_APP, "a1", "{'status':{'sync':{'status':'OutOfSync'},'conditions':[{'type':'SyncError'}]}}");
    assert_verdict("autosync-given-up", "passed");
    patch(KIND_APP, "a1", "{'spec':{'syncPolicy':{'automated':{}}}}");
    assert_verdict("autosync-given-up", "warning");
    patch(KIND_APP, "a1", "{'status':{'sync':{'status':'Synced'},'health':{'status':'Healthy'}}}");
    assert_verdict("autosync-given-up", "info");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DOCTOR_TEST(a_status_goes_stale_at_ten_minutes_and_critical_at_thirty),
        DOCTOR_TEST(staleness_follows_the_resync_period),
        DOCTOR_TEST(with_an_unknown_period_only_stragglers_are_suspected),
        DOCTOR_TEST(a_request_may_wait_two_minutes),
        DOCTOR_TEST(a_webhook_that_keeps_asking_is_no_lost_request),
        DOCTOR_TEST(a_sync_is_stuck_after_three_minutes_on_one_step),
        DOCTOR_TEST(a_termination_may_take_three_minutes),
        DOCTOR_TEST(a_condition_tells_of_a_cached_error),
        DOCTOR_TEST(three_failures_at_the_current_revision_are_replayed),
        DOCTOR_TEST(three_heals_at_one_revision_are_a_loop),
        DOCTOR_TEST(heals_that_carried_over_are_no_loop),
        DOCTOR_TEST(auto_sync_gives_up_after_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
