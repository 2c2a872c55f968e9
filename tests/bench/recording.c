// Records a made-up fleet on a clock of its own, and prints what that costs.
// Usage: recording FILE [APPS [CONTROLLERS [MINUTES]]]
#include "collect/recording/recording.h"
#include "decode/cache.h"
#include "decode/objects.h"
#include "decode/prometheus.h"
#include "model/model.h"
#include "model/trend.h"
#include "model/usage.h"
#include "util/text.h"
#include "util/units.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

constexpr int START = 1'800'000'000;
constexpr int RECONCILE = 180;
constexpr int SCAN = 120;
constexpr int SCRAPE = 5;
constexpr int CLUSTERS = 40;
constexpr int KEYS_PER_APP = 3;

static Model *model;
static GRand *dice;
static int apps, controllers;

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double heap_bytes(void)
{
#ifdef __GLIBC__
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
#else
    return NAN;
#endif
}

static const char *commit_of(Arena *arena, int app)
{
    const char *repo = arena_printf(arena, "%d", app / 10);
    return arena_own(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA1, repo, -1), g_free);
}

static void put_app(int app, double now)
{
    g_autoptr(Arena) arena = arena_new(4 * KIB);
    char *text = arena_printf(
        arena,
        "{'metadata':{'namespace':'argocd','name':'service-%05d','labels':{'team':'team-%d'}},'spec':{'"
        "project':"
        "'default','destination':{'server':'https://"
        "cluster-%d','namespace':'service-%05d'},'source':{'repoURL':"
        "'https://git.example/repo-%d','path':'apps/%d'}},'status':{'reconciledAt':'%s','health':{'status':"
        "'Healthy'},'sync':{'status':'Synced','revision':'%s'},'summary':{'images':['registry.example/"
        "s%d:1.%d']}}}",
        app, app % 30, app % CLUSTERS, app, app / 10, app, format_time(arena, now), commit_of(arena, app),
        app, app % 97);
    const Decoding decoding = {.object = json_parse(arena, g_strdelimit(text, "'", '"'), strlen(text)),
                               .now = now};
    model_put(model, KIND_APP, decode_app(&decoding), now + g_rand_double(dice));
}

// Each reconcile renews all keys of its app, and one key in twenty changes its size.
static void put_keys(int app, int second)
{
    g_autoptr(Arena) arena = arena_new(KIB);
    const char *keys[KEYS_PER_APP] = {
        arena_printf(arena, "app|managed-resources|service-%05d|1.8.3.gz", app),
        arena_printf(arena, "app|resources-tree|service-%05d|1.8.3.gz", app),
        arena_printf(arena, "mfst|app.kubernetes.io/instance|service-%05d|%s|service-%05d|%u|1.8.3.gz", app,
                     commit_of(arena, app), app, (unsigned)app * 2654435761U)};
    const int reconciled = second - (second + RECONCILE - app % RECONCILE) % RECONCILE;
    for (int i = 0; i < KEYS_PER_APP; i++) {
        const CacheEntry *known = model_get(model, KIND_CACHE_ENTRY, keys[i]);
        const double expiry = START + HOUR + reconciled;
        if (known && fabs(known->expires_at - expiry) <= EXPIRY_WOBBLE)
            continue;
        CacheEntry *entry = decode_cache_key(keys[i]);
        entry->bytes =
            known && g_rand_int_range(dice, 0, 20) ? known->bytes : g_rand_int_range(dice, 500, 9000);
        entry->expires_at = expiry + g_rand_double(dice);
        model_put(model, KIND_CACHE_ENTRY, entry, START + second + g_rand_double(dice));
    }
}

static void put_usage(double now)
{
    CacheUsage *usage = cache_usage_new();
    const GPtrArray *entries = model_list(model, KIND_CACHE_ENTRY);
    EACH (const CacheEntry, entry, entries)
        cache_usage_add(usage, entry);
    cache_usage_finish(usage);
    model_put(model, KIND_CACHE_USAGE, usage, now);
}

// It rises by `rate` in a second, give or take.
static double counted(int second, double rate)
{
    return (second + HOUR + g_rand_double(dice) * SCRAPE) * rate;
}

static void add_queue(GString *text, const char *name, int second, double rate)
{
    static const char *const BOUNDS[] = {"1e-06", "1e-05", "0.0001", "0.001", "0.01",
                                         "0.1",   "1",     "10",     "+Inf"};
    const double count = floor(counted(second, rate));
    g_string_append_printf(text, "workqueue_depth{name=\"%s\"} %d\nworkqueue_adds_total{name=\"%s\"} %.0f\n",
                           name, g_rand_int_range(dice, 0, 4), name, count);
    for (int work = 0; work < 2; work++) {
        const char *metric = work ? "workqueue_work_duration_seconds" : "workqueue_queue_duration_seconds";
        for (size_t i = 0; i < G_N_ELEMENTS(BOUNDS); i++)
            g_string_append_printf(text, "%s_bucket{name=\"%s\",le=\"%s\"} %.0f\n", metric, name, BOUNDS[i],
                                   floor(count * CLAMP((double)i - 1 - 2 * work, 0, 3) / 3));
        g_string_append_printf(text, "%s_sum{name=\"%s\"} %.17g\n%s_count{name=\"%s\"} %.0f\n", metric, name,
                               counted(second, rate / 9), metric, name, count);
    }
}

static void put_scrape(int controller, int second)
{
    g_autoptr(Arena) arena = arena_new(KIB);
    GString *text = arena_string(arena);
    const double rate = (double)apps / RECONCILE, now = START + second + g_rand_double(dice);
    for (int cluster = controller; cluster < CLUSTERS; cluster += controllers) {
        const char *server = arena_printf(arena, "server=\"https://cluster-%d\"", cluster);
        for (int app = cluster; app < apps; app += CLUSTERS)
            g_string_append_printf(
                text, "argocd_app_info{namespace=\"argocd\",name=\"service-%05d\",dest_%s} 1\n", app, server);
        g_string_append_printf(
            text, "argocd_app_reconcile_count{dest_%s} %.0f\nargocd_app_reconcile_sum{dest_%s} %.17g\n",
            server, counted(second, rate / CLUSTERS), server, counted(second, 0.3));
        for (int kind = 0; kind < 20; kind++)
            g_string_append_printf(text, "argocd_cluster_events_total{%s,kind=\"Kind%d\"} %.0f\n", server,
                                   kind, counted(second, kind < 4 ? 3 : 0.002));
    }
    add_queue(text, REFRESH_QUEUE, second, rate / controllers);
    add_queue(text, OPERATION_QUEUE, second, rate / controllers);
    g_string_append_printf(text, "process_cpu_seconds_total %.2f\nprocess_resident_memory_bytes %d\n",
                           counted(second, 0.8), g_rand_int_range(dice, 200000, 210000) * 4096);
    const Record pod = {.namespace = "argocd", .name = arena_printf(arena, "controller-%d", controller)};
    MetricsReader *reader = metrics_reader_new(&pod);
    const char *error;
    metrics_reader_feed(reader, text->str, text->len);
    Scrape *scrape = metrics_reader_finish(reader, &error);
    metrics_reader_free(reader);
    scrape->asked_at = now;
    scrape_inherit(scrape, model_get(model, KIND_METRICS, scrape->record.key));
    model_put(model, KIND_TREND, trend_extended(model_get(model, KIND_TREND, scrape->record.key), scrape),
              now);
    model_put(model, KIND_METRICS, scrape, now + g_rand_double(dice) / 9);
}

static void live_second(int second)
{
    for (int app = second % RECONCILE; app < apps; app += second ? RECONCILE : 1)
        put_app(app, START + second);
    if (second % SCAN == 0) {
        for (int app = 0; app < apps; app++)
            put_keys(app, second);
        put_usage(START + second);
    }
    for (int controller = second % SCRAPE; controller < controllers; controller += SCRAPE)
        put_scrape(controller, second);
    for (Kind kind = 0; kind < KIND_REDIS; kind++)
        model_confirm(model, kind, START + second + g_rand_double(dice));
}

static void record(Recorder *recorder, int seconds)
{
    double spent = 0, longest = 0, most_added = 0;
    for (int second = 0; second < seconds; second++) {
        live_second(second);
        const Snapshot *snapshot = model_publish(model, START + second + 1);
        const double heap = heap_bytes();
        recorder_offer(recorder, snapshot);
        snapshot_unref(snapshot);
        for (bool done = false; !done;) {
            const double began = cpu_seconds();
            done = recorder_work(recorder, deadline_of_slice());
            const double took = cpu_seconds() - began;
            spent += took;
            longest = fmax(longest, took);
            most_added = done ? most_added : fmax(most_added, heap_bytes() - heap);
        }
    }
    const double heap = heap_bytes();
    recorder_close(recorder);
    printf("recording: %.2f%% of a core, longest slice %.1f ms\n", 100 * spent / seconds, 1e3 * longest);
    printf("memory: %.0f KiB at rest, %.0f KiB more between slices\n", (heap - heap_bytes()) / KIB,
           most_added / KIB);
}

static double time_moment(Replay *replay, double time)
{
    const double began = cpu_seconds();
    const Snapshot *snapshot = replay_at(replay, time, NULL);
    if (!snapshot)
        g_error("a moment cannot be replayed");
    snapshot_unref(snapshot);
    return cpu_seconds() - began;
}

static int argument(int count, char **arguments, int index, int fallback)
{
    return index < count ? MAX(1, text_to_int(arguments[index])) : fallback;
}

int main(int count, char **arguments)
{
    if (count < 2 || g_file_test(arguments[1], G_FILE_TEST_EXISTS)) {
        fputs("usage: recording NEW-FILE [APPS [CONTROLLERS [MINUTES]]]\n", stderr);
        return 2;
    }
    apps = argument(count, arguments, 2, 10000);
    controllers = argument(count, arguments, 3, 10);
    const int seconds = argument(count, arguments, 4, 60) * MINUTE;
    dice = g_rand_new_with_seed(1);
    model = model_new(&(Snapshot){.context = "bench", .namespace = "argocd", .watching_since = START});
    g_autoptr(GError) error = NULL;
    Recorder *recorder = recorder_open(arguments[1], model_peek(model), (RecordingLimits){}, &error);
    if (recorder)
        record(recorder, seconds);
    Replay *replay = recorder ? replay_open(arguments[1], &error) : NULL;
    struct stat file;
    if (!replay || stat(arguments[1], &file) != 0) {
        fprintf(stderr, "%s\n", error ? error->message : "the file is gone");
        return 1;
    }
    printf("file: %.1f MB an hour\n", (double)file.st_size / 1e6 * HOUR / seconds);
    double slowest = 0, stepping = 0;
    for (int part = 12; part > 0; part--)
        slowest = fmax(slowest, time_moment(replay, START + (double)seconds * part / 12));
    time_moment(replay, START + 1);
    for (int second = 2; second < 2 + MINUTE; second++)
        stepping += time_moment(replay, START + second);
    printf("replay: slowest jump %.0f ms, a step %.2f ms\n", 1e3 * slowest, 1e3 * stepping / MINUTE);
    replay_close(replay);
    model_free(model);
    return 0;
}
