// HPAs, with the arithmetic behind their counts.
#include "analysis/scalers/hpa.h"
#include "view/pages/pages.h"

static const struct {
    const char *reason, *words;
    Role role;
} REASONS[] = {
    {.reason = "ScalingDisabled", .words = "off: its target has no replicas", .role = ROLE_DIM},
    {.reason = "FailedGetScale", .words = "cannot read its target", .role = ROLE_BAD},
    {.reason = "FailedUpdateScale", .words = "cannot scale its target", .role = ROLE_BAD},
    {.reason = "InvalidSelector", .words = "its target has no valid selector", .role = ROLE_BAD},
    {.reason = "AmbiguousSelector", .words = "another HPA selects the same pods", .role = ROLE_BAD},
    {.reason = "InvalidMetricSourceType", .words = "a metric is of an unknown type", .role = ROLE_BAD},
    {.reason = "FailedGet", .words = "cannot read its metrics", .role = ROLE_BAD},
    {.reason = "TooManyReplicas", .words = "wants more than its maximum", .role = ROLE_WARNING},
    {.reason = "ScaleUpLimit", .words = "growing as fast as it may", .role = ROLE_WARNING},
    {.reason = "ScaleDownLimit", .words = "shrinking as fast as it may", .role = ROLE_ACCENT},
    {.reason = "ScaleDownStabilized", .words = "waits before scaling down", .role = ROLE_ACCENT},
    {.reason = "ScaleUpStabilized", .words = "waits before scaling up", .role = ROLE_ACCENT},
    {.reason = "TooFewReplicas", .words = "rests at its minimum", .role = ROLE_DIM},
    {.reason = "ScaledToZero", .words = "has scaled to zero", .role = ROLE_DIM},
    // These say that all is well.
    {.reason = "SucceededRescale", .words = "has just scaled", .role = ROLE_GOOD},
    {.reason = "SucceededGetScale", .words = "can read its target", .role = ROLE_GOOD},
    {.reason = "ReadyForNewScale", .words = "free to scale", .role = ROLE_GOOD},
    {.reason = "ValidMetricFound", .words = "reads its metrics", .role = ROLE_GOOD},
    {.reason = "DesiredWithinRange", .words = "within its bounds", .role = ROLE_GOOD},
};

// The index in REASONS, which is also how much it matters; past the end for an unknown one.
static size_t find_reason(const Condition *condition)
{
    size_t i = 0;
    while (i < G_N_ELEMENTS(REASONS) && !g_str_has_prefix(text_or(condition->reason, ""), REASONS[i].reason))
        i++;
    return i;
}

Cell hpa_status(const View *, const void *row)
{
    const Hpa *hpa = row;
    size_t gravest = G_N_ELEMENTS(REASONS);
    EACH (const Condition, condition, hpa->conditions)
        gravest = MIN(gravest, find_reason(condition));
    const bool notable = gravest < G_N_ELEMENTS(REASONS) && REASONS[gravest].role != ROLE_GOOD;
    if (hpa->desired != NONE && hpa->desired != hpa->current &&
        !(notable && REASONS[gravest].role != ROLE_ACCENT))
        return text_cell(hpa->desired > hpa->current ? "scaling up" : "scaling down", ROLE_ACCENT);
    if (notable && REASONS[gravest].role != ROLE_DIM)
        return text_cell(REASONS[gravest].words, REASONS[gravest].role);
    // The controller counts pods that are not ready as idle, and may then call an overloaded HPA in range.
    if (hpa->current && hpa->conditions->len && hpa_is_above_target(hpa))
        return text_cell(hpa->current >= hpa->max ? "over target at its maximum" : "over target",
                         ROLE_WARNING);
    if (notable)
        return text_cell(REASONS[gravest].words, REASONS[gravest].role);
    return hpa->conditions->len ? text_cell("steady", ROLE_GOOD) : text_cell("no status yet", ROLE_DIM);
}

static Cell hpa_current(const View *, const void *row)
{
    const Hpa *hpa = row;
    return int_cell(hpa->counted ? hpa->current : NONE, ROLE_PLAIN);
}

static const char *format_metric(const View *view, const HpaMetric *metric, double value)
{
    if (isnan(value))
        return "?";
    return metric->target_type == TARGET_UTILIZATION
               ? arena_printf(view->arena, "%.0f%%", value)
               : format_quantity(view->arena, metric->is_resource ? metric->name : NULL, value);
}

Cell hpa_metrics(const View *view, const void *row)
{
    GPtrArray *texts = arena_list(view->arena);
    EACH (const HpaMetric, metric, ((const Hpa *)row)->metrics)
        g_ptr_array_add(texts, arena_printf(view->arena, "%s %s/%s", metric->name,
                                            format_metric(view, metric, metric->current),
                                            format_metric(view, metric, metric->target)));
    return list_cell(texts, ROLE_PLAIN);
}

static Cell hpa_target(const View *view, const void *row)
{
    const Hpa *hpa = row;
    return text_cell(arena_printf(view->arena, "%s/%s%s", hpa->target.kind, hpa->target.name,
                                  hpa->scaled_object ? " (KEDA)" : ""),
                     ROLE_PLAIN);
}

static Cell hpa_history(const View *, const void *row)
{
    return (Cell){
        .number = ((const Hpa *)row)->current, .history = ((const Hpa *)row)->replicas, .role = ROLE_ACCENT};
}

static const Column HPA_COLUMNS[] = {
    {.key = "namespace", FIELD(Hpa, record.namespace)},
    {.key = "name", FIELD(Hpa, record.name)},
    {.title = "hpa", FIELD(Hpa, record.key), .least = 18, .searched = true},
    {.key = "target",
     .title = "target",

     .get = hpa_target,
     .least = 14,
     .spare = 4,
     .searched = true},
    {.key = "scaledObject", FIELD(Hpa, scaled_object)},
    {.key = "currentReplicas", .title = "now", .format = AS_NUMBER, .get = hpa_current},
    {.key = "desiredReplicas", .title = "desired", .format = AS_NUMBER, FIELD(Hpa, desired)},
    {.key = "minReplicas", .title = "min", .format = AS_NUMBER, FIELD(Hpa, min), .spare = 2},
    {.key = "maxReplicas", .title = "max", .format = AS_NUMBER, FIELD(Hpa, max), .spare = 1},
    {.title = "last 5m", .format = AS_HISTORY, .get = hpa_history, .least = 8, .spare = 3},
    {.key = "metrics", .title = "metrics", .format = AS_LIST, .get = hpa_metrics, .least = 13},
    {.key = "status", .title = "status", .get = hpa_status, .least = 12, .searched = true},
    {},
};

static int rank_hpa(const View *view, const void *row)
{
    const Role role = hpa_status(view, row).role;
    return rank_installation_first(view, row) == 0 ? 0
           : role == ROLE_BAD                      ? 1
           : role == ROLE_WARNING                  ? 2
           : role == ROLE_ACCENT                   ? 3
                                                   : 4;
}

static void list_hpas(const View *view, GPtrArray *rows)
{
    rows_add(rows, snapshot_list(view->snapshot, KIND_HPA));
    rows_rank(view, rows, rank_hpa);
    rows_keep_concerned(view, rows, record_id);
}

const Table HPAS_TABLE = {
    .key = "hpas",
    .title = "HPAs",
    .columns = HPA_COLUMNS,
    .list = list_hpas,
    .id = record_id,
    .opens = &HPA_PAGE,
    .kind = ROW_HPA,
    .sources = KIND(HPA),
    .empty = "There are no HPAs.",
};

static void write_arithmetic(const View *view, Doc *doc, const Hpa *hpa, double load, Role role)
{
    EACH (const HpaMetric, metric, hpa->metrics) {
        const Proposal proposal = hpa_propose(hpa, metric, hpa->current, load);
        doc_add(doc, ROLE_PLAIN, "%s%s%s (%s): ", text_or(metric->container, ""),
                metric->container ? " " : "", metric->name, metric->type);
        if (proposal.replicas == NONE) {
            doc_line(doc, ROLE_BAD, "the controller has no value for it");
            continue;
        }
        doc_add(doc, role, "%s ÷ %s = %s", format_metric(view, metric, proposal.value),
                format_metric(view, metric, metric->target), format_ratio(view->arena, proposal.ratio));
        if (proposal.in_band)
            doc_line(doc, role, ", within the tolerance, so it stays at %d", proposal.replicas);
        else
            doc_line(doc, role, "; × %s, rounded up, is %d",
                     text_count(view->arena, MAX(hpa->current, 1), "pod"), proposal.replicas);
    }
}

static double load_of(const View *view)
{
    const HpaChoices *choices = view->place.choices;
    return choices ? choices->load : NAN;
}

static void write_what_if(const View *view, Doc *doc, const Hpa *hpa)
{
    static const char *const LIMITS[] = {
        [STEP_FREE] = "",
        [STEP_DISABLED] = ", as scaling is off at zero replicas",
        [STEP_NO_METRICS] = ", as it does not act, or shrink, without its metrics",
        [STEP_AT_MAX] = ", its maximum",
        [STEP_AT_MIN] = ", its minimum",
        [STEP_RATE_LIMITED] = ", as far as one step may go",
    };
    const Forecast forecast = hpa_forecast(hpa, load_of(view));
    doc_end(doc, 0);
    doc_add(doc, ROLE_BADGE, " SIMULATION ");
    doc_line(doc, ROLE_SIMULATED, " load × %g · nothing is changed", load_of(view));
    write_arithmetic(view, doc, hpa, load_of(view), ROLE_SIMULATED);
    const char *hold = forecast.hold_seconds
                           ? arena_printf(view->arena, "; up to %s from now, for its stabilization window",
                                          format_duration(view->arena, forecast.hold_seconds))
                           : "";
    doc_field(doc, "proposal", ROLE_SIMULATED,
              forecast.proposal == NONE ? "none" : format_number(view->arena, forecast.proposal));
    doc_field(
        doc, "next step", ROLE_SIMULATED,
        arena_printf(view->arena, "%d → %d%s%s", hpa->current, forecast.next, LIMITS[forecast.limit], hold));
    doc_field(doc, "settled", ROLE_SIMULATED,
              forecast.settled == NONE
                  ? arena_printf(view->arena, "unknown: it still moves after %d steps", HPA_MOST_SYNCS)
                  : format_number(view->arena, forecast.settled));
    doc_field(doc, "assumes", ROLE_DIM,
              "a constant total load spread evenly, new pods ready at once, default controller flags and no "
              "recent scaling. An Object or External Value does not fall with more pods.");
}

static void write_conditions(const View *view, Doc *doc, const Hpa *hpa)
{
    const Condition *active = find_condition(hpa->conditions, "ScalingActive");
    doc_heading(doc, "Conditions");
    EACH (const Condition, condition, hpa->conditions) {
        // The controller leaves this one as it was while it is not active.
        if (active && !active->holds && text_is(condition->type, "ScalingLimited"))
            continue;
        const size_t reason = find_reason(condition);
        const bool known = reason < G_N_ELEMENTS(REASONS);
        doc_add(doc, known ? REASONS[reason].role : ROLE_PLAIN, "%s",
                known ? REASONS[reason].words : text_or(condition->reason, condition->type));
        // The time is that of the last flip between true and false, so it dates only trouble.
        if (known && (REASONS[reason].role == ROLE_BAD || REASONS[reason].role == ROLE_WARNING))
            doc_add(doc, ROLE_DIM, " (since %s)", format_age(view, condition->since));
        doc_line(doc, ROLE_DIM, "%s%s", condition->message ? ": " : "", text_or(condition->message, ""));
    }
}

static void write_hpa(const View *view, Doc *doc)
{
    const Hpa *hpa = snapshot_get(view->snapshot, KIND_HPA, view->place.subject);
    if (!hpa) {
        doc_line(doc, ROLE_BAD, "%s", view->error);
        return;
    }
    const Cell status = hpa_status(view, hpa);
    doc_field(doc, "hpa", ROLE_TITLE,
              arena_printf(view->arena, "%s → %s", hpa->record.key, hpa_target(view, hpa).text));
    doc_field(doc, "replicas", status.role,
              arena_printf(view->arena, "%s now, %s desired, between %d and %d: %s",
                           format_number(view->arena, hpa_current(view, hpa).number),
                           format_number(view->arena, known_int(hpa->desired)), hpa->min, hpa->max,
                           status.text));
    doc_field(doc, "last scaled", ROLE_PLAIN,
              isnan(hpa->scaled_at) ? NULL : format_age(view, hpa->scaled_at));
    doc_heading(doc, "The arithmetic, estimated from its status");
    write_arithmetic(view, doc, hpa, 1, ROLE_PREDICTED);
    const Forecast estimate = hpa_forecast(hpa, 1);
    if (hpa->desired != NONE && estimate.next != hpa->desired)
        doc_line(doc, ROLE_PLAIN,
                 "The controller says %d, not %d: it also knows unready pods and its recent proposals.",
                 hpa->desired, estimate.next);
    if (!isnan(load_of(view)))
        write_what_if(view, doc, hpa);
    write_conditions(view, doc, hpa);
}

static void prepare(View *view)
{
    const Hpa *hpa = snapshot_get(view->snapshot, KIND_HPA, view->place.subject);
    Forecast *forecast = ARENA_NEW(view->arena, Forecast, 1);
    if (hpa)
        *forecast = hpa_forecast(hpa, isnan(load_of(view)) ? 1 : load_of(view));
    view->facts = forecast;
    view->error = hpa ? NULL : arena_printf(view->arena, "there is no HPA %s", view->place.subject);
}

static const Column FORECAST_FACTS[] = {
    {.key = "proposal", .format = AS_NUMBER, FIELD(Forecast, proposal)},
    {.key = "next", .format = AS_NUMBER, FIELD(Forecast, next)},
    {.key = "holdSeconds", .format = AS_NUMBER, FIELD(Forecast, hold_seconds)},
    {.key = "settled", .format = AS_NUMBER, FIELD(Forecast, settled)},
    {},
};

const Page HPA_PAGE = {
    .name = "hpa",
    .title = "HPA",
    .panels = {{.write = write_hpa,
                .title = "HPA · + and - try another load",
                .key = "summary",
                .grows = true,
                .focused = true},
               {.charts = list_hpa_charts, .screen_only = true}},
    .needs = KIND(HPA),
    .main = KIND(HPA),
    .facts = FORECAST_FACTS,
    .prepare = prepare,
};
