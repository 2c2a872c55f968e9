// What is written, when a status may be trusted, and what a sync would do. The values are Argo CD's.
#include "actions/aim.h"
#include "actions/comparison.h"
#include "actions/effects.h"
#include "actions/patches.h"
#include "check.h"
#include "util/units.h"

#define NOON "2027-01-02T12:00:00Z"
#define HYDRATOR                                                                                             \
    "'sourceHydrator': {'drySource': {'repoURL': 'r', 'path': 'dry'}, 'syncSource': {'targetBranch': "       \
    "'env', 'path': 'wet'}}"

static const cJSON *body_of(Patch patch)
{
    return json_parse_exact(arena, patch.body, strlen(patch.body));
}

static void assert_json(const cJSON *actual, const char *expected)
{
    assert_string_equal(json_print(arena, actual), json_print(arena, parse(expected)));
}

static const cJSON *annotations_for(const char *app, RefreshRequest request)
{
    request.now = parse_time(NOON) + 0.25;
    return json_at(body_of(refresh_patch(arena, parse(app), &request)), "metadata.annotations");
}

TEST(a_refresh_is_stamped_only_for_a_controller_that_removes_the_stamp)
{
    assert_json(annotations_for("{}", (RefreshRequest){.version = "v3.5.1", .hydrate = true}),
                "{'argocd.argoproj.io/refresh': 'normal'}");
    assert_json(annotations_for("{}", (RefreshRequest){.version = "v3.6.0", .hard = true}),
                "{'argocd.argoproj.io/refresh': 'hard', "
                "'argocd.argoproj.io/refresh-timestamp': '2027-01-02T12:00:00.250000Z'}");
}

TEST(a_refresh_hydrates_as_that_version_does)
{
    const char *app = "{'spec': {" HYDRATOR "}}", *hydrate = "argocd.argoproj.io/hydrate";
    RefreshRequest request = {.version = "v3.4.3", .hard = true, .hydrate = true};
    assert_string_equal(json_member_text(annotations_for(app, request), hydrate), "normal");
    request.version = "v3.5.0";
    assert_string_equal(json_member_text(annotations_for(app, request), hydrate), "hard");
    request.version = "v3.6.0";
    assert_non_null(json_member(annotations_for(app, request), "argocd.argoproj.io/hydrate-timestamp"));
    request.hydrate = false;
    assert_null(json_member(annotations_for(app, request), hydrate));
}

static Patch patch_for(const char *spec, const char *version)
{
    const cJSON *app =
        parse(arena_printf(arena, "{'metadata': {'resourceVersion': '7'}, 'spec': {%s}}", spec));
    const SyncRequest request = {.author = {.version = version, .user = "me"},
                                 .id = "1",
                                 .aim.revisions =
                                     spec_has_several_sources(json_at(app, "spec")) ? "a,b" : "abc"};
    return sync_patch(arena, app, &request);
}

static const cJSON *sync_for(const char *spec, const char *version)
{
    return json_at(json_find(body_of(patch_for(spec, version)), "", "path", "/operation"), "value.sync");
}

TEST(a_sync_carries_values_to_the_last_digit)
{
    const char *values = "{\"a\":null,\"b\":[null,{\"c\":null}],\"d\":{},\"e\":\"\",\"f\":9007199254740993,"
                         "\"g\":0.30000000000000004,\"h\":false}";
    const Patch patch =
        patch_for(arena_printf(arena, "'source': {'helm': {'valuesObject': %s}}", values), NULL);
    assert_int_equal(patch.type, PATCH_JSON);
    assert_true(text_has(patch.body, values));
}

TEST(a_sync_names_its_sources_as_that_version_does)
{
    assert_json(sync_for("'source': {'path': 'p'}", "v3.1.9"),
                "{'revision': 'abc', 'syncStrategy': {'hook': {}}}");
    assert_json(json_at(sync_for("'source': {'path': 'p'}", "v3.2.0"), "source"), "{'path': 'p'}");
    assert_json(json_at(sync_for("'source': {'path': 'p'}, " HYDRATOR, "v3.4.3"), "source"),
                "{'repoURL': 'r', 'path': 'wet', 'targetRevision': 'env'}");
    assert_json(
        sync_for("'source': {'path': 'p'}, 'sources': [{'path': 'q'}, {'ref': 'r'}]", "v3.4.3"),
        "{'sources': [{'path': 'q'}, {'ref': 'r'}], 'revisions': ['a', 'b'], 'syncStrategy': {'hook': {}}}");
}

TEST(nulls_are_at_risk_where_the_operation_names_the_sources)
{
    const cJSON *one = parse("{'spec': {'source': {'helm': {'valuesObject': {'a': [{'b': null}]}}}}}");
    assert_true(sync_may_lose_nulls(one, "v3.4.3"));
    assert_false(sync_may_lose_nulls(one, "v2.12.3"));
    assert_true(sync_may_lose_nulls(parse("{'spec': {'sources': [{'helm': {'valuesObject': {'a': null}}}]}}"),
                                    "v2.12.3"));
    assert_false(sync_may_lose_nulls(parse("{'spec': {'source': {'helm': {'valuesObject': {'a': [null]}}}}}"),
                                     "v3.4.3"));
}

static bool is_compared(const char *spec, const char *compared)
{
    const char *app = arena_printf(
        arena, "{'spec': {%s}, 'status': {'sync': {'revision': 'abc', 'comparedTo': {%s}}}}", spec, compared);
    return !comparison_refusal(arena, &(App){.sync = "OutOfSync"}, parse(app));
}

#define VALUES(values) "'source': {'helm': {'valuesObject': {" values "}}}"

TEST(only_what_the_status_loses_may_differ_from_the_spec)
{
    assert_true(is_compared("'source': {'path': 'p', 'chart': '', 'directory': {'recurse': false}}",
                            "'source': {'path': 'p', 'directory': {'jsonnet': {}}}"));
    assert_true(is_compared(VALUES("'a': {'b': null}"), VALUES("'a': {}")));
    assert_true(is_compared(VALUES("'a': null"), VALUES("")));
    assert_true(is_compared(VALUES("'a': 9007199254740993"), VALUES("'a': 9007199254740992")));
    assert_true(is_compared(HYDRATOR, "'source': {'repoURL': 'r', 'path': 'wet', 'targetRevision': 'env'}"));

    assert_false(is_compared(VALUES("'replicas': 0"), VALUES("")));
    assert_false(is_compared(VALUES(""), VALUES("'enabled': false")));
    assert_false(is_compared(VALUES("'a': null"), VALUES("'a': 0")));
    assert_false(is_compared(VALUES("'a': ''"), VALUES("'a': false")));
    assert_false(
        is_compared(HYDRATOR, "'source': {'repoURL': 'old', 'path': 'wet', 'targetRevision': 'env'}"));
}

typedef struct {
    const char *version, *app_option;
    const char *live, *target; // their sync-options; a resource without a target has left Git
    Fate fate;
} Example;

static void add_state(cJSON *resource, const char *name, const char *options)
{
    const char *form = "{\"metadata\":{\"annotations\":{\"argocd.argoproj.io/sync-options\":\"%s\"}}}";
    cJSON_AddStringToObject(resource, name, options ? arena_printf(arena, form, options) : "null");
}

static Fate fate_in(const Example *example, const char *cached_group)
{
    g_autoptr(cJSON) cached = cJSON_Duplicate(
        parse(arena_printf(arena, "[{'group': '%s', 'kind': 'Service', 'name': 'a'}]", cached_group)), true);
    add_state(cached->child, "liveState", example->live);
    add_state(cached->child, "targetState", example->target);
    const cJSON *app =
        parse(arena_printf(arena,
                           "{'spec': {'syncPolicy': {'syncOptions': ['%s']}}, 'status': {'resources': "
                           "[{'kind': 'Service', 'name': 'a', 'status': 'Synced', 'requiresPruning': %s}]}}",
                           example->app_option, example->target ? "false" : "true"));
    const GArray *effects =
        sync_effects(arena, app, arena_list_of(arena, json_first(app, "status.resources")),
                     decode_resource_options(arena, cached), example->version, parse_time(NOON));
    return effects->len ? g_array_index(effects, Effect, 0).fate : FATE_APPLIED;
}

TEST(sync_options_decide_as_that_version_does)
{
    static const Example EXAMPLES[] = {
        {"v3.4.3", "", "", NULL, FATE_PRUNED},
        {"v3.4.3", "", "Delete=false,Delete=confirm", NULL, FATE_PRUNED},
        {"v2.12.3", "", "Validate=false, Prune=false", NULL, FATE_PROTECTED},
        {"v2.14.0", "", "Prune=confirm", NULL, FATE_NEEDS_APPROVAL},
        {"v2.13.9", "", "Prune=confirm", NULL, FATE_PRUNED},
        {"v3.4.0", "Prune=false", "", NULL, FATE_PROTECTED},
        {"v3.3.14", "Prune=false", "", NULL, FATE_PRUNED},
        {"v3.4.0", "Prune=confirm", "", NULL, FATE_NEEDS_APPROVAL},
        {"v3.4.0", "Prune=false", "Prune=true", NULL, FATE_PRUNED},
        {"latest", "Prune=false", "", NULL, FATE_UNKNOWN},
        {NULL, "", "Prune=confirm", NULL, FATE_UNKNOWN},
        {NULL, "", "Prune=false", NULL, FATE_PROTECTED},
        {"v3.4.3", "", "Prune=confirm", "Prune=confirm", FATE_APPLIED},
        {"v3.4.3", "", "", "Replace=true", FATE_REPLACED},
        {"v3.4.3", "", "Replace=true", "", FATE_REPLACED},
        {"v2.12.3", "", "Replace=true", "", FATE_APPLIED},
        {"v3.4.3", "", "", "Force=true", FATE_FORCED},
        {"v3.4.3", "Replace=true", "", "Force=true", FATE_RECREATED},
        {"v3.4.3", "", NULL, "Replace=true,Force=true", FATE_APPLIED},
        {"v3.4.3", "ApplyOutOfSyncOnly=true", "", "Replace=true,Force=true", FATE_APPLIED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(EXAMPLES); i++)
        if (fate_in(&EXAMPLES[i], "") != EXAMPLES[i].fate)
            fail_msg("example %zu has the fate %u", i, fate_in(&EXAMPLES[i], ""));
}

TEST(a_namesake_of_another_group_says_nothing)
{
    const Example example = {.version = "v3.4.3", .app_option = "", .live = "Prune=false"};
    assert_int_equal(fate_in(&example, "serving.knative.dev"), FATE_UNKNOWN);
}

TEST(a_name_is_resolved_only_where_it_is_clear)
{
    const char *one = arena_printf(arena, "%040d", 1), *two = arena_printf(arena, "%040d", 2);
    const cJSON *references =
        parse(arena_printf(arena,
                           "[['HEAD', 'ref: refs/heads/main'], ['refs/heads/main', '%s'], "
                           "['refs/heads/both', '%s'], ['refs/tags/both', '%s'], ['refs/tags/v1', '%s']]",
                           one, one, two, two));
    assert_string_equal(reference_commit(references, "HEAD"), one);
    assert_string_equal(reference_commit(references, "v1"), two);
    assert_string_equal(reference_commit(references, "refs/tags/both"), two);
    assert_null(reference_commit(references, "both"));
    assert_null(reference_commit(references, "v1.*"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_refresh_is_stamped_only_for_a_controller_that_removes_the_stamp),
        CASE(a_refresh_hydrates_as_that_version_does),
        CASE(a_sync_carries_values_to_the_last_digit),
        CASE(a_sync_names_its_sources_as_that_version_does),
        CASE(nulls_are_at_risk_where_the_operation_names_the_sources),
        CASE(only_what_the_status_loses_may_differ_from_the_spec),
        CASE(sync_options_decide_as_that_version_does),
        CASE(a_namesake_of_another_group_says_nothing),
        CASE(a_name_is_resolved_only_where_it_is_clear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
