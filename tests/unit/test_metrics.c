// Real scrapes of Argo CD, and the rates, quantiles and flows that come from several.
#include "analysis/fleet/flow.h"
#include "decode/prometheus.h"
#include "modelling.h"

#define POD "controller-0"
#define OF_QUEUE "{name=\"" REFRESH_QUEUE "\""

// The refresh queue of one process. `buckets` count the work that took up to 0.1, 1 and 10 s, and all of it.
typedef struct {
    double started_at, depth, adds, work_seconds, unfinished, longest;
    double buckets[4];
} Counts;

static QueueFlow scrape_after(double seconds, const char *uid, Counts counts)
{
    static const char *const BOUNDS[] = {"0.1", "1", "10", "+Inf"};
    GString *text = arena_string(scratch);
    g_string_printf(text,
                    "process_start_time_seconds %f\n"
                    "workqueue_depth" OF_QUEUE "} %f\n"
                    "workqueue_adds_total" OF_QUEUE "} %f\n"
                    "workqueue_unfinished_work_seconds" OF_QUEUE "} %f\n"
                    "workqueue_longest_running_processor_seconds" OF_QUEUE "} %f\n"
                    "workqueue_work_duration_seconds_sum" OF_QUEUE "} %f\n"
                    "workqueue_work_duration_seconds_count" OF_QUEUE "} %f\n",
                    counts.started_at, counts.depth, counts.adds, counts.unfinished, counts.longest,
                    counts.work_seconds, counts.buckets[3]);
    for (size_t i = 0; i < G_N_ELEMENTS(BOUNDS); i++)
        g_string_append_printf(text, "workqueue_work_duration_seconds_bucket" OF_QUEUE ",le=\"%s\"} %f\n",
                               BOUNDS[i], counts.buckets[i]);
    now += seconds;
    Controller *controller = ARENA_NEW(scratch, Controller, 1);
    *controller =
        (Controller){.scrape = scrape(KIND_METRICS, POD, uid, text->str), .settings.status_workers = 10};
    return queue_flow(controller, scrape_queue(controller->scrape, REFRESH_QUEUE));
}

static QueueFlow ten_seconds_of(Counts counts)
{
    drop(KIND_METRICS, POD);
    scrape_after(0, "a", (Counts){});
    return scrape_after(10, "a", counts);
}

static void both_versions_of_the_controller_are_read(void **)
{
    static const struct {
        const char *file;
        guint apps, queues;
        double adds, retries, waited, worked, memory, redis_requests;
    } SAMPLES[] = {
        {"controller-metrics-2.12.3.txt", 22, 3, 253, 503, 105.584836, 119.732031, 508272640, 332},
        {"controller-metrics-3.4.3.txt", 23, 5, 146, 383, 34.600018, 104.188966, 563634176, 279},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SAMPLES); i++) {
        const Scrape *read = scrape(KIND_METRICS, SAMPLES[i].file, "a", sample(SAMPLES[i].file));
        const Queue *queue = scrape_queue(read, REFRESH_QUEUE);
        assert_int_equal(read->claims->len, SAMPLES[i].apps);
        assert_int_equal(read->queues->len, SAMPLES[i].queues);
        assert_int_equal(read->events->len, 10);
        assert_near(read->memory, SAMPLES[i].memory);
        assert_near(read->redis_requests.total, SAMPLES[i].redis_requests);
        assert_near(queue->adds.total, SAMPLES[i].adds);
        assert_near(queue->retries.total, SAMPLES[i].retries);
        assert_near(queue->wait.sum.total, SAMPLES[i].waited);
        assert_near(queue->work.sum.total, SAMPLES[i].worked);
        assert_int_equal(queue->work.bucket_count, 13);
        assert_true(isnan(scrape_rate(read, &queue->adds)));
    }
}

static void the_repo_server_is_read(void **)
{
    const Scrape *read = scrape(KIND_REPO_METRICS, "repo", "a", sample("repo-server-metrics-3.4.3.txt"));
    assert_string_equal(((const RepoMetrics *)read->repos->pdata[0])->repo, "https://git.lab.test/apps.git");
    assert_near(read->redis_requests.total, 82);
    assert_near(repo_server_pending(snapshot(), &(Pod){.record.key = "argocd/repo"}), 0);
    assert_true(isnan(repo_server_pending(snapshot(), &(Pod){.record.key = "argocd/unscraped"})));
}

// How many apps the text claims when it arrives in pieces; NONE if it is refused.
static int claims_in_pieces(const char *text, size_t piece)
{
    MetricsReader *reader = metrics_reader_new(&(Record){.name = POD});
    for (size_t size = strlen(text), at = 0; at < size; at += piece)
        metrics_reader_feed(reader, text + at, MIN(piece, size - at));
    const char *error;
    Scrape *read = metrics_reader_finish(reader, &error);
    const int claims = read ? (int)read->claims->len : NONE;
    record_free(read);
    metrics_reader_free(reader);
    return claims;
}

static void text_may_arrive_in_any_pieces_but_must_be_whole(void **)
{
    assert_int_equal(claims_in_pieces(sample("controller-metrics-3.4.3.txt"), 1), 23);
    assert_int_equal(claims_in_pieces(sample("controller-metrics-3.4.3.txt"), 4099), 23);
    assert_int_equal(claims_in_pieces("<html>Bad Gateway</html>\n", 100), NONE);
    assert_int_equal(claims_in_pieces("argocd_app_info{name=\"a\"} 1\nargocd_app_info{na", 100), NONE);
}

static void series_of_one_queue_are_summed(void **)
{
    const Scrape *read = scrape(KIND_METRICS, POD, "a",
                                "workqueue_depth" OF_QUEUE ",priority=\"\"} 3\n"
                                "workqueue_depth" OF_QUEUE ",priority=\"-100\"} 4\n");
    assert_near(scrape_queue(read, REFRESH_QUEUE)->depth, 7);
}

static void the_window_covers_between_30_and_70_seconds_and_forgets(void **)
{
    scrape_after(0, "a", (Counts){.adds = 1e6});
    for (int second = 5; second <= 300; second += 5) {
        const QueueFlow flow = scrape_after(5, "a", (Counts){.adds = 1e6 + 2 * MIN(second, 200)});
        assert_in_range(scrape_window(flow.controller->scrape), MIN(second, 30), 70);
        if (second <= 200 || second >= 270)
            assert_near(flow.adds, second <= 200 ? 2 : 0);
    }
}

static void a_restart_never_gives_a_negative_or_huge_rate(void **)
{
    static const struct {
        const char *uid;
        double started_at, adds;
    } RESTARTS[] = {{"new pod", 1, 3}, {"new pod", 1, 5e6}, {"a", 500, 3}, {"a", 500, 5e6}};
    for (size_t i = 0; i < G_N_ELEMENTS(RESTARTS); i++) {
        scrape_after(5, "old", (Counts){});
        scrape_after(5, "a", (Counts){1, .adds = 1e6});
        assert_near(scrape_after(5, "a", (Counts){1, .adds = 1e6 + 10}).adds, 2);
        Counts counts = {RESTARTS[i].started_at, .adds = RESTARTS[i].adds};
        const QueueFlow first = scrape_after(5, RESTARTS[i].uid, counts);
        assert_true(isnan(first.adds) && isnan(first.done) && isnan(first.busy) && isnan(first.work));
        counts.adds += 15;
        assert_near(scrape_after(5, RESTARTS[i].uid, counts).adds, 3);
    }
}

// With --metrics-cache-expiration the controller zeroes its counters and lives on.
static void a_counter_that_is_reset_counts_from_zero(void **)
{
    scrape_after(0, "a", (Counts){1, .adds = 1e6});
    assert_near(scrape_after(10, "a", (Counts){1, .adds = 20}).adds, 2);
}

static void quantiles_are_linear_within_a_bucket(void **)
{
    const QueueFlow flow = ten_seconds_of(
        (Counts){.work_seconds = 20 * 0.05 + 60 * 0.55 + 20 * 5.5, .buckets = {20, 80, 100, 100}});
    assert_near(flow.work, 0.55);
    assert_near(flow.work_p95, 7.75);
    assert_true(isnan(ten_seconds_of((Counts){}).work));
    assert_near(ten_seconds_of((Counts){.work_seconds = 500, .buckets = {0, 0, 0, 5}}).work, 10);
}

static void quantiles_agree_with_the_sum(void **)
{
    assert_near(ten_seconds_of((Counts){.work_seconds = 30, .buckets = {0, 0, 10, 10}}).work, 3);
    assert_near(ten_seconds_of((Counts){.work_seconds = 85, .buckets = {0, 0, 10, 10}}).work, 8.5);
    assert_near(ten_seconds_of((Counts){.work_seconds = 2, .buckets = {0, 0, 1, 1}}).work_p95, 2);
}

static void busy_counts_the_work_that_is_still_running(void **)
{
    assert_near(ten_seconds_of((Counts){.work_seconds = 25, .buckets = {0, 0, 5, 5}}).busy, 0.25);
    assert_near(ten_seconds_of((Counts){.unfinished = 5 * 600, .longest = 600}).busy, 0.5);
    assert_near(ten_seconds_of((Counts){.work_seconds = 900, .buckets = {0, 0, 0, 5}}).busy, 1);
}

static void a_queue_drains_by_what_is_done_beyond_what_is_added(void **)
{
    assert_near(ten_seconds_of((Counts){.depth = 100, .adds = 10, .buckets = {60, 60, 60, 60}}).drain, 20);
    assert_near(ten_seconds_of((Counts){.adds = 10}).drain, 0);
    assert_true(isinf(ten_seconds_of((Counts){.depth = 100, .adds = 100}).drain));
    // The burst is still in the window, but the queue has halved since.
    assert_near(scrape_after(10, "a", (Counts){.depth = 50, .adds = 100, .buckets = {50, 50, 50, 50}}).drain,
                10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODEL_TEST(both_versions_of_the_controller_are_read),
        MODEL_TEST(the_repo_server_is_read),
        MODEL_TEST(text_may_arrive_in_any_pieces_but_must_be_whole),
        MODEL_TEST(series_of_one_queue_are_summed),
        MODEL_TEST(the_window_covers_between_30_and_70_seconds_and_forgets),
        MODEL_TEST(a_restart_never_gives_a_negative_or_huge_rate),
        MODEL_TEST(a_counter_that_is_reset_counts_from_zero),
        MODEL_TEST(quantiles_are_linear_within_a_bucket),
        MODEL_TEST(quantiles_agree_with_the_sum),
        MODEL_TEST(busy_counts_the_work_that_is_still_running),
        MODEL_TEST(a_queue_drains_by_what_is_done_beyond_what_is_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
