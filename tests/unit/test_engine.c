// Installations of the demo, asked as the dashboard and the commands ask them.
#include "check.h"
#include "engine/installation.h"
#include "model/detail.h"
#include "tui/open_page.h"
#include "view/pages/pages.h"

#include <ev.h>

static Installation *open_demo(int apps)
{
    const DemoOptions demo = {.scenario = "healthy", .seed = 1, .apps = apps, .clock = DEMO_CLOCK_RUSHED};
    Installation *installation =
        installation_open(EV_DEFAULT, &(InstallationOptions){.demo = &demo, .interval = 2}, NULL);
    assert_non_null(installation);
    return arena_own(arena, installation, (GDestroyNotify)installation_close);
}

static bool count_apps(void *count, const Report *report, Deadline)
{
    *(guint *)count = report->fleet->apps->len;
    return true;
}

TEST(several_installations_live_on_one_loop)
{
    static guint seen[2];
    const guint sizes[] = {30, 70};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        Installation *installation = open_demo((int)sizes[i]);
        installation_subscribe(installation, KINDS_FLEET, NULL);
        installation_follow(installation, G_N_ELEMENTS(sizes), count_apps, &seen[i]);
    }
    const gint64 end = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
    while (memcmp(seen, sizes, sizeof seen) != 0 && g_get_monotonic_time() < end)
        ev_run(EV_DEFAULT, EVRUN_ONCE);
    assert_memory_equal(seen, sizes, sizeof seen);
}

TEST(reading_ends_with_its_last_subscription_and_starts_again)
{
    const KindSet kinds = KINDS_ALL & ~KIND(SECRET);
    Installation *installation = open_demo(30);
    installation_subscribe(installation, KIND(HPA), NULL);
    for (int round = 0; round < 2; round++) {
        Subscription *page = installation_subscribe(installation, kinds, NULL);
        installation_await(installation);
        const Report *report = report_ref(installation_report(installation));
        subscription_end(page);
        for (int turn = 0; turn < 100; turn++)
            installation_turn(installation);
        const Snapshot *after = installation_report(installation)->snapshot;
        for (Kind kind = 0; kind < KIND_COUNT; kind++) {
            if (kinds_have(kinds & ~KIND(HPA), kind)) {
                assert_int_equal(after->sources[kind].state, SOURCE_UNASKED);
                assert_int_equal(snapshot_list(after, kind)->len, 0);
            }
        }
        assert_true(snapshot_knows(after, KIND_HPA) && snapshot_list(after, KIND_HPA)->len);
        assert_true(snapshot_knows(report->snapshot, KIND_CACHE_ENTRY) && report->fleet->observed);
        assert_int_equal(report->fleet->apps->len, 30);
        report_unref(report);
    }
}

static void renew(OpenPage *page, Installation *installation)
{
    const Report *report = installation_report(installation);
    const View view = view_of_report(report, NULL, page->place, installation_now(installation));
    assert_true(open_page_renew(page, view, NO_DEADLINE));
}

// The report before is freed by then, and with it the records that the page was made from.
TEST(a_page_lets_go_of_a_detail_with_the_first_report_that_lacks_it)
{
    const Page *const pages[] = {&TREE_PAGE, &DIFF_PAGE};
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        Installation *installation = open_demo(30);
        installation_subscribe(installation, pages[i]->needs, NULL);
        installation_await(installation);
        const FleetApp *app = installation_report(installation)->fleet->apps->pdata[0];
        OpenPage *page = open_page_new((Place){.page = pages[i], .subject = app->app->record.key});
        renew(page, installation);
        Subscription *details = installation_subscribe(installation, 0, page->shown->details);
        EACH (const char, key, page->shown->details)
            while (!snapshot_get(installation_peek(installation), KIND_DETAIL, key))
                installation_turn(installation);
        const Report *first = report_ref(installation_last_report(installation));
        renew(page, installation);
        assert_non_null(page->shown->details_had->pdata[0]);

        const Report *second = report_ref(installation_last_report(installation));
        subscription_end(details);
        renew(page, installation);
        assert_null(page->shown->details_had->pdata[0]);
        open_page_free(page);
        report_unref(second);
        report_unref(first);
    }
}

static bool facts_are_ready;

static bool prepare_slowly(View *view, Deadline)
{
    view->facts = facts_are_ready ? view->fleet : NULL;
    return facts_are_ready;
}

static void list_apps_once_ready(const View *view, GPtrArray *rows)
{
    if (view->facts)
        g_ptr_array_extend(rows, view->fleet->apps, NULL, NULL);
}

TEST(the_focus_does_not_depend_on_how_long_the_facts_take)
{
    const Table table = {.list = list_apps_once_ready, APP_ROWS};
    const Page slow = {.panels = {{.table = &table, .optional = true, .focused = true}, {.table = &table}},
                       .prepare_some = prepare_slowly};
    Installation *installation = open_demo(30);
    installation_subscribe(installation, KINDS_FLEET, NULL);
    installation_await(installation);
    OpenPage *page = open_page_new((Place){.page = &slow});
    open_page_build(page, view_of_report(installation_report(installation), NULL, page->place,
                                         installation_now(installation)));
    facts_are_ready = true;
    assert_true(open_page_work(page, NO_DEADLINE));
    assert_int_equal(page->focus, 0);
    open_page_free(page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(several_installations_live_on_one_loop),
                                       CASE(reading_ends_with_its_last_subscription_and_starts_again),
                                       CASE(a_page_lets_go_of_a_detail_with_the_first_report_that_lacks_it),
                                       CASE(the_focus_does_not_depend_on_how_long_the_facts_take)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
