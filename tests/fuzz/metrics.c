// Prometheus text.
#include "decode/prometheus.h"
#include "fuzz.h"

static bool feed(void *reader, const char *bytes, size_t size)
{
    return metrics_reader_feed(reader, bytes, size);
}

static Scrape *read_metrics(const uint8_t *data, size_t size, size_t piece_size)
{
    MetricsReader *reader = metrics_reader_new(&(Record){.namespace = "argocd", .name = "pod"});
    fuzz_in_pieces(data, size, piece_size, feed, reader);
    const char *error;
    Scrape *scrape = metrics_reader_finish(reader, &error);
    g_assert(!scrape != !error);
    metrics_reader_free(reader);
    return scrape;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Scrape *at_once = read_metrics(data, size, size),
           *pieced = read_metrics(data, size, fuzz_piece_size(size));
    g_assert(!at_once == !pieced);
    if (at_once && pieced) {
        g_assert(at_once->claims->len == pieced->claims->len && at_once->queues->len == pieced->queues->len);
        EACH (const Queue, queue, pieced->queues)
            assert_harmless(queue->name);
        EACH (const ClusterMetrics, cluster, pieced->clusters)
            assert_harmless(cluster->server);
        scrape_inherit(at_once, NULL);
        pieced->asked_at = at_once->asked_at + MINUTE;
        scrape_inherit(pieced, at_once);
    }
    record_free(at_once);
    record_free(pieced);
    return 0;
}
