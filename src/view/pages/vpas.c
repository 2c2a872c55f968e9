// VPAs: requests against recommendations.
#include "analysis/scalers/vpa.h"
#include "view/pages/pages.h"

static const VpaPods *pods_of(const View *view, const Vpa *vpa)
{
    return snapshot_get(view->snapshot, KIND_VPA_PODS, vpa->record.key);
}

// "200m → 350m (250m..1)": the request, the target, and the bounds.
static const char *describe(const View *view, const Vpa *vpa, const VpaAdvice *advice, Resource resource)
{
    Arena *arena = view->arena;
    const char *name = resource_name(resource);
    return arena_printf(
        arena, "%s → %s (%s..%s)",
        format_quantity(arena, name, vpa_request(pods_of(view, vpa), advice->container, resource)),
        format_quantity(arena, name, advice->target[resource]),
        format_quantity(arena, name, advice->lower[resource]),
        format_quantity(arena, name, advice->upper[resource]));
}

static Role request_role(const View *view, const Vpa *vpa, const VpaAdvice *advice, Resource resource)
{
    const double request = vpa_request(pods_of(view, vpa), advice->container, resource);
    return request < advice->lower[resource] || request > advice->upper[resource] ? ROLE_WARNING : ROLE_PLAIN;
}

static Cell first_container(const View *view, const Vpa *vpa, Resource resource)
{
    const VpaAdvice *advice = vpa->advice->len ? vpa->advice->pdata[0] : NULL;
    return advice
               ? text_cell(describe(view, vpa, advice, resource), request_role(view, vpa, advice, resource))
               : text_cell(NULL, ROLE_PLAIN);
}

static Cell vpa_cpu(const View *view, const void *row)
{
    return first_container(view, row, RESOURCE_CPU);
}

static Cell vpa_memory(const View *view, const void *row)
{
    return first_container(view, row, RESOURCE_MEMORY);
}

static Cell vpa_evicts(const View *view, const void *row)
{
    static const Span VERDICTS[] = {
        [EVICTION_UNKNOWN] = {.role = ROLE_DIM, .text = NULL},
        [EVICTION_NO] = {.role = ROLE_PLAIN, .text = "no"},
        [EVICTION_HELD_BACK] = {.role = ROLE_PLAIN, .text = "held back"},
        [EVICTION_ELIGIBLE] = {.role = ROLE_WARNING, .text = "eligible"},
    };
    const VpaPods *pods = pods_of(view, row);
    const Span verdict = VERDICTS[vpa_eviction(view->arena, row, pods, view->now).verdict];
    Cell cell = text_cell(verdict.text, verdict.role);
    if (!verdict.text && pods && pods->partial)
        cell.shown = "partly read";
    return cell;
}

static Cell vpa_reason(const View *view, const void *row)
{
    return text_cell(vpa_eviction(view->arena, row, pods_of(view, row), view->now).reason, ROLE_PLAIN);
}

static const Column VPA_COLUMNS[] = {
    {.key = "namespace", FIELD(Vpa, record.namespace)},
    {.key = "name", FIELD(Vpa, record.name)},
    {.title = "vpa", FIELD(Vpa, record.key), .least = 18, .searched = true},
    {.key = "mode", .title = "mode", FIELD(Vpa, mode), .searched = true},
    {.key = "cpu", .title = "cpu → target (bounds)", .get = vpa_cpu, .least = 22},
    {.key = "memory",
     .title = "memory → target (bounds)",

     .get = vpa_memory,
     .least = 24,
     .spare = 1},
    {.key = "eviction", .title = "eviction", .get = vpa_evicts},
    {.key = "evictionReason", .get = vpa_reason},
    {},
};

static void list_vpas(const View *view, GPtrArray *rows)
{
    rows_add(rows, snapshot_list(view->snapshot, KIND_VPA));
    rows_rank(view, rows, rank_installation_first);
}

const Table VPAS_TABLE = {.key = "vpas",
                          .title = "VPAs",
                          .columns = VPA_COLUMNS,
                          .list = list_vpas,
                          .id = record_id,
                          .opens = &VPA_PAGE,
                          .sources = KIND(VPA) | KIND(VPA_PODS),
                          .empty = "There are no VPAs."};

static void write_vpa(const View *view, Doc *doc)
{
    const Vpa *vpa = snapshot_get(view->snapshot, KIND_VPA, view->place.subject);
    if (!vpa) {
        doc_line(doc, ROLE_DIM, "It is gone.");
        return;
    }
    const Cell verdict = vpa_evicts(view, vpa);
    doc_field(doc, "vpa", ROLE_TITLE,
              arena_printf(view->arena, "%s → %s/%s", vpa->record.key, vpa->target.kind, vpa->target.name));
    doc_field(doc, "mode", ROLE_PLAIN, vpa->mode);
    doc_field(
        doc, "eviction", verdict.role,
        arena_printf(view->arena, "%s: %s", text_or(verdict.text, "unknown"), vpa_reason(view, vpa).text));
    const VpaPods *pods = pods_of(view, vpa);
    if (pods && pods->partial)
        doc_field(doc, "pods", ROLE_WARNING,
                  arena_printf(view->arena, "only the first %u were read", pods->pods->len));
    EACH (const VpaAdvice, advice, vpa->advice) {
        doc_heading(doc, arena_printf(view->arena, "Container %s · request → target (lower..upper bound)",
                                      advice->container));
        for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
            doc_field(doc, resource_name(resource), request_role(view, vpa, advice, resource),
                      describe(view, vpa, advice, resource));
    }
    if (vpa->conditions->len)
        doc_heading(doc, "Conditions");
    EACH (const Condition, condition, vpa->conditions)
        doc_line(doc,
                 condition->holds == text_is(condition->type, "RecommendationProvided") ? ROLE_PLAIN
                                                                                        : ROLE_WARNING,
                 "%s: %s  %s", condition->type, condition->holds ? "yes" : "no",
                 text_or(condition->message, ""));
}

const Page VPA_PAGE = {.name = "vpa",
                       .title = "VPA",
                       .panels = {{.write = write_vpa, .title = "VPA", .grows = true}},
                       .needs = KIND(VPA_PODS)};
