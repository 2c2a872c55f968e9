// Slow and old data: the pace of scrapes, which scrapes can be compared, and the doctor's blind spot.
#include "collect/metrics/pace.h"
#include "installation.h"

// Only this pod, which works on the apps of those clusters.
static void scrape_alone(const char *name, const char *clusters)
{
    GString *text = g_string_assign(arena_string(scratch), "process_resident_memory_bytes 1\n");
    for (const char *letter = clusters; *letter; letter++)
        for (int i = 1; i <= 2; i++)
            g_string_append_printf(
                text, "argocd_app_info{namespace=\"argocd\",name=\"%c%d\",dest_server=\"https://%c\"} 1\n",
                *letter, i, *letter);
    const Pod *pod = snapshot_get_named(snapshot(), KIND_POD, name);
    now += 5;
    scrape(KIND_METRICS, name, pod->uid, text->str);
}

static const Fleet *fleet_now(void)
{
    Fleet *fleet = fleet_begin(scratch, snapshot());
    fleet_work(scratch, fleet, NO_DEADLINE);
    delivery_work(delivery_begin(scratch, fleet), NO_DEADLINE);
    return fleet;
}

// Unlike look, it scrapes nothing.
static const Diagnosis *diagnose(const Diagnosis *previous)
{
    Diagnosis *diagnosis = diagnosis_begin(scratch, fleet_now());
    diagnosis_work(diagnosis, previous, NO_DEADLINE);
    return diagnosis;
}

static void assert_d_is(const char *state)
{
    assert_string_equal(ownership_name(fleet_cluster(fleet_now(), "https://d")->state), state);
}

static void assert_in_doubt(void)
{
    assert_d_is("unknown");
    assert_int_equal(fleet_app(fleet_now(), "argocd/d1")->state, OWNERSHIP_UNKNOWN);
    assert_null(g_hash_table_lookup(diagnose(NULL)->seen, "cluster-unowned d"));
    assert_null(g_hash_table_lookup(diagnose(NULL)->seen, "cluster-multi-owner d"));
    assert_has(diagnose(NULL)->blind_spot, "ownership of 2 apps has changed");
}

static void a_move_seen_first_at_the_old_owner_is_not_unowned(void **)
{
    look();
    scrape_alone(POD(1), "b");
    assert_in_doubt();
    scrape_alone(POD(1), "b");
    assert_in_doubt();
    scrape_alone(POD(0), "acd");
    assert_d_is("misplaced");
    assert_null(diagnose(NULL)->blind_spot);
}

static void a_move_seen_first_at_the_new_owner_is_not_shared(void **)
{
    look();
    scrape_alone(POD(0), "acd");
    assert_in_doubt();
    scrape_alone(POD(1), "bd");
    assert_d_is("shared");
}

static void a_loss_shows_once_the_others_have_been_asked(void **)
{
    look();
    scrape_alone(POD(1), "b");
    scrape_alone(POD(0), "ac");
    assert_d_is("unowned");
}

static void a_late_first_scrape_is_not_compared_with_an_earlier_one(void **)
{
    look();
    drop(KIND_METRICS, POD(1));
    scrape_alone(POD(1), "b");
    assert_in_doubt();
    scrape_alone(POD(0), "ac");
    assert_d_is("unowned");
}

static void a_new_pin_is_not_held_against_an_older_scrape(void **)
{
    pass(10);
    now += 5;
    set_cluster("d", "shard", "0");
    assert_d_is("unknown");
    scrape_alone(POD(1), "bd");
    assert_d_is("misplaced");
}

static bool is_suspected(const Diagnosis *diagnosis)
{
    const Finding *unowned = g_hash_table_lookup(diagnosis->seen, "cluster-unowned d");
    assert_non_null(unowned);
    return unowned->suspected;
}

static void only_newer_scrapes_of_all_pods_confirm_a_suspicion(void **)
{
    pods[1].clusters = "b";
    const Diagnosis *first = look();
    now += 90;
    assert_true(is_suspected(diagnose(first)));
    scrape_alone(POD(1), "b");
    assert_true(is_suspected(diagnose(first)));
    scrape_alone(POD(0), "ac");
    assert_false(is_suspected(diagnose(first)));
}

static void old_or_missing_scrapes_are_a_blind_spot(void **)
{
    assert_null(look()->blind_spot);
    now += 3 * MINUTE;
    scrape_alone(POD(0), "ac");
    assert_has(diagnose(NULL)->blind_spot, "ownership was last observed 3m");
    pods[1].clusters = NULL;
    assert_has(look()->blind_spot, "ownership was not observed: " POD(1));
}

static void a_failure_is_a_blind_spot_and_a_missing_add_on_or_right_is_not(void **)
{
    deny(KIND_HPA);
    model_report(model, KIND_VPA, SOURCE_ABSENT, "not installed");
    assert_null(look()->blind_spot);
    model_report(model, KIND_CACHE_ENTRY, SOURCE_FAILED, "cut");
    assert_string_equal(look()->blind_spot, "cache keys: cut");
    deny(KIND_FOREIGN_APP);
    assert_string_equal(look()->blind_spot, "applications in other namespaces: forbidden");
}

static void large_metrics_are_still_read_every_15_seconds(void **)
{
    Pace pace = {};
    pace_after_scrape(&pace, 1000, 0.2, 100.0 * MIB, 5);
    assert_near(pace.due_at, 1005);
    pace_after_scrape(&pace, 1005, 0.2, 100.0 * MIB, 5);
    assert_near(pace.due_at, 1020);
    assert_true(pace.soonest_at <= 1005);
}

static void a_pod_works_a_twentieth_of_the_time_however_often_it_is_wanted(void **)
{
    constexpr int TOOK = 2;
    constexpr int SCRAPES = 1000;
    constexpr int ON_CREDIT = 3;
    for (int hurried = 0; hurried <= 1; hurried++) {
        Pace pace = {};
        double time = 0;
        for (int i = 0; i < SCRAPES + ON_CREDIT; i++) {
            time = fmax(time, hurried ? pace.soonest_at : pace.due_at) + TOOK;
            pace_after_scrape(&pace, time, TOOK, MIB, 5);
        }
        assert_in_range(time, 20 * TOOK * SCRAPES, 21 * TOOK * SCRAPES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DOCTOR_TEST(a_move_seen_first_at_the_old_owner_is_not_unowned),
        DOCTOR_TEST(a_move_seen_first_at_the_new_owner_is_not_shared),
        DOCTOR_TEST(a_loss_shows_once_the_others_have_been_asked),
        DOCTOR_TEST(a_late_first_scrape_is_not_compared_with_an_earlier_one),
        DOCTOR_TEST(a_new_pin_is_not_held_against_an_older_scrape),
        DOCTOR_TEST(only_newer_scrapes_of_all_pods_confirm_a_suspicion),
        DOCTOR_TEST(old_or_missing_scrapes_are_a_blind_spot),
        DOCTOR_TEST(a_failure_is_a_blind_spot_and_a_missing_add_on_or_right_is_not),
        cmocka_unit_test(large_metrics_are_still_read_every_15_seconds),
        cmocka_unit_test(a_pod_works_a_twentieth_of_the_time_however_often_it_is_wanted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
