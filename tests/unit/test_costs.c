// The samples are what controllers of Argo CD 3.4.3 logged in the lab, for an app that was refreshed in a
// loop.
#include "check.h"
#include "collect/logs/ledger.h"

constexpr double NOON = 1800000000.0;

static WorkLine decode(const char *line)
{
    return decode_work_line(arena, line, strlen(line), "home");
}

static Work sum_of_sample(const char *name)
{
    Work sum = {};
    g_auto(GStrv) lines = g_strsplit(read_sample(name), "\n", -1);
    for (char **text = lines; *text; text++) {
        const WorkLine line = decode(*text);
        assert_int_equal(may_be_work_line(*text, strlen(*text)), line.app != NULL);
        if (line.app) {
            assert_string_equal(line.app, "argocd/app-0005");
            assert_false(isnan(line.time));
        }
        work_add(&sum, &line.work, 1);
    }
    return sum;
}

TEST(a_json_log_gives_its_reconciles)
{
    const Work work = sum_of_sample("controller-log-3.4.3.json.txt");
    assert_true(work.reconciles == 2 && work.wakes[WAKE_HARD_REQUEST] == 2);
    assert_float_equal(work.seconds, 0.077, 1e-6);
    assert_float_equal(work.parts[PART_GIT], 0.042, 1e-6);
}

TEST(a_logfmt_log_gives_its_reconciles)
{
    const Work work = sum_of_sample("controller-log-3.4.3.logfmt.txt");
    assert_true(work.reconciles == 2 && work.wakes[WAKE_HARD_REQUEST] == 2);
    assert_float_equal(work.seconds, 0.202, 1e-6);
    assert_float_equal(work.parts[PART_GIT], 0.134, 1e-6);
}

// The reasons are those of needRefreshAppStatus.
TEST(every_reason_has_its_wake)
{
    static const struct {
        const char *reason;
        int level;
        Wake wake;
    } CASES[] = {
        {.reason = "normal refresh requested", .level = 3, .wake = WAKE_REQUEST},
        {.reason = "spec.source differs", .level = 3, .wake = WAKE_SPEC},
        {.reason = "comparison expired, requesting hard refresh. reconciledAt: never, expiry: 1h0m0s",
         .level = 2,
         .wake = WAKE_EXPIRY},
        {.reason = "controller refresh requested", .level = 0, .wake = WAKE_OBJECTS},
        {.reason = "controller refresh requested", .level = 1, .wake = WAKE_OBJECTS},
        {.reason = "controller refresh requested", .level = 2, .wake = WAKE_SYNC},
        {.reason = "a reason of a later release", .level = 2, .wake = WAKE_OTHER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const WorkLine line = decode(arena_printf(
            arena, "level=info msg=\"Refreshing app status (%s), level (%d)\" application=team/web",
            CASES[i].reason, CASES[i].level));
        assert_string_equal(line.app, "team/web");
        assert_true(line.work.wakes[CASES[i].wake] == 1);
    }
}

TEST(a_reconcile_without_a_time_is_not_a_free_one)
{
    assert_null(decode("level=info msg=\"Reconciliation completed\" application=web").app);
    assert_null(decode("level=info msg=\"Reconciliation completed\" application=web time_ms=-5").app);
}

static Ledger *open_ledger(void)
{
    Ledger *ledger = arena_own(arena, ledger_new(NOON), (GDestroyNotify)ledger_free);
    ledger_rewind(ledger, NOON);
    return ledger;
}

// Times are from noon. A ledger keeps two apps.
static void add(Ledger *ledger, const char *app, double time, double now)
{
    const WorkLine line = {.app = app, .time = NOON + time, .work = {.reconciles = 1}};
    ledger_add(ledger, &line, NOON + now, 2);
}

static const WorkLog *publish(Ledger *ledger, double now)
{
    return arena_own(arena, ledger_publish(ledger, "pod", NOON + now), record_free);
}

static int reconciles(const WorkLog *log, Period period)
{
    double count = 0;
    EACH (const AppWork, app, log->apps)
        count += app->work[period].reconciles;
    return (int)count;
}

TEST(lines_that_are_read_again_count_once)
{
    Ledger *ledger = open_ledger();
    static const double TIMES[] = {-61, -5, 0, 0, 0, 1};
    for (int i = 0; i < 4; i++)
        add(ledger, "a", TIMES[i], 0.5);
    ledger_rewind(ledger, NOON + 1);
    for (int i = 0; i < 6; i++)
        add(ledger, "a", TIMES[i], 1);
    assert_int_equal(reconciles(publish(ledger, 1), PERIOD_RECENT), 5);
    assert_int_equal(reconciles(publish(ledger, 1), PERIOD_WATCHED), 4);
}

TEST(old_work_leaves_the_recent_window_and_stays_watched)
{
    Ledger *ledger = open_ledger();
    add(ledger, "a", -5, 0);
    add(ledger, "a", 5, 5);
    assert_int_equal(reconciles(publish(ledger, 59), PERIOD_RECENT), 2);
    assert_int_equal(reconciles(publish(ledger, 60), PERIOD_RECENT), 1);
    const WorkLog *later = publish(ledger, 610);
    assert_int_equal(reconciles(later, PERIOD_RECENT), 0);
    assert_int_equal(reconciles(later, PERIOD_WATCHED), 1);
    assert_true(later->since[PERIOD_RECENT] == NOON + 540);
}

TEST(what_was_skipped_is_neither_heard_nor_counted)
{
    Ledger *ledger = open_ledger();
    ledger_hear(ledger, NOON + 2);
    ledger_skip(ledger, NOON + 10);
    ledger_rewind(ledger, NOON + 10);
    add(ledger, "a", 9, 10);
    add(ledger, "a", 10, 10);
    ledger_hear(ledger, NOON + 13);
    const WorkLog *log = publish(ledger, 13);
    assert_true(log->heard[PERIOD_RECENT] == 65 && log->heard[PERIOD_WATCHED] == 5);
    assert_int_equal(reconciles(log, PERIOD_WATCHED), 1);
}

TEST(too_many_apps_are_left_out_and_that_is_said)
{
    Ledger *ledger = open_ledger();
    add(ledger, "a", 0, 0);
    add(ledger, "b", 0, 0);
    assert_false(publish(ledger, 0)->overflowed);
    add(ledger, "c", 0, 0);
    assert_true(publish(ledger, 0)->overflowed);
    assert_int_equal(publish(ledger, 0)->apps->len, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_json_log_gives_its_reconciles),
        CASE(a_logfmt_log_gives_its_reconciles),
        CASE(every_reason_has_its_wake),
        CASE(a_reconcile_without_a_time_is_not_a_free_one),
        CASE(lines_that_are_read_again_count_once),
        CASE(old_work_leaves_the_recent_window_and_stays_watched),
        CASE(what_was_skipped_is_neither_heard_nor_counted),
        CASE(too_many_apps_are_left_out_and_that_is_said),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
