// What a timeline keeps over a long or broken watch, and what a replay finds of the rest.
#include "analysis/timeline/timeline.h"
#include "collect/journal.h"
#include "collect/recording/recording.h"
#include "engine/player.h"
#include "installation.h"

#include <ev.h>
#include <unistd.h>

constexpr int SYNCS_AT_ONCE = 500;
constexpr int MOMENTS = 20;

static double clock_now(const Backend *)
{
    return now;
}

static Journal *open_journal(void)
{
    static const BackendOps OPS = {.now = clock_now};
    static Backend backend = {.ops = &OPS};
    static Connection connection;
    connection = (Connection){.backend = &backend, .model = model};
    return arena_own(scratch, journal_new(&connection), (GDestroyNotify)journal_free);
}

// Looks a second later, and sees so many entries of that kind.
static void take(Journal *journal, HappeningKind kind, int count)
{
    now++;
    const Diagnosis *diagnosis = look();
    Fleet *fleet = fleet_begin(scratch, snapshot());
    fleet_work(scratch, fleet, NO_DEADLINE);
    Chronicle *changes = chronicle_new(scratch);
    for (int i = 0; i < count; i++)
        chronicle_note(changes, CHANGE(kind, now, .subject = "web"), "%.0f %d", now, i);
    journal_take(journal, fleet, changes, diagnosis);
}

static GPtrArray *entries_of(HappeningKind kind)
{
    GPtrArray *entries = arena_list(scratch);
    EACH (Happening, entry, snapshot_list(snapshot(), KIND_HAPPENING))
        if (entry->kind == kind)
            g_ptr_array_add(entries, entry);
    return entries;
}

static void routine_does_not_push_an_outage_out(void **)
{
    Journal *journal = open_journal();
    set_replicas(2, 3);
    take(journal, HAPPENED_SETTING, 1);
    set_replicas(2, 2);
    take(journal, HAPPENED_SYNC, 0);
    const guint findings = entries_of(HAPPENED_FINDING)->len;
    assert_true(findings && isnan(timeline_dropped_until(snapshot())));
    for (int i = 0; i < MOMENTS; i++)
        take(journal, HAPPENED_SYNC, SYNCS_AT_ONCE);
    assert_int_equal(entries_of(HAPPENED_FINDING)->len, findings);
    assert_int_equal(entries_of(HAPPENED_SETTING)->len, 1);
    assert_in_range(entries_of(HAPPENED_SYNC)->len, MOST_HAPPENINGS - 1, MOST_HAPPENINGS);
    assert_near(timeline_dropped_until(snapshot()), now - 6);
}

static void notable_entries_are_bounded_too(void **)
{
    Journal *journal = open_journal();
    for (int i = 0; i < MOMENTS; i++)
        take(journal, HAPPENED_POD, SYNCS_AT_ONCE);
    assert_int_equal(entries_of(HAPPENED_POD)->len, MOST_HAPPENINGS + MOST_OLDER_NOTABLE);
}

static void a_suspension_ends_the_watch(void **)
{
    Journal *journal = open_journal();
    set_replicas(2, 3);
    take(journal, HAPPENED_SYNC, 0);
    const double last_seen = now;
    now += HOUR;
    set_replicas(2, 2);
    take(journal, HAPPENED_SYNC, 0);
    const GPtrArray *watches = entries_of(HAPPENED_WATCHING);
    const Happening *found = entries_of(HAPPENED_FINDING)->pdata[0];
    assert_int_equal(watches->len, 2);
    assert_near(((const Happening *)watches->pdata[0])->ended_at, last_seen);
    assert_near(((const Happening *)watches->pdata[1])->at, now);
    assert_true(found->cut_short);
    assert_near(found->ended_at, last_seen);
}

static void a_replay_steps_to_entries_that_its_end_has_dropped(void **)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    Journal *journal = open_journal();
    Recorder *recorder = recorder_open(path, snapshot(), (RecordingLimits){}, NULL);
    const double start = now + 1;
    // Each moment pushes the entries of the one before out.
    for (int i = 0; i < MOMENTS; i++) {
        recorder_offer(recorder, snapshot());
        recorder_work(recorder, NO_DEADLINE);
        take(journal, HAPPENED_SYNC, MOST_HAPPENINGS - 1);
        now++;
    }
    recorder_close(recorder);
    for (int direction = -1; direction <= 1; direction += 2) {
        Installation *installation =
            installation_open(EV_DEFAULT, &(InstallationOptions){.replay = path}, NULL);
        Player *player = installation_player(installation);
        player_go_to(player, direction > 0 ? start + 1 : INFINITY);
        int steps = 0;
        while (player_step_to_landmark(player, direction))
            steps++;
        assert_int_equal(steps, MOMENTS - 2);
        installation_close(installation);
    }
    unlink(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DOCTOR_TEST(routine_does_not_push_an_outage_out),
        DOCTOR_TEST(notable_entries_are_bounded_too),
        DOCTOR_TEST(a_suspension_ends_the_watch),
        DOCTOR_TEST(a_replay_steps_to_entries_that_its_end_has_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
