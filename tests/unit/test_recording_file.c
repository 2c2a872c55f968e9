// What a recording's file holds, withstands and refuses.
#include "analysis/fleet/settings.h"
#include "collect/recording/recording.h"
#include "collect/recording/shape.h"
#include "decode/cache.h"
#include "modelling.h"

#include <signal.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

static char *folder;
static const char *path;

static const char *in_folder(const char *name)
{
    return arena_printf(scratch, "%s/%s", folder, name);
}

static int setup(void **state)
{
    model_setup(state);
    folder = g_dir_make_tmp(NULL, NULL);
    path = in_folder("night?#%.rec");
    return 0;
}

static int teardown(void **state)
{
    chmod(folder, 0700);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(files));)
        unlink(in_folder(name));
    rmdir(folder);
    g_free(folder);
    return model_teardown(state);
}

#define FILE_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

static Recorder *open_with(RecordingLimits limits)
{
    Recorder *recorder = recorder_open(path, snapshot(), limits, NULL);
    assert_non_null(recorder);
    return recorder;
}

// Each moment changes some keys by more than compresses away.
static void record(Recorder *recorder, int moments)
{
    for (int i = 0; i < moments; i++) {
        now++;
        for (int key = 0; key < 100; key++) {
            CacheEntry *entry = decode_cache_key(arena_printf(scratch, "key-%d", key));
            entry->expires_at = now + fabs(sin(now * key)) * 100;
            model_put(model, KIND_CACHE_ENTRY, entry, now);
        }
        const Snapshot *live = model_publish(model, now);
        recorder_offer(recorder, live);
        snapshot_unref(live);
        recorder_work(recorder, NO_DEADLINE);
    }
}

static void record_and_close(int moments)
{
    Recorder *recorder = open_with((RecordingLimits){});
    record(recorder, moments);
    recorder_close(recorder);
}

static Replay *replay_of(const char *file)
{
    Replay *replay = replay_open(file, NULL);
    assert_non_null(replay);
    return arena_own(scratch, replay, (GDestroyNotify)replay_close);
}

static const Snapshot *at(Replay *replay, double time)
{
    const Snapshot *found = replay_at(replay, time, NULL);
    assert_non_null(found);
    return arena_own(scratch, (Snapshot *)found, (GDestroyNotify)snapshot_unref);
}

static Stretch stretch_of(const Replay *replay, guint index, guint count)
{
    assert_int_equal(replay_stretches(replay)->len, count);
    return g_array_index(replay_stretches(replay), Stretch, index);
}

static GBytes *content(const char *file)
{
    char *bytes;
    gsize size;
    assert_true(g_file_get_contents(file, &bytes, &size, NULL));
    return arena_own(scratch, g_bytes_new_take(bytes, size), (GDestroyNotify)g_bytes_unref);
}

static struct stat status_of(const char *file)
{
    struct stat status;
    assert_int_equal(stat(file, &status), 0);
    return status;
}

static void run_sql(const char *sql)
{
    sqlite3 *db;
    sqlite3_open(path, &db);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static void assert_not_opened(const Snapshot *identity, RecordingError code)
{
    g_autoptr(GError) error = NULL;
    assert_null(recorder_open(path, identity, (RecordingLimits){}, &error));
    assert_int_equal(error->code, code);
}

static void assert_not_replayed(RecordingError code)
{
    g_autoptr(GError) error = NULL;
    Replay *replay = replay_open(path, &error);
    assert_null(replay ? replay_at(replay, INFINITY, &error) : NULL);
    assert_int_equal(error->code, code);
    replay_close(replay);
}

static GString *unpacked_content(void)
{
    GString *all = arena_string(scratch);
    sqlite3 *db;
    sqlite3_stmt *rows;
    sqlite3_open(path, &db);
    sqlite3_prepare_v2(db, "SELECT packed FROM chunks ORDER BY id", -1, &rows, NULL);
    while (sqlite3_step(rows) == SQLITE_ROW) {
        static Bytef bytes[64 * KIB];
        uLongf size = sizeof bytes;
        const void *packed = sqlite3_column_blob(rows, 0);
        assert_int_equal(uncompress(bytes, &size, packed, (uLong)sqlite3_column_bytes(rows, 0)), Z_OK);
        g_string_append_len(all, (char *)bytes, (gssize)size);
    }
    sqlite3_finalize(rows);
    sqlite3_close(db);
    return all;
}

static void no_secret_is_in_the_file(void **)
{
    patch(
        KIND_CONFIGMAP, "argocd-cm",
        "{'data':{'url':'https://me:hunter2@argo.example','dex.config':'hunter2','oidc.config':'hunter2'}}");
    patch(KIND_CONFIGMAP, "other", "{'data':{'url':'hunter2','anything':'hunter2'}}");
    patch(KIND_APP, "web", "{'metadata':{'labels':{'password':'hunter2','team':'shop'}}}");
    patch(
        KIND_POD, "argocd-application-controller-0",
        "{'metadata':{'labels':{'app':'argocd-application-controller','token':'hunter2'}},'spec':{'"
        "containers':"
        "[{'command':['sh','-c','run hunter2'],'args':['--x=hunter2','--y','hunter2','--redis',"
        "'redis://"
        ":hunter2@r','--sentinel=$(REDIS_PASSWORD)'],'env':[{'name':'REDIS_PASSWORD','value':'hunter2'},"
        "{'name':'PLAIN','value':'hunter2'},{'name':'ARGOCD_CONTROLLER_REPLICAS','valueFrom':{'secretKeyRef':"
        "{'name':'s','key':'count'}}},{'name':'REDIS_SERVER','valueFrom':{'secretKeyRef':{'name':'s','key':"
        "'auth'}}}],'envFrom':[{'configMapRef':{'name':'other'}},{'secretRef':{'name':'s'}}]}]}}");
    KeyValues *secret = RECORD_NEW(KeyValues, 0, "argocd", "s");
    decode_secret(secret, json("{'data':{'count':'Mw==','auth':'aHVudGVyMg==','more':'aHVudGVyMg=='}}"));
    model_put(model, KIND_SECRET, secret, now);
    const char *keys[] = {"git-refs|https://me:hunter2@git/a|1.8.3",
                          "git-refs|https://me:hunter22@git/a|1.8.3"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        model_put(model, KIND_CACHE_ENTRY, decode_cache_key(keys[i]), now);
        model_put(model, KIND_CACHED_ERROR, RECORD_NEW(CachedError, 0, NULL, keys[i]), now);
        model_put(model, KIND_CORRUPT_ENTRY, RECORD_NEW(CorruptEntry, 0, NULL, keys[i]), now);
    }
    Recorder *recorder = open_with((RecordingLimits){});
    record(recorder, 2);
    const char *const endings[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        assert_int_equal(status_of(arena_printf(scratch, "%s%s", path, endings[i])).st_mode & 0777, 0600);
    recorder_close(recorder);

    const GString *all = unpacked_content();
    assert_non_null(memmem(all->str, all->len, "team=shop", 9));
    assert_null(memmem(all->str, all->len, "hunter2", 7));
    const Snapshot *replayed = at(replay_of(path), now);
    const Lookup lookup = {
        .arena = scratch, .snapshot = replayed, .container = find_controller_spec(replayed)};
    assert_int_equal(controller_settings(&lookup).replicas, 3);
    assert_has(key_value(snapshot_get_named(replayed, KIND_CONFIGMAP, "argocd-cm"), "url"), "@argo.example");
    assert_int_equal(snapshot_list(replayed, KIND_CACHE_ENTRY)->len, 102);
}

static void a_gap_shows_as_a_gap(void **)
{
    const double start = now;
    Recorder *recorder = open_with((RecordingLimits){});
    record(recorder, 3);
    Replay *replay = replay_of(path);
    now += 40;
    record(recorder, 2);
    assert_true(replay_refresh(replay, NULL));
    assert_near(stretch_of(replay, 0, 2).to, start + 3);
    assert_near(stretch_of(replay, 1, 2).from, start + 44);
    assert_near(at(replay, start + 40)->taken_at, start + 3);
    assert_near(at(replay, INFINITY)->taken_at, now);
    assert_null(replay_at(replay, start, NULL));
    recorder_close(recorder);
}

static void recording_goes_on_after_a_kill(void **)
{
    const pid_t child = fork();
    if (!child) {
        record(open_with((RecordingLimits){}), 5);
        raise(SIGKILL);
    }
    waitpid(child, NULL, 0);
    assert_near(at(replay_of(path), INFINITY)->taken_at, now + 5);
    now += 10;
    record_and_close(2);
    assert_near(stretch_of(replay_of(path), 1, 2).to, now);
}

static void recording_goes_on_once_there_is_room(void **)
{
    Recorder *recorder = open_with((RecordingLimits){});
    record(recorder, 5);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = 100 * KIB, .rlim_max = usual.rlim_max});
    record(recorder, 200);
    const bool troubled = recorder_trouble(recorder);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_true(troubled);
    record(recorder, 20);
    assert_null(recorder_trouble(recorder));
    Replay *replay = replay_of(path);
    const double broke_at = stretch_of(replay, 0, 2).to;
    assert_near(at(replay, broke_at)->taken_at, broke_at);
    assert_near(at(replay, now)->taken_at, now);
    recorder_close(recorder);
}

static void a_copy_alone_replays_from_a_read_only_folder(void **)
{
    Recorder *recorder = open_with((RecordingLimits){});
    record(recorder, 300);
    // As tar does it: the size first, and then piece by piece, while the file grows.
    const double copied_at = now;
    const size_t size = (size_t)status_of(path).st_size;
    char *copy = arena_alloc(scratch, size);
    for (size_t done = 0; done < size; done += 32 * KIB) {
        memcpy(copy + done, (char *)g_bytes_get_data(content(path), NULL) + done, MIN(32 * KIB, size - done));
        record(recorder, 5);
    }
    g_autoptr(GBytes) bytes = g_bytes_new(copy, size);
    recorder_close(recorder);
    g_file_set_contents(in_folder("copy"), g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes),
                        NULL);
    chmod(folder, 0500);
    assert_near(at(replay_of(in_folder("copy")), INFINITY)->taken_at, copied_at);
    assert_true(g_bytes_equal(bytes, content(in_folder("copy"))));
    assert_false(g_file_test(in_folder("copy-shm"), G_FILE_TEST_EXISTS));
}

static void a_reader_sees_a_writer_that_comes_later(void **)
{
    record_and_close(3);
    Replay *replay = replay_of(path);
    at(replay, now);
    Recorder *recorder = open_with((RecordingLimits){});
    for (int i = 0; i < 3; i++) {
        record(recorder, 2);
        assert_true(replay_refresh(replay, NULL));
        assert_near(at(replay, INFINITY)->taken_at, now);
    }
    recorder_close(recorder);
}

static void limits_stop_the_file_from_growing(void **)
{
    const RecordingLimits limits[] = {{.keep = 160}, {.bytes = 300 * KIB}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        path = in_folder(i ? "by-bytes" : "by-time");
        Recorder *recorder = open_with(limits[i]);
        record(recorder, 1200);
        recorder_close(recorder);
        assert_true(status_of(path).st_size <= 300 * KIB);
        Replay *replay = replay_of(path);
        const Stretch kept = stretch_of(replay, 0, 1);
        assert_true(kept.to - kept.from >= 160);
        assert_near(at(replay, kept.from)->taken_at, kept.from);
    }
}

static void a_gap_does_not_count_against_what_is_kept(void **)
{
    record_and_close(3);
    const double ended = now;
    now += 30 * DAY;
    Recorder *recorder = open_with((RecordingLimits){.keep = DAY});
    record(recorder, 3);
    recorder_close(recorder);
    assert_near(stretch_of(replay_of(path), 0, 2).to, ended);
}

static void other_writers_and_installations_are_refused(void **)
{
    Recorder *recorder = open_with((RecordingLimits){});
    assert_not_opened(snapshot(), RECORDING_BUSY);
    recorder_close(recorder);
    assert_not_opened(&(Snapshot){.context = "other", .namespace = "argocd"}, RECORDING_MISMATCH);
    assert_not_opened(&(Snapshot){.context = "test", .namespace = "other"}, RECORDING_MISMATCH);
    assert_not_replayed(RECORDING_NO_MOMENT);
}

static void a_namespace_that_is_found_late_is_refused_too(void **)
{
    record_and_close(1);
    const double ended = now;
    model_set_namespace(model, NULL);
    Recorder *recorder = open_with((RecordingLimits){});
    record(recorder, 1);
    model_set_namespace(model, "other");
    record(recorder, 1);
    assert_int_equal(recorder_trouble(recorder)->code, RECORDING_MISMATCH);
    recorder_close(recorder);
    assert_near(stretch_of(replay_of(path), 0, 1).to, ended);
}

static void other_files_are_left_alone(void **)
{
    for (int is_database = 0; is_database < 2; is_database++) {
        g_file_set_contents(path, is_database ? "" : "dear diary", -1, NULL);
        if (is_database)
            run_sql("PRAGMA journal_mode=WAL; CREATE TABLE chunks(a)");
        chmod(path, 0644);
        GBytes *before = content(path);
        assert_not_opened(snapshot(), RECORDING_FOREIGN);
        assert_not_replayed(RECORDING_FOREIGN);
        assert_true(g_bytes_equal(before, content(path)));
        assert_int_equal(status_of(path).st_mode & 0777, 0644);
    }
    unlink(path);
    mkfifo(path, 0600);
    assert_not_opened(snapshot(), RECORDING_FOREIGN);
    assert_not_replayed(RECORDING_FOREIGN);
}

static void damaged_and_newer_files_get_an_error(void **)
{
    static const char *const HARMS[] = {
        "UPDATE chunks SET packed = substr(packed, 1, 50) WHERE id = 2",
        "UPDATE chunks SET packed = zeroblob(1000000) WHERE id = 2",
        "DELETE FROM chunks WHERE id = 2",
        "UPDATE segments SET last = 1 << 60",
        "UPDATE segments SET ended = 1e300",
        "CREATE TRIGGER t AFTER INSERT ON chunks BEGIN DELETE FROM segments; END",
        ("DROP TABLE segments; CREATE VIEW segments AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i "
         "FROM n) "
         "SELECT i AS first FROM n"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(HARMS); i++) {
        record_and_close(3);
        run_sql(HARMS[i]);
        assert_not_replayed(RECORDING_DAMAGED);
        unlink(path);
    }
    record_and_close(50);
    run_sql("PRAGMA user_version=2");
    assert_not_replayed(RECORDING_NEWER);
    assert_not_opened(snapshot(), RECORDING_NEWER);
    run_sql("PRAGMA user_version=1");
    assert_int_equal(truncate(path, status_of(path).st_size / 2), 0);
    assert_not_replayed(RECORDING_DAMAGED);
    assert_not_opened(snapshot(), RECORDING_DAMAGED);
}

static void a_private_recording_is_saved_to_a_new_file(void **)
{
    Recorder *recorder = recorder_open_private(NULL);
    assert_null(recorder_save(recorder, path, NULL));
    record(recorder, 400);
    assert_null(recorder_trouble(recorder));
    assert_false(saving_end(recorder_save(recorder, path, NULL), NULL));
    const double saved_at = now;
    Saving *saving = recorder_save(recorder, path, NULL);
    while (!saving_work(saving, 0))
        record(recorder, 1);
    assert_true(saving_end(saving, NULL));
    assert_null(recorder_save(recorder, path, NULL));
    recorder_close(recorder);
    assert_int_equal(status_of(path).st_mode & 0777, 0600);
    assert_near(at(replay_of(path), INFINITY)->taken_at, saved_at);
    assert_not_opened(&(Snapshot){.context = "other"}, RECORDING_MISMATCH);
    record_and_close(1);
}

// As a release does that knows only the first of an app's fields.
static void unknown_fields_are_passed_over(void **)
{
    const App *app =
        patch(KIND_APP, "web",
              "{'spec':{'project':'shop','ignoreDifferences':[{'kind':'Deployment','jsonPointers':"
              "['/spec/replicas']}]},'status':{'sync':{'status':'Synced'}}}");
    Shape older = *STORED_KINDS[0].shape;
    GString *bytes = arena_string(scratch);
    shape_write(bytes, &older, NULL, app);
    older.count = 3;
    Input in = {.next = bytes->str, .end = bytes->str + bytes->len, .allowance = MIB, .arena = scratch};
    const App *read = shape_read_new(&in, &older);
    assert_true(!in.failed && in.next == in.end && text_is(read->project, "shop") && !read->sync);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FILE_TEST(no_secret_is_in_the_file),
        FILE_TEST(a_gap_shows_as_a_gap),
        FILE_TEST(recording_goes_on_after_a_kill),
        FILE_TEST(recording_goes_on_once_there_is_room),
        FILE_TEST(a_copy_alone_replays_from_a_read_only_folder),
        FILE_TEST(a_reader_sees_a_writer_that_comes_later),
        FILE_TEST(limits_stop_the_file_from_growing),
        FILE_TEST(a_gap_does_not_count_against_what_is_kept),
        FILE_TEST(other_writers_and_installations_are_refused),
        FILE_TEST(a_namespace_that_is_found_late_is_refused_too),
        FILE_TEST(other_files_are_left_alone),
        FILE_TEST(damaged_and_newer_files_get_an_error),
        FILE_TEST(a_private_recording_is_saved_to_a_new_file),
        FILE_TEST(unknown_fields_are_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
