#include "check.h"
#include "decode/objects.h"
#include "model/model.h"

constexpr int NAMES = 60;

typedef struct {
    const Snapshot *snapshot;
    int values[NAMES]; // 0 for a name that it lacks
} Moment;

typedef struct {
    Record record;
    int value;
} Number;

static const char *key_of(int which)
{
    return arena_printf(arena, "ns/%04d", which);
}

static void assert_holds(const Snapshot *snapshot, const int *values)
{
    const GPtrArray *list = snapshot_list(snapshot, KIND_APP);
    guint place = 0;
    for (int i = 0; i < NAMES; i++) {
        const Number *number = snapshot_get(snapshot, KIND_APP, key_of(i));
        assert_int_equal(number ? number->value : 0, values[i]);
        assert_int_equal(records_place(list, place / 2, key_of(i)), place);
        if (number)
            assert_ptr_equal(list->pdata[place++], number);
    }
    assert_int_equal(place, list->len);
}

static bool is_below(const Record *record, const void *limit)
{
    return ((const Number *)record)->value < *(const int *)limit;
}

// Against plain arrays, under random puts, removals and sweeps, with snapshots that are let go in any order.
TEST(a_snapshot_stays_sorted_and_as_it_was)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    Model *model = model_new(&(Snapshot){});
    Moment present = {}, held[4] = {};
    for (int step = 1; step < 20000; step++) {
        const int which = g_rand_int_range(random, 0, NAMES), choice = g_rand_int_range(random, 0, 100);
        if (choice < 60) {
            Number *number = RECORD_NEW(Number, 0, NULL, key_of(which));
            number->value = present.values[which] = step;
            model_put(model, KIND_APP, number, step);
        } else if (choice < 85) {
            model_remove(model, KIND_APP, key_of(which));
            present.values[which] = 0;
        } else if (choice < 87) {
            model_sweep(model, KIND_APP, is_below, &(int){step - 50});
            for (int i = 0; i < NAMES; i++)
                present.values[i] = present.values[i] < step - 50 ? 0 : present.values[i];
        } else if (choice < 92) {
            assert_holds(model_peek(model), present.values);
        } else {
            Moment *moment = &held[choice % G_N_ELEMENTS(held)];
            if (moment->snapshot)
                assert_holds(moment->snapshot, moment->values);
            snapshot_unref(moment->snapshot);
            present.snapshot = model_publish(model, step);
            *moment = present;
        }
        const Number *number = model_get(model, KIND_APP, key_of(which));
        assert_int_equal(number ? number->record.read_at : 0, present.values[which]);
    }
    model_free(model);
    for (size_t i = 0; i < G_N_ELEMENTS(held); i++) {
        assert_holds(held[i].snapshot, held[i].values);
        snapshot_unref(held[i].snapshot);
    }
}

static void note_freed(void *freed)
{
    *(bool *)freed = true;
}

TEST(snapshots_share_what_has_not_changed_and_the_last_one_frees_a_record)
{
    Model *model = model_new(&(Snapshot){});
    Record *app = RECORD_NEW(Record, 0, "ns", "app");
    bool freed = false;
    arena_own(app->arena, &freed, note_freed);
    model_put(model, KIND_APP, app, 0);
    const Snapshot *first = model_publish(model, 0);
    model_put(model, KIND_POD, RECORD_NEW(Record, 0, "ns", "pod"), 0);
    const Snapshot *second = model_publish(model, 0);
    assert_ptr_equal(snapshot_list(first, KIND_APP), snapshot_list(second, KIND_APP));
    assert_true(model_changes_since(model, first) == KIND(POD));
    model_remove(model, KIND_APP, "ns/app");
    snapshot_unref(model_publish(model, 0));
    snapshot_unref(second);
    assert_false(freed);
    snapshot_unref(first);
    assert_true(freed);
    model_free(model);
}

static bool keep_app(void *context, const cJSON *item)
{
    assert_false(json_has(item, "metadata.managedFields") ||
                 json_has(json_first(item, "status.history"), "source"));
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
    const struct CMUnitTest tests[] = {
        CASE(a_snapshot_stays_sorted_and_as_it_was),
        CASE(snapshots_share_what_has_not_changed_and_the_last_one_frees_a_record),
        CASE(a_list_gives_the_same_apps_wherever_it_is_cut)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
