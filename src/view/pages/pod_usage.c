// The CPU and the memory of controllers and repo-servers, against their limits.
#include "view/pages/costs.h"

typedef struct {
    const Pod *pod;
    double cpu, cpu_limit; // in cores
    double memory, memory_limit;
} PodUsage;

static Cell pod_name(const View *, const void *row)
{
    const char *name = ((const PodUsage *)row)->pod->record.name;
    return (Cell){.text = name, .number = NAN, .brief = short_pod_name(name)};
}

static Cell cores_cell(const View *view, double cores)
{
    return (Cell){.number = cores, .shown = format_quantity(view->arena, "cpu", round(cores * 1000))};
}

static Cell limit_cell(Cell cell)
{
    return isnan(cell.number) ? (Cell){.number = NAN, .role = ROLE_DIM, .shown = "none"} : cell;
}

static Cell fill_cell(double fill)
{
    const Role role = fill > 0.9 ? ROLE_BAD : fill > 0.8 ? ROLE_WARNING : ROLE_PLAIN;
    return (Cell){.number = fill, .role = role, .prefix = role_mark(role)};
}

static Cell cpu(const View *view, const void *row)
{
    return cores_cell(view, ((const PodUsage *)row)->cpu);
}

static Cell cpu_limit(const View *view, const void *row)
{
    return limit_cell(cores_cell(view, ((const PodUsage *)row)->cpu_limit));
}

static Cell cpu_fill(const View *, const void *row)
{
    const PodUsage *usage = row;
    return fill_cell(usage->cpu / usage->cpu_limit);
}

static Cell memory_limit(const View *, const void *row)
{
    return limit_cell(number_cell(((const PodUsage *)row)->memory_limit, ROLE_PLAIN));
}

static Cell memory_fill(const View *, const void *row)
{
    const PodUsage *usage = row;
    return fill_cell(usage->memory / usage->memory_limit);
}

static const Column USAGE_COLUMNS[] = {
    {.key = "pod", .title = "pod", .get = pod_name, .least = 14, .searched = true},
    {.key = "cpuCores", .title = "cpu", .format = AS_NUMBER, .get = cpu},
    {.key = "cpuLimitCores", .title = "cpu limit", .format = AS_NUMBER, .get = cpu_limit, .spare = 1},
    {.title = "cpu%", .format = AS_PERCENT, .get = cpu_fill},
    {.key = "memoryBytes", .title = "memory", .format = AS_BYTES, FIELD(PodUsage, memory)},
    {.key = "memoryLimitBytes", .title = "mem limit", .format = AS_BYTES, .get = memory_limit, .spare = 1},
    {.title = "mem%", .format = AS_PERCENT, .get = memory_fill},
    {},
};

static void list_component(const View *view, GPtrArray *rows, Component component, Kind metrics)
{
    EACH (const Pod, pod, snapshot_list(view->snapshot, KIND_POD)) {
        if (pod->component != component)
            continue;
        const Scrape *scrape = snapshot_get(view->snapshot, metrics, pod->record.key);
        const bool current =
            scrape && text_is(scrape->pod_uid, pod->uid) && !scrape_is_failing(view->snapshot, scrape);
        PodUsage *usage = ARENA_NEW(view->arena, PodUsage, 1);
        *usage = (PodUsage){.pod = pod,
                            .cpu = current && scrape->cpu.total > 0 ? scrape_rate(scrape, &scrape->cpu) : NAN,
                            .cpu_limit = pod->container.cpu_limit,
                            .memory = current ? scrape->memory : NAN,
                            .memory_limit = pod->container.memory_limit};
        g_ptr_array_add(rows, usage);
    }
}

static void list_usage(const View *view, GPtrArray *rows)
{
    list_component(view, rows, COMPONENT_CONTROLLER, KIND_METRICS);
    list_component(view, rows, COMPONENT_REPO_SERVER, KIND_REPO_METRICS);
}

static const char *usage_id(const View *, const void *row)
{
    return ((const PodUsage *)row)->pod->record.key;
}

const Table POD_USAGE_TABLE = {.key = "pods",
                               .title = "Controllers and repo-servers",
                               .columns = USAGE_COLUMNS,
                               .list = list_usage,
                               .id = usage_id,
                               .sources = KIND(METRICS) | KIND(REPO_METRICS)};
