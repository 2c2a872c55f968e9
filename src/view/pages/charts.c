// The charts of the controllers' figures, and of HPAs.
#include "analysis/fleet/flow.h"
#include "model/trend.h"
#include "view/pages/pages.h"
#include "view/pages/sources.h"

constexpr int MOST_HPAS_CHARTED = 4;

static const struct {
    const char *title;
    Unit unit;
    bool summed;
    double least_top;
} FIGURES[FIGURE_COUNT] = {
    [FIGURE_REFRESH_DEPTH] = {.title = "Refresh queue", .unit = UNIT_COUNT, .summed = true, .least_top = 10},
    [FIGURE_REFRESH_WAIT] = {.title = "Mean refresh wait", .unit = UNIT_SECONDS, .least_top = 1},
    [FIGURE_OPERATION_DEPTH] = {.title = "Operation queue",
                                .unit = UNIT_COUNT,
                                .summed = true,
                                .least_top = 10},
    [FIGURE_OPERATION_WAIT] = {.title = "Mean operation wait", .unit = UNIT_SECONDS, .least_top = 1},
    [FIGURE_RECONCILE_RATE] = {.title = "Reconciles", .unit = UNIT_RATE, .summed = true, .least_top = 1},
    [FIGURE_MEMORY] = {.title = "Memory", .unit = UNIT_BYTES, .least_top = 64 * MIB},
};

static const Controller *controller_of(const Fleet *fleet, const Trend *trend)
{
    EACH (const Controller, controller, fleet->controllers)
        if (text_is(controller->pod->record.key, trend->record.key))
            return controller;
    return NULL;
}

// A start from before the first figure is no restart that the chart could show.
static void add_trend(const View *view, Chart *chart, const Trend *trend, Figure figure)
{
    const Controller *controller = controller_of(view->fleet, trend);
    const bool current = controller && controller->observed;
    chart_add(chart, trend->figures[figure], trend->scraped_at + (current ? TREND_HOLD_SECONDS : 0));
    for (int i = 0; i < trend->starts.count; i++) {
        const double time = trend->starts.samples[i].time;
        if (time > view->snapshot->watching_since)
            g_array_append_val(chart->restarts, time);
    }
    if (figure == FIGURE_MEMORY && controller && controller->pod->container.memory_limit > 0)
        chart->limit = fmin(chart->limit, controller->pod->container.memory_limit);
}

// Of the pod with that name; of all for NULL.
static void add_chart(const View *view, GPtrArray *charts, Figure figure, const char *pod)
{
    Chart *chart = chart_new(view->arena, FIGURES[figure].title, FIGURES[figure].unit);
    chart->summed = FIGURES[figure].summed;
    chart->least_top = FIGURES[figure].least_top;
    chart->caption = pod ? short_pod_name(pod) : chart->summed ? "all pods" : "top pod";
    chart->limit_name = "limit";
    const Span notice = source_notice(view, KIND(METRICS));
    // While pods are replaced, one of them always fails to answer.
    if (notice.role != ROLE_DIM &&
        !(view->fleet->rolling && view->snapshot->sources[KIND_METRICS].state == SOURCE_STALE))
        chart->notice = notice;
    EACH (const Trend, trend, snapshot_list(view->snapshot, KIND_TREND))
        if (!pod || text_is(trend->record.name, pod))
            add_trend(view, chart, trend, figure);
    g_ptr_array_add(charts, chart);
}

void list_depth_chart(const View *view, GPtrArray *charts)
{
    add_chart(view, charts, FIGURE_REFRESH_DEPTH, NULL);
}

void list_controller_charts(const View *view, GPtrArray *charts)
{
    add_chart(view, charts, FIGURE_RECONCILE_RATE, NULL);
    add_chart(view, charts, FIGURE_MEMORY, NULL);
    add_chart(view, charts, FIGURE_REFRESH_WAIT, NULL);
}

void list_queue_charts(const View *view, GPtrArray *charts)
{
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
        add_chart(view, charts, figure, NULL);
}

void list_pod_charts(const View *view, GPtrArray *charts)
{
    static const Figure ORDER[] = {FIGURE_MEMORY, FIGURE_RECONCILE_RATE, FIGURE_REFRESH_DEPTH,
                                   FIGURE_REFRESH_WAIT};
    for (size_t i = 0; i < G_N_ELEMENTS(ORDER); i++)
        add_chart(view, charts, ORDER[i], view->place.subject);
}

void list_one_queue_charts(const View *view, GPtrArray *charts)
{
    const QueueFlow *flow = table_find(view, view->place.table, view->place.subject);
    if (!flow)
        return;
    const char *pod = flow->controller->pod->record.name;
    const bool operations = text_is(flow->queue->name, OPERATION_QUEUE);
    if (operations || text_is(flow->queue->name, REFRESH_QUEUE)) {
        add_chart(view, charts, operations ? FIGURE_OPERATION_DEPTH : FIGURE_REFRESH_DEPTH, pod);
        add_chart(view, charts, operations ? FIGURE_OPERATION_WAIT : FIGURE_REFRESH_WAIT, pod);
        return;
    }
    Chart *chart = chart_new(view->arena, "Depth", UNIT_COUNT);
    chart->least_top = FIGURES[FIGURE_REFRESH_DEPTH].least_top;
    chart_add(chart, flow->queue->depths, flow->controller->scrape->asked_at + TREND_HOLD_SECONDS);
    g_ptr_array_add(charts, chart);
}

static void add_hpa_charts(const View *view, GPtrArray *charts, const Hpa *hpa)
{
    const Source *source = &view->snapshot->sources[KIND_HPA];
    const double until = snapshot_knows(view->snapshot, KIND_HPA) ? INFINITY : source->read_at;
    const HpaMetric *only = hpa->metrics->len == 1 ? hpa->metrics->pdata[0] : NULL;
    Chart *replicas = chart_new(view->arena, "Replicas", UNIT_COUNT);
    Chart *pressure = chart_new(
        view->arena,
        arena_printf(view->arena, "%s ÷ target", only ? text_or(only->name, "metric") : "top metric"),
        UNIT_SHARE);
    replicas->caption = pressure->caption = hpa->record.key;
    replicas->limit = hpa->max;
    replicas->limit_name = "max";
    pressure->limit = 1;
    pressure->limit_name = "target";
    pressure->least_top = 2;
    chart_add(replicas, hpa->replicas, until);
    chart_add(pressure, hpa->pressure, until);
    g_ptr_array_add(charts, replicas);
    g_ptr_array_add(charts, pressure);
}

void list_hpa_charts(const View *view, GPtrArray *charts)
{
    const Hpa *hpa = snapshot_get(view->snapshot, KIND_HPA, view->place.subject);
    if (hpa)
        add_hpa_charts(view, charts, hpa);
}

static int compare_unrest(const void *left, const void *right)
{
    const Hpa *a = *(Hpa *const *)left, *b = *(Hpa *const *)right;
    return b->replicas.count - a->replicas.count;
}

// Those that have scaled most often.
void list_busiest_hpa_charts(const View *view, GPtrArray *charts)
{
    GPtrArray *hpas = arena_list(view->arena);
    rows_add(hpas, snapshot_list(view->snapshot, KIND_HPA));
    g_ptr_array_sort(hpas, compare_unrest);
    for (guint i = 0; i < MIN(hpas->len, MOST_HPAS_CHARTED); i++)
        add_hpa_charts(view, charts, hpas->pdata[i]);
}
