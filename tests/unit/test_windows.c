#include "analysis/delivery/cron.h"
#include "analysis/delivery/windows.h"
#include "check.h"
#include "decode/objects.h"
#include "model/model.h"
#include "util/units.h"

// A Saturday.
#define NOON "2027-01-02T12:00:30Z"

static bool fired(const char *schedule, const char *duration)
{
    Cron cron;
    assert_true(cron_parse(&cron, schedule));
    const int64_t now = (int64_t)parse_time(NOON);
    return cron_last(&cron, now - (int64_t)parse_duration(duration), now) != NONE;
}

TEST(a_window_is_active_for_its_duration)
{
    assert_true(fired("0 11 * * *", "1h1m"));
    assert_false(fired("0 11 * * *", "1h"));
    assert_true(fired("0 22 * * FRI", "15h"));
    assert_false(fired("0 9-17 * * mon-fri", "12h"));
    assert_true(fired("*/15 * * * *", "1m"));
    assert_true(fired("5/25 11 ? jan *", "6m"));
    assert_true(fired("0 0 20 12 *", "336h"));
    assert_false(fired("0 0 30 2 *", "876000h"));
}

TEST(two_restricted_day_fields_are_alternatives)
{
    assert_true(fired("0 12 15 * 6", "1m"));
    assert_true(fired("0 12 2 * 1", "1m"));
    assert_false(fired("0 12 15 * *", "1m"));
}

TEST(what_argo_cd_rejects_is_no_schedule)
{
    static const char *const BAD[] = {"",          "* * * *",   "* * * * * *", "@daily",      "60 * * * *",
                                      "* * 0 * *", "* * * * 7", "*/0 * * * *", "5-1 * * * *", "a * * * *"};
    for (size_t i = 0; i < G_N_ELEMENTS(BAD); i++)
        assert_false(cron_parse(&(Cron){}, BAD[i]));
}

static void put(Model *model, Kind kind, Decoder *decode, const char *json)
{
    model_put(model, kind, decode(&(Decoding){parse(json)}), 0);
    model_report(model, kind, SOURCE_OK, NULL);
}

static const char *refusal(const char *windows, const char *global_windows)
{
    Model *model =
        arena_own(arena, model_new(&(Snapshot){.namespace = "argocd"}), (GDestroyNotify)model_free);
    const char *form = "{'metadata': {'namespace': 'argocd', 'name': '%s', 'labels': {'tier': 'prod'}}, "
                       "'spec': {'syncWindows': [%s]}}";
    put(model, KIND_PROJECT, decode_project, arena_printf(arena, form, "shop", windows));
    put(model, KIND_PROJECT, decode_project, arena_printf(arena, form, "everyone", global_windows));
    put(model, KIND_CONFIGMAP, decode_configmap,
        "{'metadata': {'namespace': 'argocd', 'name': 'argocd-cm'}, 'data': {'globalProjects': "
        "'[{projectName: everyone, labelSelector: {matchExpressions: [{key: tier, operator: In, values: "
        "[prod]}]}}]'}}");
    const App app = {.record.name = "web",
                     .project = "shop",
                     .server = "https://eu.example.com/k8s",
                     .target_namespace = "front"};
    return windows_refusal(windows_new(arena, model_peek(model), parse_time(NOON)), &app);
}

#define NOW "'schedule': '0 11 * * *', 'duration': '2h'"
#define LATER "'schedule': '0 20 * * *', 'duration': '2h'"
#define DENY(when, more) "{'kind': 'deny', " when ", " more "}"
#define ALLOW(when, more) "{'kind': 'allow', " when ", " more "}"
#define ALL "'applications': ['*']"
#define BY_HAND ALL ", 'manualSync': true"

TEST(windows_decide_as_argo_cd_does)
{
    static const struct {
        const char *windows;
        bool blocks;
    } CASES[] = {
        {"", false},
        {DENY(NOW, ALL), true},
        {DENY(LATER, ALL), false},
        {DENY(NOW, BY_HAND), false},
        {DENY(NOW, BY_HAND) "," DENY(NOW, ALL), true},
        {DENY(NOW, ALL) "," ALLOW(NOW, ALL), true},
        {DENY(NOW, BY_HAND) "," ALLOW(LATER, ALL), false},
        {ALLOW(LATER, ALL), true},
        {ALLOW(LATER, BY_HAND), false},
        {ALLOW(LATER, ALL) "," ALLOW(NOW, ALL), false},
        {DENY(NOW, "'applications': ['api']"), false},
        {DENY(NOW, "'applications': ['{api,w[a-f]?}']"), true},
        {DENY(NOW, "'clusters': ['https://eu.*']"), true},
        {DENY(NOW, "'applications': ['api'], 'namespaces': ['front']"), true},
        {DENY(NOW, "'applications': ['api'], 'namespaces': ['front'], 'andOperator': true"), false},
        {DENY(LATER, ALL ", 'timeZone': 'Asia/Tokyo'"), true},
        {DENY(NOW, ALL ", 'timeZone': 'Asia/Tokyo'"), false},
        {ALLOW("'schedule': 'soon', 'duration': '1h'", ALL), true},
        {DENY(LATER, ALL ", 'timeZone': 'Mars/Olympus'"), true},
        {DENY(NOW, ALL ", 'timeZone': '+09:00'"), true},
        {DENY(NOW, ALL ", 'timeZone': 'UTC+9'"), true},
        {DENY(NOW, ALL ", 'timeZone': 'Etc/GMT-9'"), false},
        {DENY(NOW, ALL ", 'syncOverrun': true"), true},
        {ALLOW("'schedule': '0 11 * * *', 'duration': '1d'", ALL), true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        assert_int_equal(refusal(CASES[i].windows, "") != NULL, CASES[i].blocks);
        assert_int_equal(refusal("", CASES[i].windows) != NULL, CASES[i].blocks);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_window_is_active_for_its_duration),
        CASE(two_restricted_day_fields_are_alternatives),
        CASE(what_argo_cd_rejects_is_no_schedule),
        CASE(windows_decide_as_argo_cd_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
