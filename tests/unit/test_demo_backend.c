// The demo's answers, and the promises of backend.h.
#include "backend/demo/demo.h"
#include "decode/cache.h"
#include "util/json.h"
#include "util/text.h"

#include <ev.h>
#include <hiredis.h>
#include <setjmp.h>

#include <cmocka.h>

#define APPS "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"
#define SETS "/apis/argoproj.io/v1alpha1/namespaces/argocd/applicationsets"
#define APPROVED "argocd.argoproj.io/deletion-approved"
#define CHECKOUT APPS "/checkout-prod-eu-1"

typedef struct {
    Arena *arena;
    struct ev_loop *loop;
    Backend *backend;
} Fixture;

typedef struct {
    GString *body;
    size_t largest_piece;
    int status, ends;
} Answer;

static void reopen(Fixture *fixture, DemoOptions options)
{
    if (fixture->backend)
        fixture->backend->ops->close(fixture->backend);
    fixture->backend = demo_open(fixture->loop, &options, NULL);
    assert_non_null(fixture->backend);
}

static int set_up(void **state)
{
    Arena *arena = arena_new(0);
    Fixture *fixture = *state = ARENA_NEW(arena, Fixture, 1);
    *fixture = (Fixture){arena, ev_loop_new(0)};
    reopen(fixture, (DemoOptions){.seed = 1, .apps = 200, .clock = DEMO_CLOCK_PINNED});
    ev_run(fixture->loop, 0);
    return 0;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    fixture->backend->ops->close(fixture->backend);
    ev_loop_destroy(fixture->loop);
    arena_free(fixture->arena);
    return 0;
}

static void on_data(void *context, const char *bytes, size_t size)
{
    Answer *answer = context;
    g_string_append_len(answer->body, bytes, (gssize)size);
    answer->largest_piece = MAX(answer->largest_piece, size);
}

static void on_done(void *context, const Outcome *outcome)
{
    Answer *answer = context;
    answer->status = outcome->status;
    answer->ends++;
}

static Handle start(Fixture *fixture, ApiRequest request, Answer *answer)
{
    *answer = (Answer){arena_string(fixture->arena)};
    const Handle handle =
        fixture->backend->ops->request(fixture->backend, &request, (Sink){on_data, on_done, answer});
    assert_int_equal(answer->body->len + (size_t)answer->ends, 0);
    return handle;
}

// A pinned clock leaves the loop with nothing to do once it stands still.
static Answer ask(Fixture *fixture, HttpMethod method, const char *path, const char *body)
{
    Answer answer;
    start(fixture, (ApiRequest){method, path, body}, &answer);
    ev_run(fixture->loop, 0);
    assert_int_equal(answer.ends, 1);
    return answer;
}

static const cJSON *get(Fixture *fixture, const char *path)
{
    const Answer answer = ask(fixture, HTTP_GET, path, NULL);
    const cJSON *json = json_parse(fixture->arena, answer.body->str, answer.body->len);
    assert_non_null(json);
    return json;
}

static void a_large_list_comes_whole_and_in_small_pieces(void **state)
{
    Fixture *fixture = *state;
    reopen(fixture, (DemoOptions){.apps = 3000, .clock = DEMO_CLOCK_PINNED});
    const Answer answer = ask(fixture, HTTP_GET, "/apis/argoproj.io/v1alpha1/applications", NULL);
    assert_int_equal(json_count(json_parse(fixture->arena, answer.body->str, answer.body->len), "items"),
                     3000);
    assert_in_range(answer.largest_piece, 1, 256 * KIB);
}

static void selectors_and_limits_narrow_a_list(void **state)
{
    Fixture *fixture = *state;
    assert_int_equal(json_count(get(fixture, APPS "?limit=7"), "items"), 7);
    assert_int_equal(json_count(get(fixture, "/api/v1/pods?labelSelector=app%3Drecommender"), "items"), 3);
    assert_int_equal(json_count(get(fixture, "/api/v1/pods?labelSelector=app%3Drecommend"), "items"), 0);
    const cJSON *guests =
        get(fixture, "/apis/argoproj.io/v1alpha1/applications?fieldSelector=metadata.namespace%21%3Dargocd");
    assert_true(json_count(guests, "items") > 0);
    JSON_EACH (app, guests, "items")
        assert_string_equal(json_text(app, "metadata.namespace"), "team-data");
}

static void what_is_not_there_is_refused(void **state)
{
    assert_int_equal(ask(*state, HTTP_GET, APPS "/nothing", NULL).status, 404);
    assert_int_equal(ask(*state, HTTP_GET, "/apis/karpenter.sh/v1/nodepools", NULL).status, 404);
    assert_int_equal(ask(*state, HTTP_GET, "/api/v1/namespaces", NULL).status, 404);
    assert_int_equal(ask(*state, HTTP_PATCH, CHECKOUT, "nonsense").status, 400);
    assert_int_equal(ask(*state, HTTP_PATCH, "/api/v1/namespaces/argocd/configmaps/argocd-cm", "{}").status,
                     405);
}

static void a_patch_of_an_old_version_conflicts(void **state)
{
    Fixture *fixture = *state;
    const char *body =
        arena_printf(fixture->arena,
                     "{\"metadata\":{\"resourceVersion\":\"%s\"},\"operation\":{\"sync\":{\"dryRun\":true}}}",
                     json_text(get(fixture, CHECKOUT), "metadata.resourceVersion"));
    assert_int_equal(ask(fixture, HTTP_PATCH, CHECKOUT, body).status, 200);
    assert_int_equal(ask(fixture, HTTP_PATCH, CHECKOUT, body).status, 409);
}

static void a_sync_goes_to_the_revision_that_it_names(void **state)
{
    Fixture *fixture = *state;
    const char *old = json_text(json_first(get(fixture, CHECKOUT), "status.history"), "revision");
    ask(fixture, HTTP_PATCH, CHECKOUT,
        arena_printf(fixture->arena,
                     "{\"operation\":{\"info\":[{\"name\":\"a\",\"value\":\"it's "
                     "\\\"b\\\"\"}],\"sync\":{\"prune\":true,\"revision\":\"%s\"}}}",
                     old));
    const cJSON *app = get(fixture, CHECKOUT), *result = json_at(app, "status.operationState");
    assert_false(json_has(app, "operation"));
    assert_string_equal(json_text(result, "phase"), "Succeeded");
    assert_string_equal(json_text(result, "syncResult.revision"), old);
    assert_string_equal(json_text(json_first(result, "operation.info"), "value"), "it's \"b\"");
    assert_string_equal(json_text(app, "status.sync.status"), "OutOfSync");

    ask(fixture, HTTP_PATCH, CHECKOUT, "{\"operation\":{\"sync\":{\"revision\":\"0123abc\"}}}");
    assert_string_equal(json_text(get(fixture, CHECKOUT), "status.operationState.phase"), "Error");
}

static void a_watch_tells_what_changed_and_ends_on_time(void **state)
{
    Fixture *fixture = *state;
    const char *path = arena_printf(
        fixture->arena,
        APPS
        "?watch=true&timeoutSeconds=10&fieldSelector=metadata.name%%3Dcheckout-prod-eu-1&resourceVersion=%s",
        json_text(get(fixture, APPS "?limit=1"), "metadata.resourceVersion"));
    Answer watch, cancelled;
    start(fixture, (ApiRequest){HTTP_GET, path, .watch = true}, &watch);
    const Handle handle = start(fixture, (ApiRequest){HTTP_GET, path, .watch = true}, &cancelled);
    ev_run(fixture->loop, 0);
    assert_int_equal(watch.body->len + (size_t)watch.ends, 0);

    fixture->backend->ops->cancel(fixture->backend, handle);
    ask(fixture, HTTP_PATCH, CHECKOUT,
        "{\"metadata\":{\"annotations\":{\"argocd.argoproj.io/refresh\":\"hard\"}}}");
    assert_true(g_str_has_prefix(watch.body->str, "{\"type\":\"MODIFIED\""));
    assert_true(text_has(watch.body->str, "\"BOOKMARK\""));
    assert_int_equal(watch.ends, 1);
    assert_int_equal(cancelled.body->len + (size_t)cancelled.ends, 0);
}

// Each ' of the body stands for ". A body that is a list is a JSON Patch.
static int patch(Fixture *fixture, const char *path, const char *body)
{
    Answer answer;
    start(fixture,
          (ApiRequest){HTTP_PATCH, path, g_strdelimit(arena_strdup(fixture->arena, body), "'", '"'),
                       .patch_type = *body == '[' ? PATCH_JSON : PATCH_MERGE},
          &answer);
    ev_run(fixture->loop, 0);
    return answer.status;
}

static const cJSON *after_patch(Fixture *fixture, const char *path, const char *body)
{
    assert_int_equal(patch(fixture, path, body), 200);
    return get(fixture, path);
}

static void play_release(Fixture *fixture, int steps)
{
    reopen(fixture, (DemoOptions){"release", 1, 500, steps, DEMO_CLOCK_PINNED});
    ev_run(fixture->loop, 0);
}

static void a_rollback_lasts_only_while_auto_sync_is_off(void **state)
{
    Fixture *fixture = *state;
    const char *path = APPS "/search-prod-eu-1";
    const cJSON *app = get(fixture, path);
    const char *image = json_text(json_first(app, "status.summary.images"), "");
    const char *rollback = arena_printf(
        fixture->arena,
        "[{'op':'add','path':'/operation','value':{'sync':{'revision':'%s','syncStrategy':{'apply':{}}}}}]",
        json_text(json_first(app, "status.history"), "revision"));
    patch(fixture, path,
          "{'metadata':{'annotations':{'a/b':'c'}},'spec':{'syncPolicy':{'automated':{'enabled':false}}}}");
    app = after_patch(fixture, path, rollback);
    assert_string_equal(json_member_text(json_at(app, "metadata.annotations"), "a/b"), "c");
    assert_string_equal(json_text(app, "status.sync.status"), "OutOfSync");
    assert_string_equal(json_text(app, "status.health.status"), "Healthy");
    assert_string_not_equal(json_text(json_first(app, "status.summary.images"), ""), image);
    assert_int_equal(json_count(app, "status.history"), 4);

    app = after_patch(fixture, path,
                      "[{'op':'remove','path':'/spec/syncPolicy/automated/enabled'},"
                      "{'op':'remove','path':'/metadata/annotations/a~1b'}]");
    assert_false(json_has(app, "metadata.annotations"));
    assert_string_equal(json_text(app, "status.health.status"), "Degraded");
    assert_string_equal(json_text(json_first(app, "status.summary.images"), ""), image);
    assert_int_equal(patch(fixture, path, "[{'op':'add','path':'/metadata/annotations/a','value':'b'}]"),
                     422);
}

static void a_partial_sync_changes_one_resource_and_no_history(void **state)
{
    const cJSON *app = after_patch(*state, CHECKOUT,
                                   "{'operation':{'sync':{'prune':true,'resources':"
                                   "[{'group':'apps','kind':'Deployment','name':'checkout'}]}}}");
    assert_string_equal(json_text(json_find(app, "status.resources", "kind", "Deployment"), "status"),
                        "Synced");
    assert_string_equal(json_text(json_find(app, "status.resources", "name", "checkout-config"), "status"),
                        "OutOfSync");
    assert_non_null(json_find(app, "status.resources", "name", "checkout-old-flags"));
    assert_int_equal(json_count(app, "status.history"), 3);
}

static void an_owner_undoes_a_pause_unless_it_ignores_the_policy(void **state)
{
    Fixture *fixture = *state;
    const char *pause = "[{'op':'remove','path':'/spec/syncPolicy/automated'}]";
    play_release(fixture, 1);
    const char *child = json_text(json_first(get(fixture, APPS "/root"), "status.resources"), "name");
    assert_false(
        json_has(after_patch(fixture, APPS "/webshop-dev-eu-1", pause), "spec.syncPolicy.automated"));
    assert_true(json_has(after_patch(fixture, arena_printf(fixture->arena, APPS "/%s", child), pause),
                         "spec.syncPolicy.automated"));
    const cJSON *app = after_patch(fixture, APPS "/cdn-dev-eu-1", pause);
    assert_true(json_has(app, "spec.syncPolicy.automated"));
    assert_string_equal(json_text(json_first(app, "metadata.ownerReferences"), "uid"),
                        json_text(get(fixture, SETS "/cdn"), "metadata.uid"));
}

static void only_a_fresh_approval_lets_a_prune_go_on(void **state)
{
    Fixture *fixture = *state;
    const char *path = APPS "/webshop-stage-eu-1";
    play_release(fixture, 3);
    const cJSON *app =
        after_patch(fixture, path, "{'metadata':{'annotations':{'" APPROVED "':'2020-01-01T00:00:00Z'}}}");
    assert_true(json_is_true(json_find(app, "status.resources", "name", "webshop-old-flags"),
                             "requiresDeletionConfirmation"));
    app = after_patch(fixture, path,
                      arena_printf(fixture->arena, "{'metadata':{'annotations':{'" APPROVED "':'%s'}}}",
                                   json_text(app, "status.operationState.startedAt")));
    assert_string_equal(json_text(app, "status.sync.status"), "Synced");
}

static void a_rolling_set_takes_its_steps_in_order(void **state)
{
    Fixture *fixture = *state;
    play_release(fixture, 3);
    const cJSON *set = get(fixture, SETS "/cdn");
    assert_string_equal(json_text(json_find(set, "status.applicationStatus", "step", "1"), "status"),
                        "Healthy");
    assert_string_equal(json_text(json_find(set, "status.applicationStatus", "step", "4"), "status"),
                        "Waiting");
    play_release(fixture, 6);
    JSON_EACH (member, get(fixture, SETS "/cdn"), "status.applicationStatus")
        assert_string_equal(json_text(member, "status"), "Healthy");
}

static const char *history_of(Fixture *fixture, uint32_t seed)
{
    reopen(fixture, (DemoOptions){"algorithms", seed, 200, 3, DEMO_CLOCK_PINNED});
    ev_run(fixture->loop, 0);
    return ask(fixture, HTTP_GET, APPS, NULL).body->str;
}

static void a_seed_repeats_a_run(void **state)
{
    const char *first = history_of(*state, 7);
    assert_true(text_is(history_of(*state, 7), first));
    assert_false(text_is(history_of(*state, 8), first));
}

typedef struct {
    Fixture *fixture;
    long long length;
    int values;
} Walk;

static void command(Walk *walk, const char *name, const char *argument, RedisDone *done)
{
    Backend *backend = walk->fixture->backend;
    backend->ops->redis(
        backend,
        &(RedisCommand){(const char *[]){name, argument}, (size_t[]){strlen(name), strlen(argument)}, 2},
        done, walk);
}

static void on_length(void *context, const redisReply *reply, const Outcome *)
{
    ((Walk *)context)->length = reply->integer;
}

static void on_value(void *context, const redisReply *reply, const Outcome *)
{
    Walk *walk = context;
    g_autoptr(Arena) scratch = arena_new(0);
    assert_int_equal(reply->element[0]->type, REDIS_REPLY_STRING);
    assert_int_equal(reply->element[0]->len, walk->length);
    const RedisValue value =
        decode_cache_value(scratch, reply->element[0]->str, reply->element[0]->len, INFINITY);
    assert_null(value.error);
    assert_false(value.corrupt);
    JSON_EACH (manifest, value.json, "manifestResponse.manifests")
        assert_non_null(json_text(decode_embedded(scratch, json_text(manifest, "")), "metadata.name"));
    walk->values++;
}

static void on_keys(void *context, const redisReply *reply, const Outcome *)
{
    for (size_t i = 0; i < reply->element[1]->elements; i++) {
        command(context, "STRLEN", reply->element[1]->element[i]->str, on_length);
        command(context, "MGET", reply->element[1]->element[i]->str, on_value);
    }
    if (!text_is(reply->element[0]->str, "0"))
        command(context, "SCAN", reply->element[0]->str, on_keys);
}

static void every_listed_key_has_a_sound_value_of_its_length(void **state)
{
    Fixture *fixture = *state;
    play_release(fixture, 3);
    // The second walk finds entries that have been measured before, and have changed since.
    for (int round = 0; round < 2; round++) {
        Walk walk = {fixture};
        command(&walk, "SCAN", "0", on_keys);
        ev_run(fixture->loop, 0);
        assert_true(walk.values > 3 * 200);
        ask(fixture, HTTP_PATCH, CHECKOUT, "{\"operation\":{\"sync\":{\"prune\":true}}}");
    }
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(a_large_list_comes_whole_and_in_small_pieces),
        TEST(selectors_and_limits_narrow_a_list),
        TEST(what_is_not_there_is_refused),
        TEST(a_patch_of_an_old_version_conflicts),
        TEST(a_sync_goes_to_the_revision_that_it_names),
        TEST(a_watch_tells_what_changed_and_ends_on_time),
        TEST(a_rollback_lasts_only_while_auto_sync_is_off),
        TEST(a_partial_sync_changes_one_resource_and_no_history),
        TEST(an_owner_undoes_a_pause_unless_it_ignores_the_policy),
        TEST(only_a_fresh_approval_lets_a_prune_go_on),
        TEST(a_rolling_set_takes_its_steps_in_order),
        TEST(a_seed_repeats_a_run),
        TEST(every_listed_key_has_a_sound_value_of_its_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
