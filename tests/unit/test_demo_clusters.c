// The demo's managed clusters, and its other installations.
#include "backend/demo/demo.h"
#include "decode/cache.h"
#include "util/json.h"
#include "util/text.h"

#include <ev.h>
#include <hiredis.h>
#include <setjmp.h>

#include <cmocka.h>

#define APPS "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"
#define PROD_EU_1 "https://prod-eu-1.k8s.example.com"

typedef struct {
    Arena *arena;
    struct ev_loop *loop;
    Backend *demo, *managed;
    const cJSON *tree;
} Fixture;

typedef struct {
    GString *body;
    int status, ends;
} Answer;

static int set_up(void **state)
{
    Arena *arena = arena_new(0);
    Fixture *fixture = *state = ARENA_NEW(arena, Fixture, 1);
    *fixture = (Fixture){arena, ev_loop_new(0)};
    fixture->demo =
        demo_open(fixture->loop, &(DemoOptions){.seed = 1, .apps = 300, .clock = DEMO_CLOCK_PINNED}, NULL);
    fixture->managed = demo_open_managed(fixture->demo, PROD_EU_1);
    ev_run(fixture->loop, 0);
    return 0;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    fixture->managed->ops->close(fixture->managed);
    fixture->demo->ops->close(fixture->demo);
    ev_loop_destroy(fixture->loop);
    arena_free(fixture->arena);
    return 0;
}

static void on_data(void *context, const char *bytes, size_t size)
{
    g_string_append_len(((Answer *)context)->body, bytes, (gssize)size);
}

static void on_done(void *context, const Outcome *outcome)
{
    ((Answer *)context)->status = outcome->status;
    ((Answer *)context)->ends++;
}

static Answer *start(Fixture *fixture, Backend *backend, ApiRequest request)
{
    Answer *answer = ARENA_NEW(fixture->arena, Answer, 1);
    answer->body = arena_string(fixture->arena);
    backend->ops->request(backend, &request, (Sink){on_data, on_done, answer});
    return answer;
}

G_GNUC_PRINTF(3, 4) static Answer *ask(Fixture *fixture, Backend *backend, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Answer *answer =
        start(fixture, backend, (ApiRequest){HTTP_GET, arena_vprintf(fixture->arena, format, arguments)});
    va_end(arguments);
    ev_run(fixture->loop, 0);
    return answer;
}

static const cJSON *parse(Fixture *fixture, const Answer *answer)
{
    const cJSON *json = json_parse(fixture->arena, answer->body->str, answer->body->len);
    assert_non_null(json);
    return json;
}

// It also lets time pass.
static void sync_checkout(Fixture *fixture)
{
    start(fixture, fixture->demo,
          (ApiRequest){HTTP_PATCH, APPS "/checkout-prod-eu-1", "{\"operation\":{\"sync\":{}}}"});
    ev_run(fixture->loop, 0);
}

static void on_tree(void *context, const redisReply *reply, const Outcome *)
{
    Fixture *fixture = context;
    fixture->tree =
        decode_cache_value(fixture->arena, reply->element[0]->str, reply->element[0]->len, INFINITY).json;
}

static const cJSON *tree_of(Fixture *fixture, const char *app)
{
    const char *key = arena_printf(fixture->arena, "app|resources-tree|%s|1.8.3.gz", app);
    fixture->demo->ops->redis(fixture->demo,
                              &(RedisCommand){(const char *[]){"MGET", key}, (size_t[]){4, strlen(key)}, 2},
                              on_tree, fixture);
    ev_run(fixture->loop, 0);
    assert_non_null(fixture->tree);
    return fixture->tree;
}

static const char *pod_of(Fixture *fixture, const char *app)
{
    const cJSON *pod = json_find(tree_of(fixture, app), "nodes", "kind", "Pod");
    return arena_printf(fixture->arena, "/api/v1/namespaces/%s/pods/%s", json_text(pod, "namespace"),
                        json_text(pod, "name"));
}

static void find_every_node(Fixture *fixture, Backend *backend, const char *app)
{
    JSON_EACH (node, tree_of(fixture, app), "nodes") {
        const char *group = json_text(node, "group");
        const char *api = group
                              ? arena_printf(fixture->arena, "/apis/%s/%s", group, json_text(node, "version"))
                              : "/api/v1";
        const cJSON *kind = json_find(parse(fixture, ask(fixture, backend, "%s", api)), "resources", "kind",
                                      json_text(node, "kind"));
        const cJSON *object =
            parse(fixture, ask(fixture, backend, "%s/namespaces/%s/%s/%s", api, json_text(node, "namespace"),
                               json_text(kind, "name"), json_text(node, "name")));
        assert_string_equal(json_text(object, "metadata.uid"), json_text(node, "uid"));
        assert_true(text_is(json_text(json_first(object, "metadata.ownerReferences"), "uid"),
                            json_text(json_first(node, "parentRefs"), "uid")));
    }
}

static void every_node_of_a_tree_is_in_its_cluster(void **state)
{
    Fixture *fixture = *state;
    static const char *const NAMES[] = {"checkout-prod-eu-1", "search-prod-eu-1",   "ledger-prod-eu-1",
                                        "gateway-prod-eu-1",  "accounts-prod-eu-1", "basket-prod-eu-1"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        find_every_node(fixture, fixture->managed, NAMES[i]);
    const cJSON *at_home =
        json_first(parse(fixture, ask(fixture, fixture->demo, APPS "?labelSelector=env%%3Dops")), "items");
    find_every_node(fixture, fixture->demo, json_text(at_home, "metadata.name"));
    assert_int_equal(ask(fixture, fixture->managed, APPS)->status, 404);
    assert_int_equal(ask(fixture, fixture->demo, "%s", pod_of(fixture, "search-prod-eu-1"))->status, 404);
    assert_null(demo_open_managed(fixture->demo, "https://elsewhere.example.com"));
}

static void a_crashing_pod_has_last_words_and_events(void **state)
{
    Fixture *fixture = *state;
    Backend *managed = fixture->managed;
    const char *path = pod_of(fixture, "search-prod-eu-1");
    const cJSON *pod = parse(fixture, ask(fixture, managed, "%s", path));
    assert_true(json_int(json_first(pod, "status.containerStatuses"), "restartCount", 0) > 0);
    assert_int_equal(ask(fixture, managed, "%s/log", path)->status, 400);
    assert_int_equal(ask(fixture, managed, "%s/log?container=proxy&previous=true", path)->status, 400);
    const char *last =
        ask(fixture, managed, "%s/log?container=app&previous=true&tailLines=1&timestamps=true", path)
            ->body->str;
    assert_true(g_regex_match_simple("^[-0-9T:]{19}\\.[0-9]{9}Z time=.* level=fatal .*\n$", last, 0, 0));

    const cJSON *events =
        parse(fixture,
              ask(fixture, managed, "/api/v1/namespaces/search/events?fieldSelector=involvedObject.uid%%3D%s",
                  json_text(pod, "metadata.uid")));
    assert_non_null(json_find(events, "items", "reason", "BackOff"));
    JSON_EACH (event, events, "items")
        assert_string_equal(json_text(event, "involvedObject.name"), json_text(pod, "metadata.name"));
}

static Answer *watch(Fixture *fixture, Backend *backend, const char *list)
{
    const cJSON *now = parse(fixture, ask(fixture, backend, "%s", list));
    return ask(fixture, backend, "%s&watch=true&resourceVersion=%s", list,
               json_text(now, "metadata.resourceVersion"));
}

static void a_rollout_shows_in_watches_and_ends_the_old_log(void **state)
{
    Fixture *fixture = *state;
    Backend *managed = fixture->managed;
    const Answer *old =
        ask(fixture, managed, "%s/log?follow=true&tailLines=0", pod_of(fixture, "checkout-prod-eu-1"));
    const Answer *other =
        ask(fixture, managed, "%s/log?follow=true&tailLines=0", pod_of(fixture, "billing-prod-eu-1"));
    const Answer *pods = watch(fixture, managed, "/api/v1/namespaces/checkout/pods?limit=500");
    const Answer *events = watch(fixture, managed, "/api/v1/namespaces/checkout/events?limit=500");
    const Answer *own =
        watch(fixture, fixture->demo,
              "/api/v1/namespaces/argocd/events?fieldSelector=involvedObject.name%3Dcheckout-prod-eu-1");
    assert_int_equal(other->body->len + pods->body->len + events->body->len + own->body->len, 0);
    sync_checkout(fixture);
    assert_int_equal(old->ends, 1);
    assert_true(!other->ends && text_has(other->body->str, "msg=served"));
    assert_true(text_has(pods->body->str, "\"ADDED\"") && text_has(pods->body->str, "\"DELETED\""));
    assert_true(text_has(events->body->str, "ScalingReplicaSet"));
    assert_true(text_has(own->body->str, "OperationCompleted") &&
                text_has(own->body->str, "Progressing -> Healthy"));
}

static void a_managed_cluster_has_autoscalers(void **state)
{
    Fixture *fixture = *state;
    const cJSON *hpa = json_first(
        parse(fixture, ask(fixture, fixture->managed, "/apis/autoscaling/v2/horizontalpodautoscalers")),
        "items");
    assert_int_equal(json_int(hpa, "status.currentReplicas", 0), json_int(hpa, "spec.maxReplicas", NONE));
    assert_true(json_count(parse(fixture, ask(fixture, fixture->managed,
                                              "/apis/autoscaling.k8s.io/v1/verticalpodautoscalers")),
                           "items") > 0);
    JSON_EACH (
        pod,
        parse(fixture, ask(fixture, fixture->managed, "/api/v1/pods?fieldSelector=status.phase%%3DPending")),
        "items")
        assert_string_equal(json_text(pod, "status.phase"), "Pending");
}

static void count(void *context)
{
    (*(int *)context)++;
}

static void closing_a_managed_cluster_ends_only_its_own_calls(void **state)
{
    Fixture *fixture = *state;
    Backend *second = demo_open_managed(fixture->demo, PROD_EU_1);
    int closed = 0, open = 0;
    const Answer *answer = start(fixture, second, (ApiRequest){HTTP_GET, "/api/v1"});
    second->ops->after(second, 1, count, &closed);
    fixture->managed->ops->after(fixture->managed, 1, count, &open);
    second->ops->close(second);
    sync_checkout(fixture);
    assert_int_equal(closed + answer->ends, 0);
    assert_int_equal(open, 1);
}

static void the_contexts_answer_side_by_side(void **state)
{
    constexpr int COUNT = 4;
    static const int STATUSES[COUNT] = {200, 200, 200, 0};
    Fixture *fixture = *state;
    assert_null(fixture->demo->contexts[COUNT]);
    assert_null(demo_open(fixture->loop, &(DemoOptions){.context = "nonsense"}, NULL));
    for (DemoClock clock = DEMO_CLOCK_REAL; clock <= DEMO_CLOCK_RUSHED; clock++) {
        Backend *backends[COUNT];
        const Answer *answers[COUNT];
        for (int i = 0; i < COUNT; i++) {
            backends[i] = demo_open(
                fixture->loop,
                &(DemoOptions){.apps = 50, .clock = clock, .context = fixture->demo->contexts[i]}, NULL);
            assert_string_equal(backends[i]->context, fixture->demo->contexts[i]);
            answers[i] = start(fixture, backends[i], (ApiRequest){HTTP_GET, APPS});
        }
        for (int i = 0; i < COUNT; i++) {
            while (!answers[i]->ends)
                ev_run(fixture->loop, EVRUN_ONCE);
            assert_int_equal(answers[i]->status, STATUSES[i]);
            backends[i]->ops->close(backends[i]);
        }
        assert_string_not_equal(answers[0]->body->str, answers[1]->body->str);
    }
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(every_node_of_a_tree_is_in_its_cluster),
        TEST(a_crashing_pod_has_last_words_and_events),
        TEST(a_rollout_shows_in_watches_and_ends_the_old_log),
        TEST(a_managed_cluster_has_autoscalers),
        TEST(closing_a_managed_cluster_ends_only_its_own_calls),
        TEST(the_contexts_answer_side_by_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
