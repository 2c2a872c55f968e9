// Scenario files, good and bad.
#include "backend/demo/scenario.h"
#include "util/embedded.h"
#include "util/text.h"

#include <setjmp.h>
#include <unistd.h>

#include <cmocka.h>

// The error, if any, is given without the path.
static const Scenario *load(Arena *arena, const char *text, const char **message)
{
    g_autofree char *path = NULL;
    g_autoptr(GError) error = NULL;
    close(g_file_open_tmp("scenario-XXXXXX.yaml", &path, NULL));
    assert_true(g_file_set_contents(path, text, -1, NULL));
    const Scenario *scenario = scenario_load(arena, path, &error);
    unlink(path);
    assert_true(!error || g_str_has_prefix(error->message, path));
    *message = error ? arena_strdup(arena, error->message + strlen(path) + strlen(": ")) : NULL;
    return scenario;
}

static void built_in_captions_fit_one_line(void **)
{
    g_autoptr(Arena) arena = arena_new(0);
    int count = 0;
    for (const EmbeddedFile *file = EMBEDDED_FILES; file->folder; file++) {
        if (!text_is(file->folder, "data/scenarios"))
            continue;
        const Scenario *scenario = scenario_load(arena, file->name, NULL);
        assert_non_null(scenario);
        EACH (const ScenarioStep, step, scenario->steps)
            assert_in_range(text_width(step->caption), 10, 72);
        count++;
    }
    assert_true(count >= 7);
}

static void a_file_from_windows_reads_the_same(void **)
{
    g_autoptr(Arena) arena = arena_new(0);
    const char *message;
    const Scenario *scenario = load(arena,
                                    "\uFEFFfleet:\r\n  apps: 12\r\n  dynamic: yes\r\nsteps:\r\n"
                                    "- caption: >\r\n    Two\r\n    lines\r\n  scale: 0\r\n  hold: 1m30s\r\n",
                                    &message);
    assert_null(message);
    const ScenarioStep *step = scenario->steps->pdata[0];
    assert_int_equal(scenario->fleet.apps, 12);
    assert_int_equal(scenario->fleet.replicas, 3);
    assert_true(scenario->fleet.dynamic);
    assert_string_equal(step->caption, "Two lines");
    assert_true(step->change.scale_only);
    assert_int_equal(step->change.replicas, 0);
    assert_int_equal(step->hold, 90);
}

static void a_bad_file_gets_its_line_and_the_cause(void **)
{
    static const char *const CASES[][2] = {
        {"", "the file is empty"},
        {"version: 2\nnew: 1", "line 1: version must be 1 for this argotop, not \"2\""},
        {"title: x\nflet: {}", "line 2: unknown key \"flet\"; the keys are version, title, fleet, steps"},
        {"fleet:\n  apps: 1,000", "line 2: apps must be a whole number from 1 to 200000, not \"1,000\""},
        {"fleet:\n  replicas:", "line 2: replicas must be a whole number from 1 to 50"},
        {"fleet:\n  dynamic: 2", "line 2: dynamic must be true or false, not \"2\""},
        {"fleet:\n  algorithm: ring",
         "line 2: algorithm must be legacy, round-robin or consistent-hashing, not \"ring\""},
        {"steps:\n  caption: x", "line 1: steps must be a list, each step starting with \"- \""},
        {"steps:\n- scale: 2", "line 2: this step has no caption"},
        {"steps:\n- caption: x\n  hold: 20",
         "line 3: hold must be a duration such as 20s or 5m, of at most 1h, not \"20\""},
        {"steps:\n- caption: x\n  load: 1,5",
         "line 3: load must be a number above 0 and up to 20, not \"1,5\""},
        {"steps:\n- caption: x\n  fail: git",
         "line 3: fail must be controller, repo-server or redis, not \"git\""},
        {"steps:\n- caption: x\n  storm: qa-*",
         "line 3: storm must be none, or a glob that matches a cluster, not \"qa-*\""},
        {"steps:\n- caption: x\n  scale: 2\n  replicas: 2",
         "line 3: scale changes nothing else; give replicas a step of its own"},
        {"steps:\n- {caption: x, remove-cluster: prod-eu-1}\n- {caption: y, pin: {prod-eu-1: 0}}",
         "line 3: there is no cluster \"prod-eu-1\" at this step"},
    };
    g_autoptr(Arena) arena = arena_new(0);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const char *message;
        assert_null(load(arena, CASES[i][0], &message));
        assert_string_equal(message, CASES[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_captions_fit_one_line),
        cmocka_unit_test(a_file_from_windows_reads_the_same),
        cmocka_unit_test(a_bad_file_gets_its_line_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
