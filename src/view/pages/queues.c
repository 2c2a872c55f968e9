// The Queues pane's tables.
#include "analysis/fleet/flow.h"
#include "view/pages/pages.h"

constexpr int NOISIEST_SHOWN = 200;

static const char *queue_id(const View *view, const void *row)
{
    return queue_flow_id(view->arena, row);
}

static Cell queue_pod(const View *view, const void *row)
{
    const Controller *controller = ((const QueueFlow *)row)->controller;
    const char *name = controller->pod->record.name;
    if (controller->observed)
        return (Cell){.text = name, .number = NAN, .brief = short_pod_name(name)};
    const char *age = format_age(view, controller->scrape->asked_at);
    return (Cell){.text = name,
                  .number = NAN,
                  .role = ROLE_WARNING,
                  .brief = arena_printf(view->arena, "%s, %s", short_pod_name(name), age)};
}

static Cell queue_name(const View *, const void *row)
{
    const QueueFlow *flow = row;
    return (Cell){.text = flow->queue->name, .number = NAN, .brief = flow->title};
}

static Role depth_role(const QueueFlow *flow)
{
    return !flow->controller->observed                  ? ROLE_DIM
           : queue_is_saturated(*flow)                  ? ROLE_BAD
           : flow->queue->depth > MAX(flow->workers, 0) ? ROLE_WARNING
                                                        : ROLE_PLAIN;
}

static Cell queue_depth(const View *, const void *row)
{
    return number_cell(((const QueueFlow *)row)->queue->depth, depth_role(row));
}

static Cell queue_history(const View *, const void *row)
{
    const Queue *queue = ((const QueueFlow *)row)->queue;
    return (Cell){.number = queue->depth,
                  .history = queue->depths,
                  .role = depth_role(row) == ROLE_PLAIN ? ROLE_ACCENT : depth_role(row)};
}

static Cell queue_busy(const View *, const void *row)
{
    const double busy = ((const QueueFlow *)row)->busy;
    return number_cell(busy, busy > 0.85 ? ROLE_WARNING : ROLE_PLAIN);
}

static const Column QUEUE_COLUMNS[] = {
    {.key = "shard", .title = "shard", .format = AS_NUMBER, VIA(QueueFlow, controller, Controller, shard)},
    {.key = "pod",
     .title = "pod",

     .get = queue_pod,
     .least = 12,
     .spare = 6,
     .searched = true},
    {.key = "name", .title = "queue", .get = queue_name, .searched = true},
    {FIELD(QueueFlow, title), .searched = true},
    {.key = "depth", .title = "depth", .format = AS_NUMBER, .get = queue_depth},
    {.title = "last 5m", .format = AS_HISTORY, .get = queue_history, .least = 10},
    {.key = "addsPerSecond", .title = "adds/s", .format = AS_NUMBER, FIELD(QueueFlow, adds), .spare = 3},
    {.key = "donePerSecond", .title = "done/s", .format = AS_NUMBER, FIELD(QueueFlow, done), .spare = 4},
    {.key = "retriesPerSecond",
     .title = "retries/s",
     .format = AS_NUMBER,
     FIELD(QueueFlow, retries),
     .spare = 12},
    {.key = "waitSeconds", .title = "wait", .format = AS_SECONDS, FIELD(QueueFlow, wait), .spare = 1},
    {.key = "waitP95Seconds",
     .title = "wait95",
     .format = AS_SECONDS,
     FIELD(QueueFlow, wait_p95),
     .spare = 9},
    {.key = "workSeconds", .title = "work", .format = AS_SECONDS, FIELD(QueueFlow, work), .spare = 7},
    {.key = "workP95Seconds",
     .title = "work95",
     .format = AS_SECONDS,
     FIELD(QueueFlow, work_p95),
     .spare = 10},
    {.key = "workers", .title = "workers", .format = AS_NUMBER, FIELD(QueueFlow, workers), .spare = 11},
    {.key = "busy", .title = "busy", .format = AS_PERCENT, .get = queue_busy, .spare = 2},
    {.key = "longestRunningSeconds",
     .title = "longest",
     .format = AS_SECONDS,
     VIA(QueueFlow, queue, Queue, longest_running),
     .spare = 8},
    {.key = "drainSeconds", .title = "drain", .format = AS_SECONDS, FIELD(QueueFlow, drain), .spare = 5},
    {},
};

static int rank_queue(const View *, const void *row)
{
    const char *name = ((const QueueFlow *)row)->queue->name;
    return text_is(name, REFRESH_QUEUE) ? 0 : text_is(name, OPERATION_QUEUE) ? 1 : 2;
}

static void list_queues(const View *view, GPtrArray *rows)
{
    EACH (const Controller, controller, view->fleet->controllers) {
        for (guint i = 0; controller->scrape && i < controller->scrape->queues->len; i++) {
            QueueFlow *flow = ARENA_NEW(view->arena, QueueFlow, 1);
            *flow = queue_flow(controller, controller->scrape->queues->pdata[i]);
            g_ptr_array_add(rows, flow);
        }
    }
    rows_rank(view, rows, rank_queue);
    rows_keep_concerned(view, rows, queue_id);
}

static int rank_deep_first(const View *, const void *row)
{
    return depth_role(row) == ROLE_BAD ? 0 : depth_role(row) == ROLE_WARNING ? 1 : 2;
}

// The refresh queues, and any other that holds something.
static void list_main_queues(const View *view, GPtrArray *rows)
{
    GPtrArray *all = arena_list(view->arena);
    list_queues(view, all);
    EACH (QueueFlow, flow, all)
        if (rank_queue(view, flow) == 0 || flow->queue->depth > 0)
            g_ptr_array_add(rows, flow);
    rows_rank(view, rows, rank_deep_first);
}

// The refresh queues stay, since that they are idle is worth seeing.
static bool is_idle(const View *view, const QueueFlow *flow)
{
    return rank_queue(view, flow) != 0 && flow->controller->observed && !(flow->queue->longest_running > 0) &&
           !(flow->busy > 0.01) &&
           history_peak(flow->queue->depths, view->now - SPARKLINE_SECONDS, view->now) == 0;
}

static const char *fold_idle(const View *view, GPtrArray *rows)
{
    GPtrArray *busy = arena_list(view->arena), *names = arena_list(view->arena);
    EACH (QueueFlow, flow, rows) {
        if (!is_idle(view, flow))
            g_ptr_array_add(busy, flow);
        else if (!g_ptr_array_find_with_equal_func(names, flow->title, g_str_equal, NULL))
            g_ptr_array_add(names, (char *)flow->title);
    }
    const guint idle = rows->len - busy->len;
    if (idle < 2 || !busy->len)
        return NULL;
    g_ptr_array_set_size(rows, 0);
    rows_add(rows, busy);
    return arena_printf(view->arena, "%u idle queues: %s", idle, text_join(view->arena, names, names->len));
}

static const Page QUEUE_PAGE = {
    .name = "queue",
    .title = "Queue",
    .panels = {{.write = write_row, .title = "Details"},
               {.charts = list_one_queue_charts, .beside = true, .grows = true, .screen_only = true}}};

const Table QUEUES_TABLE = {.key = "queues",
                            .title = "Queues",
                            .columns = QUEUE_COLUMNS,
                            .list = list_queues,
                            .id = queue_id,
                            .opens = &QUEUE_PAGE,
                            .fold = fold_idle,
                            .sources = KIND(METRICS),
                            .empty = "No pod exports queue metrics."};
const Table MAIN_QUEUES_TABLE = {.key = "queues",
                                 .title = "Queues",
                                 .columns = QUEUE_COLUMNS,
                                 .list = list_main_queues,
                                 .id = queue_id,
                                 .sources = KIND(METRICS)};

static Cell repo_server_name(const View *, const void *row)
{
    const Pod *pod = row;
    return (Cell){.text = pod->record.name,
                  .number = NAN,
                  .role = pod->ready ? ROLE_GOOD : ROLE_BAD,
                  .brief = short_pod_name(pod->record.name)};
}

static Cell repo_server_backlog(const View *view, const void *row)
{
    return number_cell(repo_server_pending(view->snapshot, row), ROLE_PLAIN);
}

static const Column REPO_SERVER_COLUMNS[] = {
    {.key = "pod",
     .title = "pod",

     .get = repo_server_name,
     .least = 14,
     .searched = true,
     .marked = true},
    {.key = "ready", .title = "ready", .format = AS_BOOL, FIELD(Pod, ready)},
    {.key = "pending", .title = "pending", .format = AS_NUMBER, .get = repo_server_backlog},
    {.key = "restarts", .title = "restarts", .format = AS_NUMBER, FIELD(Pod, restarts), .spare = 1},
    {},
};

static void list_repo_servers(const View *view, GPtrArray *rows)
{
    EACH (Pod, pod, snapshot_list(view->snapshot, KIND_POD))
        if (pod->component == COMPONENT_REPO_SERVER)
            g_ptr_array_add(rows, pod);
}

static const Table REPO_SERVERS_TABLE = {.key = "repoServers",
                                         .title = "Repo-servers",
                                         .columns = REPO_SERVER_COLUMNS,
                                         .list = list_repo_servers,
                                         .id = record_id,
                                         .sources = KIND(REPO_METRICS)};

typedef struct {
    const char *cluster, *server, *kind;
    double rate, total;
} Noise;

static const Column NOISE_COLUMNS[] = {
    {.key = "cluster",
     .title = "cluster",

     FIELD(Noise, cluster),
     .least = 11,
     .searched = true},
    {.key = "server", FIELD(Noise, server)},
    {.key = "kind", .title = "kind", FIELD(Noise, kind), .least = 12, .searched = true},
    {.key = "perSecond", .title = "events/s", .format = AS_NUMBER, FIELD(Noise, rate)},
    {.key = "total", .title = "total", .format = AS_NUMBER, FIELD(Noise, total), .spare = 1},
    {},
};

static bool is_noisier(const Noise *a, const Noise *b)
{
    return fmax(a->rate, 0) != fmax(b->rate, 0) ? a->rate > fmax(b->rate, 0) : a->total > b->total;
}

// A large fleet has tens of thousands of these series, and only the top is of interest.
static void insert_noise(const View *view, GPtrArray *rows, Noise noise)
{
    guint place = rows->len;
    while (place && is_noisier(&noise, rows->pdata[place - 1]))
        place--;
    if (place == NOISIEST_SHOWN)
        return;
    const Cluster *cluster = fleet_cluster(view->fleet, noise.server);
    Noise *row = rows->len == NOISIEST_SHOWN ? g_ptr_array_steal_index(rows, rows->len - 1)
                                             : ARENA_NEW(view->arena, Noise, 1);
    *row = noise;
    row->cluster = cluster ? cluster->name : noise.cluster;
    g_ptr_array_insert(rows, (int)place, row);
}

static void list_noise(const View *view, GPtrArray *rows)
{
    EACH (const Controller, controller, view->fleet->controllers)
        if (controller->observed)
            EACH (const EventMetrics, events, controller->scrape->events)
                insert_noise(view, rows,
                             (Noise){.cluster = text_or(events->cluster->name, events->cluster->server),
                                     .server = events->cluster->server,
                                     .kind = events->kind,
                                     .rate = scrape_rate(controller->scrape, &events->count),
                                     .total = events->count.total});
}

static const char *noise_id(const View *view, const void *row)
{
    return arena_printf(view->arena, "%s %s", ((const Noise *)row)->server, ((const Noise *)row)->kind);
}

static const Table NOISE_TABLE = {.key = "events",
                                  .title = "Most events",
                                  .columns = NOISE_COLUMNS,
                                  .list = list_noise,
                                  .id = noise_id,
                                  .empty = "No events have been counted."};

const Page QUEUES_PAGE = {
    .name = "queues",
    .title = "Queues",
    .panels =
        {
            {.write = write_flow, .title = "How work flows", .screen_only = true},
            {.charts = list_queue_charts, .extra = true, .screen_only = true},
            {.table = &QUEUES_TABLE, .grows = true, .focused = true},
            {.table = &REPO_SERVERS_TABLE},
            {.table = &NOISE_TABLE, .beside = true},
        },
    .needs = KINDS_SETTINGS | KIND(METRICS) | KIND(REPO_METRICS),
    .main = KIND(METRICS),
    .needs_rates = true,
};
