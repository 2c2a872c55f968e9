// The picture of how work flows through the controllers, with all pods' figures together.
#include "analysis/fleet/flow.h"
#include "view/pages/pages.h"

constexpr int STAGE_COUNT = 5;
constexpr int ROOMY_WIDTH = 110;

// Rates and depths are summed; for waits and workers the worst pod stands for all.
typedef struct {
    double adds, depth, wait, work, busy;
    const Controller *backed_up; // of the saturated queues, the deepest one's
    double its_depth;
} Totals;

typedef struct {
    const char *name, *short_name, *first, *second;
    Role role;
} Stage;

static Totals add_up(const Fleet *fleet, const char *name)
{
    Totals totals = {.adds = NAN, .depth = NAN, .wait = NAN, .work = NAN, .busy = NAN};
    EACH (const Controller, controller, fleet->controllers) {
        const Queue *queue = controller->observed ? scrape_queue(controller->scrape, name) : NULL;
        if (!queue)
            continue;
        const QueueFlow flow = queue_flow(controller, queue);
        totals.adds = add_known(totals.adds, flow.adds);
        totals.depth = add_known(totals.depth, queue->depth);
        totals.wait = fmax(totals.wait, flow.wait);
        totals.work = fmax(totals.work, flow.work);
        totals.busy = fmax(totals.busy, flow.busy);
        if (queue_is_saturated(flow) && queue->depth > totals.its_depth) {
            totals.backed_up = controller;
            totals.its_depth = queue->depth;
        }
    }
    return totals;
}

static Stage queue_stage(const View *view, const char *name, Totals totals)
{
    return (Stage){.name = name,
                   .short_name = name,
                   .first = arena_printf(view->arena, "depth %s", format_number(view->arena, totals.depth)),
                   .second = arena_printf(view->arena, "wait %s", format_duration(view->arena, totals.wait)),
                   .role = totals.backed_up ? ROLE_WARNING : ROLE_ACCENT};
}

static Stage worker_stage(const View *view, const char *name, const char *short_name, Totals totals)
{
    const char *busy =
        isnan(totals.busy) ? "busy -" : arena_printf(view->arena, "%.0f%% busy", 100 * totals.busy);
    return (Stage){.name = name,
                   .short_name = short_name,
                   .first = busy,
                   .second = arena_printf(view->arena, "work %s", format_duration(view->arena, totals.work)),
                   .role = totals.backed_up ? ROLE_BAD : ROLE_ACCENT};
}

// Returns the column at which the status workers stand.
static int write_stages(const View *view, Doc *doc, const Stage *stages)
{
    const bool roomy = view->width >= ROOMY_WIDTH;
    const char *arrow = roomy ? " ───▶ " : " ─▶ ";
    int widths[STAGE_COUNT];
    for (int i = 0; i < STAGE_COUNT; i++) {
        const char *name = roomy ? stages[i].name : stages[i].short_name;
        widths[i] = i + 1 < STAGE_COUNT ? text_width(name) + text_width(arrow) : 0;
        doc_put(doc, stages[i].role, name);
        doc_put(doc, ROLE_DIM, i + 1 < STAGE_COUNT ? arrow : "");
    }
    doc_end(doc, NONE);
    for (int line = 0; line < 2; line++) {
        for (int i = 0; i < STAGE_COUNT; i++)
            doc_add(doc, stages[i].role == ROLE_ACCENT ? ROLE_PLAIN : stages[i].role, "%-*s", widths[i],
                    line ? stages[i].second : stages[i].first);
        doc_end(doc, NONE);
    }
    return widths[0] + widths[1];
}

static void write_repo_servers(const View *view, Doc *doc, int indent, Totals refresh, Totals operation)
{
    int pods = 0, ready = 0;
    double pending = NAN;
    EACH (const Pod, pod, snapshot_list(view->snapshot, KIND_POD)) {
        if (pod->component != COMPONENT_REPO_SERVER)
            continue;
        pods++;
        ready += pod->ready;
        pending = add_known(pending, repo_server_pending(view->snapshot, pod));
    }
    const bool down = !ready && snapshot_has(view->snapshot, KIND_POD),
               slow = refresh.backed_up && pending > 10;
    doc_add(doc, ROLE_DIM, "%*s↕ ", indent, "");
    doc_put(doc, down || slow ? ROLE_BAD : ROLE_ACCENT, "repo-server");
    doc_add(doc, down || slow ? ROLE_BAD : ROLE_PLAIN, "  %d of %d ready%s", ready, pods,
            isnan(pending) ? "" : arena_printf(view->arena, " · %.0f pending", pending));
    doc_end(doc, NONE);

    const Controller *backed_up = refresh.backed_up ? refresh.backed_up : operation.backed_up;
    if (down || slow)
        doc_line(doc, ROLE_BAD, "%sThe bottleneck is the repo-server: %s.", role_mark(ROLE_BAD),
                 down ? "none is ready" : "the status workers wait for it");
    else if (backed_up && view->fleet->rolling)
        doc_line(doc, ROLE_ACCENT, "○ %s is catching up during the rollout.",
                 short_pod_name(backed_up->pod->record.name));
    else if (backed_up)
        doc_line(doc, ROLE_BAD, "%sThe bottleneck is the %s workers of %s.", role_mark(ROLE_BAD),
                 refresh.backed_up ? "status" : "operation", short_pod_name(backed_up->pod->record.name));
}

void write_flow(const View *view, Doc *doc)
{
    const Totals refresh = add_up(view->fleet, REFRESH_QUEUE),
                 operation = add_up(view->fleet, OPERATION_QUEUE);
    int syncs = 0;
    EACH (const FleetApp, row, view->fleet->apps)
        syncs += row->app->operation_requested;
    const Stage stages[STAGE_COUNT] = {
        {.name = "app events, sync requests",
         .short_name = "events",
         .first = isnan(refresh.adds)
                      ? "-"
                      : arena_printf(view->arena, "%s/s", format_number(view->arena, refresh.adds)),
         .second = text_count(view->arena, syncs, "sync"),
         .role = ROLE_ACCENT},
        queue_stage(view, "refresh queue", refresh),
        worker_stage(view, "status workers", "status workers", refresh),
        queue_stage(view, "operation queue", operation),
        worker_stage(view, "operation workers", "its workers", operation),
    };
    write_repo_servers(view, doc, write_stages(view, doc, stages), refresh, operation);
}
