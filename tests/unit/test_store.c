#include "check.h"
#include "decode/objects.h"
#include "model/model.h"

enum { NAMES = 60 };

// Against a plain array, under random puts, removals, sweeps and listings.
TEST(the_store_stays_sorted_and_whole)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    Model *model = model_new("test", 0);
    const Record *expected[NAMES] = {0};
    for (uint32_t step = 1; step < 20000; step++) {
        const int which = g_rand_int_range(random, 0, NAMES), choice = g_rand_int_range(random, 0, 100);
        const char *name = arena_printf(arena, "%02d", which);
        if (choice < 60) {
            Record *record = record_new(sizeof *record, 0, "ns", name);
            record->mark = step;
            model_put(model, KIND_APP, record);
            expected[which] = record;
        } else if (choice < 85) {
            model_remove(model, KIND_APP, arena_printf(arena, "ns/%s", name));
            expected[which] = NULL;
        } else if (choice < 87) {
            model_sweep(model, KIND_APP, 0, step - MIN(step, 50));
            for (int i = 0; i < NAMES; i++)
                expected[i] = expected[i] && expected[i]->mark + 50 > step ? expected[i]
                              : step < 50                                  ? expected[i]
                                                                           : NULL;
        } else {
            const GPtrArray *list = (choice % 2 ? store_list_numbered : store_list)(model->stores[KIND_APP]);
            guint slot = 0;
            for (int i = 0; i < NAMES; i++) {
                assert_ptr_equal(model_get(model, KIND_APP, arena_printf(arena, "ns/%02d", i)), expected[i]);
                assert_true(!expected[i] || ((choice % 2 == 0 || expected[i]->slot == slot) &&
                                             list->pdata[slot++] == expected[i]));
            }
            assert_int_equal(slot, list->len);
            model_release(model, model->retired->len);
        }
    }
    model_free(model);
}

static bool keep_app(void *context, const cJSON *item)
{
    assert_false(json_has(item, "metadata.managedFields") || json_has(item, "status.history"));
    g_ptr_array_add(context, arena_own(arena, decode_app(&(Decoding){item}), record_free));
    return true;
}

TEST(a_list_gives_the_same_apps_wherever_it_is_cut)
{
    const char *tricky =
        "{\"metadata\":{\"name\":\"b\",\"labels\":{\"a\":\"}]\\\\\",\"b\":\"\\\"history\\\":[\"}}}";
    const char *list = arena_printf(arena, "{\"items\":[%s,%s],\"metadata\":{\"resourceVersion\":\"7\"}}",
                                    read_sample("application.json"), tricky);
    for (size_t piece = 1; piece < 200; piece += 1 + piece / 8) {
        GPtrArray *apps = arena_list(arena);
        Splitter *splitter = splitter_new(SPLIT_LIST, APP_OMISSIONS, keep_app, apps);
        for (size_t at = 0, size = strlen(list); at < size; at += piece) {
            assert_null(splitter_envelope(splitter, arena));
            assert_true(splitter_feed(splitter, list + at, MIN(piece, size - at)));
        }
        assert_string_equal(json_text(splitter_envelope(splitter, arena), "metadata.resourceVersion"), "7");
        splitter_free(splitter);
        assert_int_equal(apps->len, 2);
        const App *sample = apps->pdata[0], *second = apps->pdata[1];
        assert_string_equal(sample->record.key, "argocd/app-0002");
        assert_string_equal(sample->revision, "36c57052b5f1191813dafb0fdfb45ef46c9c9eb9");
        assert_true(sample->reconciled_at == 1798874976 && sample->automated);
        assert_string_equal(second->labels, "a=}]\\,b=\"history\":[");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(the_store_stays_sorted_and_whole),
                                       CASE(a_list_gives_the_same_apps_wherever_it_is_cut)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
