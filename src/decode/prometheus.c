// Picks the wanted series by the start of their lines, and sums each into its place.
#include "decode/prometheus.h"

#include "util/text.h"

constexpr int MOST_LABELS = 64;

struct MetricsReader {
    Scrape *scrape;
    GPtrArray *claims, *queues, *clusters, *events, *repos, *remotes;
    GHashTable *cluster_by_server;
    GString *line;
    int series;
    bool looks_like_metrics;
    const char *error;
};

typedef struct {
    MetricsReader *reader;
    Arena *arena;
    const char *suffix; // what follows the name in the table
    const char *names[MOST_LABELS], *values[MOST_LABELS];
    int label_count;
    double value;
} Series;

static const char *label(const Series *series, const char *name)
{
    for (int i = 0; i < series->label_count; i++)
        if (text_is(series->names[i], name))
            return series->values[i];
    return "";
}

// Sums over the labels that `owner` and `name` leave out.
static void count(const Series *series, Counter *counter, const char *owner, const char *name)
{
    if (!(series->value > 0))
        return;
    if (counter->total == 0) {
        char *key = arena_alloc(series->arena, strlen(owner) + strlen(name) + sizeof " ");
        stpcpy(stpcpy(stpcpy(key, owner), " "), name);
        g_hash_table_insert(series->reader->scrape->counters, key, counter);
    }
    counter->total += series->value;
}

static void observe(const Series *series, Histogram *histogram, const char *owner, const char *name)
{
    g_autofree char *part = g_strconcat(name, series->suffix, label(series, "le"), NULL);
    if (!text_is(series->suffix, "_bucket")) {
        count(series, text_is(series->suffix, "_sum") ? &histogram->sum : &histogram->count, owner, part);
        return;
    }
    const double bound = g_ascii_strtod(label(series, "le"), NULL);
    int bucket = 0;
    while (bucket < histogram->bucket_count && histogram->bounds[bucket] != bound)
        bucket++;
    if (bucket == MOST_BUCKETS) {
        series->reader->error = "a histogram has more than 20 buckets";
        return;
    }
    histogram->bounds[bucket] = bound;
    histogram->bucket_count = MAX(histogram->bucket_count, bucket + 1);
    count(series, &histogram->buckets[bucket], owner, part);
}

static ClusterMetrics *cluster_of(const Series *series, const char *server)
{
    MetricsReader *reader = series->reader;
    ClusterMetrics *cluster = g_hash_table_lookup(reader->cluster_by_server, server);
    if (cluster)
        return cluster;
    cluster = ARENA_NEW(series->arena, ClusterMetrics, 1);
    *cluster = (ClusterMetrics){
        .server = text_keep(series->arena, server), .resources = NAN, .connected = NAN, .cache_age = NAN};
    g_hash_table_insert(reader->cluster_by_server, g_strdup(server), cluster);
    g_ptr_array_add(reader->clusters, cluster);
    return cluster;
}

static void read_app(Series *series)
{
    const char *server = label(series, "dest_server");
    g_autofree char *key = g_strconcat(label(series, "namespace"), "/", label(series, "name"), NULL);
    Claim *claim = ARENA_NEW(series->arena, Claim, 1);
    *claim =
        (Claim){.app = text_keep(series->arena, key), .cluster = *server ? cluster_of(series, server) : NULL};
    g_ptr_array_add(series->reader->claims, claim);
}

static void read_reconciles(Series *series)
{
    ClusterMetrics *cluster = cluster_of(series, label(series, "dest_server"));
    count(series, &cluster->reconciles, cluster->server, "reconciles");
}

static void read_reconcile_seconds(Series *series)
{
    ClusterMetrics *cluster = cluster_of(series, label(series, "dest_server"));
    count(series, &cluster->reconcile_seconds, cluster->server, "reconcile seconds");
}

static void read_cluster(Series *series)
{
    ClusterMetrics *cluster = cluster_of(series, label(series, "server"));
    if (text_is(series->suffix, "info")) {
        cluster->name = text_keep(series->arena, label(series, "name"));
    } else if (text_is(series->suffix, "api_resource_objects")) {
        cluster->resources = series->value;
    } else if (text_is(series->suffix, "connection_status")) {
        cluster->connected = series->value;
    } else if (text_is(series->suffix, "cache_age_seconds")) {
        cluster->cache_age = series->value;
    } else if (text_is(series->suffix, "events_total")) {
        const char *group = label(series, "group");
        g_autofree char *kind = g_strconcat(label(series, "kind"), *group ? "." : "", group, NULL);
        EventMetrics *events = ARENA_NEW(series->arena, EventMetrics, 1);
        *events = (EventMetrics){.cluster = cluster, .kind = text_keep(series->arena, kind)};
        g_ptr_array_add(series->reader->events, events);
        count(series, &events->count, cluster->server, kind);
        count(series, &cluster->events, cluster->server, "all events");
    }
}

static void read_queue(Series *series)
{
    constexpr int MOST_QUEUES = 64;
    const char *name = label(series, "name"), *suffix = series->suffix;
    Queue *queue = (Queue *)scrape_queue(series->reader->scrape, name);
    if (!queue && series->reader->queues->len == MOST_QUEUES)
        series->reader->error = "the metrics have more than 64 queues";
    if (!*name || series->reader->error)
        return;
    if (!queue) {
        queue = ARENA_NEW(series->arena, Queue, 1);
        queue->name = text_keep(series->arena, name);
        g_ptr_array_add(series->reader->queues, queue);
    }
    series->suffix = strrchr(suffix, '_') ? strrchr(suffix, '_') : "";
    if (text_is(suffix, "depth"))
        queue->depth += series->value;
    else if (text_is(suffix, "longest_running_processor_seconds"))
        queue->longest_running = fmax(queue->longest_running, series->value);
    else if (text_is(suffix, "unfinished_work_seconds"))
        queue->unfinished += series->value;
    else if (text_is(suffix, "adds_total"))
        count(series, &queue->adds, name, suffix);
    else if (text_is(suffix, "retries_total"))
        count(series, &queue->retries, name, suffix);
    else if (g_str_has_prefix(suffix, "queue_duration_seconds_"))
        observe(series, &queue->wait, name, "wait");
    else if (g_str_has_prefix(suffix, "work_duration_seconds_"))
        observe(series, &queue->work, name, "work");
}

static void read_redis(Series *series)
{
    count(series, &series->reader->scrape->redis_requests, "redis", "requests");
    if (text_is(label(series, "failed"), "true"))
        count(series, &series->reader->scrape->redis_failures, "redis", "failures");
}

static void read_pending(Series *series)
{
    RepoMetrics *repo = ARENA_NEW(series->arena, RepoMetrics, 1);
    *repo = (RepoMetrics){.repo = text_keep(series->arena, label(series, "repo")), .pending = series->value};
    g_ptr_array_add(series->reader->repos, repo);
}

static void read_remote(Series *series)
{
    RemoteMetrics *remote = ARENA_NEW(series->arena, RemoteMetrics, 1);
    remote->repo = text_keep(series->arena, label(series, "repo"));
    g_ptr_array_add(series->reader->remotes, remote);
    count(series, &remote->seconds, remote->repo, label(series, "request_type"));
}

static void read_render_wait(Series *series)
{
    observe(series, &series->reader->scrape->render_wait, "render", "wait");
}

static void read_process(Series *series)
{
    if (text_is(series->suffix, "start_time_seconds"))
        series->reader->scrape->process_started_at = series->value;
    else if (text_is(series->suffix, "resident_memory_bytes"))
        series->reader->scrape->memory = series->value;
    else if (text_is(series->suffix, "cpu_seconds_total"))
        count(series, &series->reader->scrape->cpu, "process", "cpu");
}

#define STARTS(text) text, sizeof(text) - 1
static const struct {
    const char *start;
    size_t size;
    void (*read)(Series *series);
} WANTED[] = {
    {STARTS("argocd_app_info"), read_app},
    {STARTS("argocd_app_reconcile_sum"), read_reconcile_seconds},
    {STARTS("argocd_app_reconcile_count"), read_reconciles},
    {STARTS("argocd_cluster_"), read_cluster},
    {STARTS("argocd_git_request_duration_seconds_sum"), read_remote},
    {STARTS("argocd_oci_request_duration_seconds_sum"), read_remote},
    {STARTS("argocd_redis_request_total"), read_redis},
    {STARTS("argocd_repo_pending_request_total"), read_pending},
    {STARTS("argocd_repo_parallelism_wait_duration_seconds"), read_render_wait},
    {STARTS("workqueue_"), read_queue},
    {STARTS("process_"), read_process},
};

// Unescapes in place, and returns what follows the closing quote; NULL if there is none.
static char *cut_quoted(char *text)
{
    text += strcspn(text, "\"\\");
    char *out = text;
    for (; *text != '"'; text++) {
        const bool escaped = *text == '\\';
        text += escaped;
        if (!*text)
            return NULL;
        *out++ = (char)(escaped && *text == 'n' ? '\n' : *text);
    }
    *out = '\0';
    return text + 1;
}

static bool parse_series(Series *series, char *text)
{
    series->suffix = text;
    text += strcspn(text, "{ ");
    const char separator = *text;
    if (!separator)
        return false;
    *text++ = '\0';
    while (separator == '{' && *text != '}') {
        char *equals = strchr(text, '=');
        if (!equals || equals[1] != '"')
            return false;
        *equals = '\0';
        if (series->label_count == MOST_LABELS) {
            series->reader->error = "a series has more than 64 labels";
            return false;
        }
        series->names[series->label_count] = text;
        series->values[series->label_count++] = equals + 2;
        if (!(text = cut_quoted(equals + 2)))
            return false;
        text += *text == ',';
    }
    text += separator == '{';
    char *end;
    series->value = g_ascii_strtod(text, &end);
    return end > text;
}

// Most lines are of no interest, and are neither copied nor parsed.
static void read_line(MetricsReader *reader, const char *line, size_t size)
{
    reader->looks_like_metrics |= size > 6 && memcmp(line, "# TYPE", 6) == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(WANTED); i++) {
        const size_t last = WANTED[i].size - 1;
        if (size <= last || line[last] != WANTED[i].start[last] || memcmp(line, WANTED[i].start, last) != 0)
            continue;
        g_autofree char *rest = g_strndup(line + WANTED[i].size, size - WANTED[i].size);
        Series series;
        series.reader = reader;
        series.arena = reader->scrape->record.arena;
        series.label_count = 0;
        if (++reader->series > METRIC_SERIES_LIMIT)
            reader->error = "more than a million series";
        else if (!parse_series(&series, rest))
            reader->error = text_or(reader->error, "a line of the metrics is malformed");
        else if (isfinite(series.value))
            WANTED[i].read(&series);
        return;
    }
}

MetricsReader *metrics_reader_new(const Record *pod)
{
    MetricsReader *reader = g_new0(MetricsReader, 1);
    Scrape *scrape = reader->scrape = RECORD_NEW(Scrape, 4 * KIB, pod->namespace, pod->name);
    Arena *arena = scrape->record.arena;
    scrape->claims = reader->claims = arena_list(arena);
    scrape->queues = reader->queues = arena_list(arena);
    scrape->clusters = reader->clusters = arena_list(arena);
    scrape->events = reader->events = arena_list(arena);
    scrape->repos = reader->repos = arena_list(arena);
    scrape->remotes = reader->remotes = arena_list(arena);
    scrape->counters = arena_map(arena);
    scrape->process_started_at = scrape->memory = scrape->mark_times[0] = scrape->mark_times[1] = NAN;
    reader->cluster_by_server = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader->line = g_string_new(NULL);
    return reader;
}

void metrics_reader_free(MetricsReader *reader)
{
    if (!reader)
        return;
    record_free(reader->scrape);
    g_hash_table_unref(reader->cluster_by_server);
    g_string_free(reader->line, TRUE);
    g_free(reader);
}

bool metrics_reader_feed(MetricsReader *reader, const char *bytes, size_t size)
{
    GString *open_line = reader->line;
    for (const char *end = bytes + size; bytes < end && !reader->error;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        const size_t length = (size_t)((newline ? newline : end) - bytes);
        if (open_line->len + length > METRIC_LINE_LIMIT) {
            reader->error = "a line of the metrics is longer than 1 MiB";
        } else if (newline && !open_line->len) {
            read_line(reader, bytes, length);
        } else {
            g_string_append_len(open_line, bytes, (gssize)length);
            if (newline) {
                read_line(reader, open_line->str, open_line->len);
                g_string_truncate(open_line, 0);
            }
        }
        bytes += length + (newline != NULL);
    }
    return !reader->error;
}

static int compare_claims(const void *a, const void *b)
{
    return strcmp((*(const Claim *const *)a)->app, (*(const Claim *const *)b)->app);
}

Scrape *metrics_reader_finish(MetricsReader *reader, const char **error)
{
    // Taken for an empty scrape, a proxy's page or a cut-off answer would say that the pod owns nothing.
    *error = reader->error;
    if (!*error && !reader->series && !reader->looks_like_metrics)
        *error = "the answer is not Prometheus metrics";
    if (!*error && reader->line->len)
        *error = "the metrics end in the middle of a line";
    g_ptr_array_sort(reader->claims, compare_claims);
    return *error ? NULL : g_steal_pointer(&reader->scrape);
}
