// Every recorded moment shows what it showed live, in every column of every pane.
#include "collect/recording/recording.h"
#include "collect/recording/screening.h"
#include "collect/recording/shape.h"
#include "decode/cache.h"
#include "engine/installation.h"
#include "modelling.h"
#include "view/core/listing.h"
#include "view/pages/pages.h"

#include <ev.h>
#include <unistd.h>

typedef struct {
    double at;
    char *shown;
} Moment;

static void show_row(GString *out, const View *view, const Column *columns, const void *row)
{
    for (const Column *column = columns; column->get; column++) {
        const Cell cell = column_cell(view, column, row);
        g_string_append_printf(out, " %s=%s/%.17g/%d", text_or(column->key, ""),
                               text_or(cell_format(view, column, cell, 20), ""),
                               isnan(cell.number) ? NAN : cell.number, cell.role);
        for (int i = 0; i < cell.history.count; i++)
            g_string_append_printf(out, ",%u:%g", cell.history.samples[i].time,
                                   cell.history.samples[i].value);
    }
    g_string_append_c(out, '\n');
}

static void show_page(GString *out, const Report *report, const Page *page)
{
    g_autoptr(Arena) arena = arena_new(0);
    View view = view_of_report(report, arena, (Place){.page = page}, report->snapshot->taken_at);
    view.width = 160;
    view_prepare(&view, NO_DEADLINE);
    if (page->facts && view.facts)
        show_row(out, &view, page->facts, view.facts);
    for (const Panel *panel = page->panels; panel_exists(panel); panel++) {
        g_string_append_printf(out, "%s, panel %d\n", page->name, (int)(panel - page->panels));
        if (panel->table) {
            Listing *listing = listing_new(&view, panel->table);
            listing_arrange(listing, &view, (Arrangement){.filter = NULL});
            listing_work(listing, &view, NO_DEADLINE);
            EACH (const void, row, listing->rows)
                if (panel->table->columns)
                    show_row(out, &view, panel->table->columns, row);
        } else if (panel->write) {
            Doc *doc = doc_new(arena);
            panel->write(&view, doc);
            g_string_append(out, doc_text(arena, doc));
        }
    }
}

static char *show(const Snapshot *shown)
{
    Report *report = report_begin(snapshot_ref(shown));
    report_work(report, NULL, NO_DEADLINE);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s %s %s %d %.17g %.17g\n", shown->context, text_or(shown->context_options, ""),
                    text_or(shown->namespace, ""), shown->simulated, shown->watching_since, shown->taken_at);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const Source *source = &shown->sources[kind];
        g_string_append_printf(out, "%s %d %s %d %.17g %u\n", kind_name(kind), source->state,
                               text_or(source->error, ""), source->partial, source->read_at,
                               snapshot_list(shown, kind)->len);
    }
    for (int pane = 0; pane < PANE_COUNT; pane++)
        show_page(out, report, PANES[pane]);
    show_page(out, report, &APPSETS_PAGE);
    show_page(out, report, &ERRORS_PAGE);
    report_unref(report);
    return g_string_free(out, FALSE);
}

static void assert_shows(Replay *replay, const Moment *moment, double later)
{
    const Snapshot *replayed = replay_at(replay, moment->at + later, NULL);
    assert_non_null(replayed);
    assert_string_equal(replayed->read_only, "this is a replay");
    g_autofree char *shown = show(replayed);
    snapshot_unref(replayed);
    size_t same = 0, line = 0;
    for (; shown[same] && shown[same] == moment->shown[same]; same++)
        line = shown[same] == '\n' ? same + 1 : line;
    if (shown[same] != moment->shown[same])
        fail_msg("live:\n%.900s\nreplayed:\n%.900s", moment->shown + line, shown + line);
}

typedef struct {
    char *path;
    Recorder *recorder;
    GArray *moments;
} Session;

static Session begin(const Snapshot *identity, double keep)
{
    Session session = {.moments = g_array_new(FALSE, FALSE, sizeof(Moment))};
    close(g_file_open_tmp(NULL, &session.path, NULL));
    session.recorder = recorder_open(session.path, identity, (RecordingLimits){.keep = keep}, NULL);
    assert_non_null(session.recorder);
    return session;
}

// In the smallest slices there are.
static void record(Session *session, const Snapshot *live)
{
    GArray *moments = session->moments;
    if (moments->len && g_array_index(moments, Moment, moments->len - 1).at >= live->taken_at)
        return;
    const Moment moment = {.at = live->taken_at, .shown = show(live)};
    g_array_append_val(moments, moment);
    recorder_offer(session->recorder, live);
    while (!recorder_work(session->recorder, 0))
        continue;
    assert_null(recorder_trouble(session->recorder));
}

static void check_and_end(Session *session)
{
    Replay *replay = replay_open(session->path, NULL);
    assert_non_null(replay);
    const Moment *moments = &g_array_index(session->moments, Moment, 0);
    const guint count = session->moments->len;
    for (guint i = 0; i < count; i++) {
        assert_shows(replay, &moments[i], 0);
        assert_true(i + 1 == count || replay_next(replay, moments[i].at) == moments[i + 1].at);
        assert_true(!i || replay_previous(replay, moments[i].at) == moments[i - 1].at);
    }
    // Backwards, so that each is a jump.
    for (guint i = count; i-- > 0;) {
        assert_shows(replay, &moments[i], i + 1 < count ? (moments[i + 1].at - moments[i].at) / 2 : 1);
        g_free(moments[i].shown);
    }
    replay_close(replay);
    recorder_close(session->recorder);
    unlink(session->path);
    g_free(session->path);
    g_array_unref(session->moments);
}

#define PICK(...) pick(random, (const char *[]){__VA_ARGS__, NULL})

static const char *pick(GRand *random, const char **choices)
{
    return choices[g_rand_int_range(random, 0, (int)g_strv_length((char **)choices))];
}

static void change_app(GRand *random, const char *name)
{
    patch(KIND_APP, name,
          "{'metadata':{'labels':{'team':%s}},'spec':{'project':'default','destination':{'server':'%s'},"
          "'source':{'repoURL':'https://git/a'},'syncPolicy':{'automated':%s}},'status':{'reconciledAt':'%s',"
          "'sync':{'status':'%s','revision':'%s'},'health':{'status':'%s'},'conditions':%s,'resources':%s}}",
          PICK("'a'", "'b'", "null"), PICK(IN_CLUSTER_SERVER, "https://c1", "https://c2"), PICK("{}", "null"),
          ago(g_rand_int_range(random, 0, 900)), PICK("Synced", "OutOfSync", "Unknown"), PICK("abc", "def"),
          PICK("Healthy", "Degraded"),
          PICK("null", "[{'type':'ComparisonError','message':'caf\\u00e9'}]",
               "[{'type':'SharedResourceWarning','message':'shared'}]"),
          PICK("null", "[{'kind':'Deployment','group':'apps','namespace':'n','name':'web'}]"));
}

static void change_controller(GRand *random, const char *name)
{
    patch(KIND_POD, name,
          "{'metadata':{'uid':'u','labels':{'app.kubernetes.io/name':'argocd-application-controller'}},"
          "'spec':{'containers':[{'name':'argocd-application-controller','args':[%s],'env':[{'name':"
          "'ARGOCD_CONTROLLER_REPLICAS',%s}],'envFrom':[{'configMapRef':{'name':'params'}}]}]},"
          "'status':{'podIP':'10.0.0.1','conditions':[{'type':'Ready','status':'%s'}]}}",
          PICK("", "'--other','--sharding-method','round-robin'", "'--status-processors=$(WORKERS)'"),
          PICK("'value':'2'", "'valueFrom':{'configMapKeyRef':{'name':'params','key':'count'}}",
               "'valueFrom':{'secretKeyRef':{'name':'tuning','key':'count'}}"),
          PICK("True", "True", "False"));
    GString *text = arena_string(scratch);
    g_string_printf(text, "workqueue_depth{name=\"" REFRESH_QUEUE "\"} %d\nprocess_cpu_seconds_total %.3f\n",
                    g_rand_int_range(random, 0, 50), fmod(now, 1e5) / 7);
    for (int app = 0; app < 150; app++)
        if (g_rand_int_range(random, 0, 9))
            g_string_append_printf(
                text, "argocd_app_info{namespace=\"argocd\",name=\"a%d\",dest_server=\"%s\"} 1\n", app,
                PICK("https://c1", "https://c2", ""));
    scrape(KIND_METRICS, name, "u", text->str);
}

static void change_something(GRand *random)
{
    const int number = g_rand_int_range(random, 0, 12), sort = g_rand_int_range(random, 0, 12);
    const char *app = arena_printf(scratch, "a%d", number);
    const char *key = arena_printf(scratch, "app|resources-tree|%s|1.8.3.gz", app);
    if (sort < 4) {
        change_app(random, app);
    } else if (sort == 4) {
        model_remove(model, KIND_APP, arena_printf(scratch, "argocd/%s", app));
        model_remove(model, KIND_CACHE_ENTRY, key);
    } else if (sort < 7) {
        change_controller(random, arena_printf(scratch, "argocd-application-controller-%d", number % 3));
    } else if (sort == 7) {
        patch(KIND_CONFIGMAP, "params", "{'data':{'count':'%d','WORKERS':'%d'}}", number % 4, number);
    } else if (sort == 8) {
        KeyValues *secret = RECORD_NEW(KeyValues, 0, "argocd", "tuning");
        decode_secret(secret, json("{'data':{'count':'%s'}}", PICK("Mg==", "Mw==")));
        model_put(model, KIND_SECRET, secret, now);
    } else if (sort == 9) {
        CacheEntry *entry = decode_cache_key(key);
        entry->bytes = number ? (double)number : NAN;
        entry->expires_at = number % 5 ? now + g_rand_double_range(random, 0, HOUR) : INFINITY;
        model_put(model, KIND_CACHE_ENTRY, entry, now);
    } else if (sort == 10) {
        patch(KIND_HPA, "n/web",
              "{'spec':{'scaleTargetRef':{'name':'web'},'maxReplicas':9},'status':{'currentReplicas':%d}}",
              number);
    } else {
        model_report(model, (Kind)number, number % 3 ? SOURCE_OK : SOURCE_FAILED,
                     number % 3 ? NULL : "no route");
        model_confirm(model, (Kind)number, now);
    }
}

static void random_changes_replay_as_they_were(void **)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(19);
    model_forget(model, KIND_REDIS);
    model_forget(model, KIND_CACHE_ENTRY);
    // Long enough to keep all, and short enough for several segments.
    Session session = begin(snapshot(), 2 * HOUR);
    for (int moment = 0; moment < 250; moment++) {
        now += g_rand_double_range(random, 0.5, 25);
        for (int changes = g_rand_int_range(random, 0, 5); changes > 0; changes--)
            change_something(random);
        record(&session, snapshot());
    }
    check_and_end(&session);
}

static void the_demo_replays_as_it_was(void **)
{
    static const char *const SCENARIOS[] = {"scale-down", "bad-commit", "dynamic", "traffic-spike",
                                            "stuck-release"};
    for (size_t i = 0; i < G_N_ELEMENTS(SCENARIOS); i++) {
        const DemoOptions demo = {
            .scenario = SCENARIOS[i], .seed = 1, .apps = 80, .clock = DEMO_CLOCK_RUSHED};
        Installation *installation =
            installation_open(EV_DEFAULT, &(InstallationOptions){.demo = &demo, .interval = 2}, NULL);
        assert_non_null(installation);
        installation_subscribe(installation, KINDS_ALL & ~KIND(SECRET), NULL);
        Backend *backend = installation_backend(installation);
        Session session = begin(installation_peek(installation), 0);
        for (int moment = 0; moment < 20; moment++) {
            record(&session, installation_report(installation)->snapshot);
            installation_await(installation);
            if (moment % 4 == 3)
                backend->ops->stage->step(backend);
            for (const double until = installation_now(installation) + 7;
                 installation_now(installation) < until;)
                installation_turn(installation);
        }
        installation_close(installation);
        check_and_end(&session);
    }
}

static void check_shape(const Shape *shape, bool is_record);

static void check_field(const Field *field)
{
    if (field->shape)
        check_shape(field->shape, false);
    if (field->element)
        check_field(field->element);
}

static void check_shape(const Shape *shape, bool is_record)
{
    g_autofree guint8 *members = memset(g_malloc(shape->size), 0xFF, shape->size);
    // GCC misses the padding behind a long array, so there only what is too long for padding counts.
    const bool exact = shape->clear_padding && shape->size <= 512;
    if (exact)
        shape->clear_padding(members);
    memset(members, 0, is_record ? sizeof(Record) : 0);
    for (const Field *field = shape->fields; field < shape->fields + shape->count; field++) {
        memset(members + field->offset, 0, field->size);
        check_field(field);
        for (const Field *other = shape->fields; field->id && other < field; other++)
            if (other->id == field->id || other->offset == field->offset)
                fail_msg("field %u of %s repeats another", field->id, shape->name);
    }
    for (size_t offset = 0; offset < shape->size; offset++)
        if (members[offset] && (exact || offset % sizeof(void *) == 0))
            fail_msg("the member of %s at byte %zu has no line in its table of fields", shape->name, offset);
}

static void every_member_has_its_field(void **)
{
    check_shape(&IDENTITY_SHAPE, false);
    check_shape(&SOURCE_SHAPE, false);
    for (const StoredKind *stored = STORED_KINDS; stored < STORED_KINDS + STORED_KIND_COUNT; stored++) {
        if (stored->shape)
            check_shape(stored->shape, true);
        for (const StoredKind *other = STORED_KINDS; other < stored; other++)
            assert_true(other->id != stored->id && other->kind != stored->kind);
    }
}

static void check_settings_in(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        check_settings_in(arena_printf(scratch, "%s/%s", path, name));
    if (folder)
        return;
    g_autofree char *code = NULL;
    assert_true(g_file_get_contents(path, &code, NULL, NULL));
    g_autoptr(GRegex) reading = g_regex_new("(?:setting_(?:find|is_on|all|list)|key_value)\\((?:[^()\"]|\\([^"
                                            "()]*\\))*\"([^\"]+)\"(?:,\\s*\"([^\"]+)\")?",
                                            0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(reading, code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) names = g_match_info_fetch_all(match);
        for (char **name = names + 1; *name; name++)
            if (!screening_knows(*name))
                fail_msg("%s reads %s, which screening.c does not list", path, *name);
    }
}

static void every_setting_that_pages_read_is_recorded(void **)
{
    check_settings_in(arena_printf(scratch, "%s/../../src/analysis", g_getenv("SAMPLES")));
    check_settings_in(arena_printf(scratch, "%s/../../src/view", g_getenv("SAMPLES")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODEL_TEST(random_changes_replay_as_they_were), cmocka_unit_test(the_demo_replays_as_it_was),
        cmocka_unit_test(every_member_has_its_field), MODEL_TEST(every_setting_that_pages_read_is_recorded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
