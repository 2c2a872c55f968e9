// The presenter's controls, as the collector sees their effects. Expected ownership is what real
// controllers do after the same change.
#include "engine/installation.h"
#include "util/text.h"

#include <ev.h>
#include <setjmp.h>

#include <cmocka.h>

#define PROD_EU_1 "https://prod-eu-1.k8s.example.com"

constexpr int APPS = 150;

typedef struct {
    Arena *arena;
    struct ev_loop *loop;
    Backend *backend;
    Installation *installation;
} Show;

static const Fleet *settle(const Show *show)
{
    ev_run(show->loop, 0);
    const Report *report = report_ref(installation_report(show->installation));
    arena_own(show->arena, (Report *)report, (GDestroyNotify)report_unref);
    return report->fleet;
}

static int count_apps(const Fleet *fleet, Ownership state)
{
    int count = 0;
    EACH (const FleetApp, app, fleet->apps)
        count += app->state == state;
    return count;
}

static Show *open_show(void **state, const char *scenario, DemoClock clock)
{
    Arena *arena = arena_new(0);
    Show *show = *state = ARENA_NEW(arena, Show, 1);
    *show = (Show){arena, ev_loop_new(0)};
    const DemoOptions demo = {.scenario = scenario, .seed = 1, .apps = APPS, .clock = clock};
    show->installation =
        installation_open(show->loop, &(InstallationOptions){.demo = &demo, .interval = 5}, NULL);
    show->backend = installation_backend(show->installation);
    installation_subscribe(show->installation, KINDS_ALL, NULL);
    return show;
}

static int close_show(void **state)
{
    const Show *show = *state;
    installation_close(show->installation);
    ev_loop_destroy(show->loop);
    arena_free(show->arena);
    return 0;
}

static const Fleet *apply(const Show *show, StageChange change)
{
    ev_run(show->loop, 0);
    show->backend->ops->stage->apply(show->backend, &change);
    return settle(show);
}

static const Controller *controller(const Fleet *fleet, const char *ending)
{
    EACH (const Controller, candidate, fleet->controllers)
        if (g_str_has_suffix(candidate->pod->record.name, ending))
            return candidate;
    fail_msg("no pod ends in %s", ending);
    return NULL;
}

static void every_source_answers_and_there_is_history(void **state)
{
    const Fleet *fleet = settle(open_show(state, NULL, DEMO_CLOCK_PINNED));
    for (Kind kind = 0; kind < KIND_DETAIL; kind++)
        assert_int_equal(fleet->snapshot->sources[kind].state,
                         kind == KIND_NODE_POOL ? SOURCE_ABSENT : SOURCE_OK);
    assert_int_equal(count_apps(fleet, OWNERSHIP_OK), APPS);
    assert_int_equal(fleet->now - fleet->snapshot->watching_since, 5 * MINUTE);
    assert_true(controller(fleet, "-0")->reconcile_load > 0);
}

static void a_proper_change_leaves_every_app_one_owner(void **state)
{
    const Show *show = open_show(state, NULL, DEMO_CLOCK_PINNED);
    const Fleet *fleet = apply(show, (StageChange){5, "consistent-hashing"});
    assert_int_equal(fleet->controllers->len, 5);
    assert_string_equal(fleet->algorithm->name, "consistent-hashing");
    assert_int_equal(count_apps(fleet, OWNERSHIP_OK), APPS);
    assert_int_equal(fleet->cluster_states[OWNERSHIP_MISPLACED], 0);
    assert_false(fleet->rolling);
}

static void a_bare_scale_up_idles_one_pod_and_doubles_shard_0(void **state)
{
    const Fleet *fleet =
        apply(open_show(state, NULL, DEMO_CLOCK_PINNED), (StageChange){5, "round-robin", true});
    assert_string_equal(fleet->algorithm->name, "legacy");
    assert_int_equal(controller(fleet, "-3")->apps, 0);
    assert_int_equal(controller(fleet, "-4")->apps, controller(fleet, "-0")->apps);
    assert_int_equal(count_apps(fleet, OWNERSHIP_SHARED), controller(fleet, "-0")->apps);
}

static void pins_and_clusters_change_without_a_restart(void **state)
{
    const Show *show = open_show(state, NULL, DEMO_CLOCK_PINNED);
    const Cluster *before = fleet_cluster(settle(show), PROD_EU_1);
    const StagePin pin = {PROD_EU_1, (before->placement.shard + 1) % 3};
    const int its_apps = before->apps;
    const Fleet *fleet = apply(show, (StageChange){3, "legacy", .pins = &pin, .pin_count = 1,
                                                   .add_cluster = true, .added_apps = 20});
    assert_int_equal(fleet_cluster(fleet, PROD_EU_1)->owners->controller->shard, pin.shard);
    assert_int_equal(count_apps(fleet, OWNERSHIP_OK), APPS + 20);
    assert_true(controller(fleet, "-0")->pod->started_at < fleet->snapshot->watching_since);

    fleet = apply(show, (StageChange){3, .remove_server = PROD_EU_1});
    assert_null(fleet_cluster(fleet, PROD_EU_1));
    assert_int_equal(fleet->apps->len, APPS + 20 - its_apps);
}

static void nobody_takes_over_from_a_failed_pod(void **state)
{
    const Show *show = open_show(state, NULL, DEMO_CLOCK_PINNED);
    const double failed_at = settle(show)->now;
    const Fleet *fleet = apply(show, (StageChange){3, .fail_pod = "argocd-application-controller-1"});
    assert_false(controller(fleet, "-1")->pod->ready);
    EACH (const FleetApp, row, fleet->apps)
        if (row->cluster->placement.shard == 1)
            assert_true(row->app->reconciled_at <= failed_at);
}

static void steps_on_a_pinned_clock_wait_for_each_other(void **state)
{
    const Show *show = open_show(state, "scale-down", DEMO_CLOCK_PINNED);
    const StageOps *stage = show->backend->ops->stage;
    assert_null(stage->state(show->backend).caption);
    stage->step(show->backend);
    stage->step(show->backend);
    const Fleet *fleet = settle(show);
    assert_int_equal(stage->state(show->backend).step, 2);
    assert_int_equal(fleet->now - fleet->snapshot->watching_since, 5 * MINUTE + 15 + 25);
    assert_true(count_apps(fleet, OWNERSHIP_UNOWNED) > 0);
    for (int i = 0; i < 20; i++)
        stage->step(show->backend);
    assert_int_equal(count_apps(settle(show), OWNERSHIP_OK), APPS);
    assert_int_equal(stage->state(show->backend).step, stage->state(show->backend).step_count);
}

static void run_until(const Show *show, double time)
{
    while (installation_now(show->installation) < time)
        ev_run(show->loop, EVRUN_ONCE);
}

static void on_a_real_clock_steps_play_unless_paused(void **state)
{
    const Show *show = open_show(state, "scale-down", DEMO_CLOCK_REAL);
    const StageOps *stage = show->backend->ops->stage;
    run_until(show, installation_now(show->installation) + 5 * MINUTE + 0.6);
    assert_int_equal(stage->state(show->backend).step, 1);

    close_show(state);
    show = open_show(state, "scale-down", DEMO_CLOCK_REAL);
    stage->toggle_pause(show->backend);
    run_until(show, installation_now(show->installation) + 5 * MINUTE + 0.6);
    assert_true(stage->state(show->backend).paused);
    assert_int_equal(stage->state(show->backend).step, 0);
    stage->step(show->backend);
    assert_int_equal(stage->state(show->backend).step, 1);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_teardown(name, close_show)
    const struct CMUnitTest tests[] = {
        TEST(every_source_answers_and_there_is_history),
        TEST(a_proper_change_leaves_every_app_one_owner),
        TEST(a_bare_scale_up_idles_one_pod_and_doubles_shard_0),
        TEST(pins_and_clusters_change_without_a_restart),
        TEST(nobody_takes_over_from_a_failed_pod),
        TEST(steps_on_a_pinned_clock_wait_for_each_other),
        TEST(on_a_real_clock_steps_play_unless_paused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
