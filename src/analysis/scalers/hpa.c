// The order of operations is the controller's own: exact arithmetic gives other answers.
#include "analysis/scalers/hpa.h"

#include "util/text.h"

static double metric_value(const Hpa *hpa, const HpaMetric *metric, int replicas, double load)
{
    switch (metric->target_type) {
    case TARGET_VALUE:
        return metric->current * load;
    case TARGET_VALUE_PER_POD:
        // The status shows the total divided and rounded up; this is the smallest total that fits.
        return metric->current > 0 ? ((metric->current - 1) * hpa->current + 1) * load : metric->current;
    default:
        // The nudge keeps 50 * 1.1 from being cut to 54.
        return replicas ? floor(metric->current * load * hpa->current / replicas + 1e-9) : NAN;
    }
}

Proposal hpa_propose(const Hpa *hpa, const HpaMetric *metric, int replicas, double load)
{
    const double value = metric_value(hpa, metric, replicas, load);
    const bool divided = metric->target_type == TARGET_VALUE_PER_POD;
    if (isnan(value) || !(metric->target > 0))
        return (Proposal){.value = NAN, .ratio = NAN, .in_band = false, .replicas = NONE};
    Proposal proposal = {
        .value = divided ? ceil(value / MAX(replicas, 1)) : value,
        .ratio = value / (divided ? metric->target * MAX(replicas, 1) : metric->target),
    };
    proposal.in_band =
        replicas && 1 - hpa->down.tolerance <= proposal.ratio && proposal.ratio <= 1 + hpa->up.tolerance;
    proposal.replicas =
        proposal.in_band ? replicas
                         : whole(ceil(divided ? value / metric->target : proposal.ratio * MAX(replicas, 1)));
    return proposal;
}

static int rate_limit(const Hpa *hpa, int replicas, bool up)
{
    static const HpaPolicy DEFAULT_UP[] = {{.percent = false, .value = 4, .period = 15},
                                           {.percent = true, .value = 100, .period = 15}},
                           DEFAULT_DOWN[] = {{.percent = true, .value = 100, .period = 15}};
    const HpaRules *rules = up ? &hpa->up : &hpa->down;
    if (!hpa->has_behavior)
        return up ? whole(fmax(2.0 * replicas, 4)) : 0;
    if (rules->select == SELECT_DISABLED)
        return replicas;
    const guint count = rules->policies->len ? rules->policies->len : up ? 2 : 1;
    double change = NAN;
    for (guint i = 0; i < count; i++) {
        const HpaPolicy *policy = rules->policies->len ? rules->policies->pdata[i]
                                  : up                 ? &DEFAULT_UP[i]
                                                       : &DEFAULT_DOWN[i];
        const double allowed = !policy->percent ? policy->value
                               : up             ? ceil(replicas * (1 + policy->value / 100.0)) - replicas
                                                : replicas - trunc(replicas * (1 - policy->value / 100.0));
        change = rules->select == SELECT_MIN ? fmin(change, allowed) : fmax(change, allowed);
    }
    return whole(replicas + fmax(change, 0) * (up ? 1 : -1));
}

static Forecast one_sync(const Hpa *hpa, int replicas, double load)
{
    const Condition *zeroed = find_condition(hpa->conditions, "ScaledToZero");
    if (replicas == 0 && (hpa->min != 0 || (zeroed && !zeroed->holds)))
        return (Forecast){.proposal = NONE, .next = 0, .limit = STEP_DISABLED};
    if (replicas > hpa->max || replicas < hpa->min)
        return replicas > hpa->max ? (Forecast){.proposal = NONE, .next = hpa->max, .limit = STEP_AT_MAX}
                                   : (Forecast){.proposal = NONE, .next = hpa->min, .limit = STEP_AT_MIN};

    int proposal = NONE;
    bool incomplete = false;
    EACH (const HpaMetric, metric, hpa->metrics) {
        const int wanted = hpa_propose(hpa, metric, replicas, load).replicas;
        incomplete |= wanted == NONE;
        proposal = MAX(proposal, wanted);
    }
    if (incomplete && proposal < replicas)
        return (Forecast){.proposal = proposal, .next = replicas, .limit = STEP_NO_METRICS};

    const bool up = proposal > replicas;
    const int rate = rate_limit(hpa, replicas, up), bound = up ? hpa->max : hpa->min;
    const int limit = up ? MIN(rate, bound) : MAX(rate, bound);
    Forecast forecast = {
        .proposal = proposal, .next = up ? MIN(proposal, limit) : MAX(proposal, limit), .limit = STEP_FREE};
    if (forecast.next != proposal)
        forecast.limit = limit != bound ? STEP_RATE_LIMITED : up ? STEP_AT_MAX : STEP_AT_MIN;
    if (forecast.next != replicas)
        forecast.hold_seconds = up ? hpa->up.window : hpa->down.window;
    return forecast;
}

Forecast hpa_forecast(const Hpa *hpa, double load)
{
    Forecast forecast = one_sync(hpa, hpa->current, load);
    forecast.settled = forecast.next;
    // Rounding can make the count swing; the stabilization window then holds the higher of the two.
    for (int sync = 0, before = hpa->current; sync < HPA_MOST_SYNCS; sync++) {
        const int next = one_sync(hpa, forecast.settled, load).next;
        if (next == forecast.settled || next == before) {
            forecast.settled = MAX(next, forecast.settled);
            return forecast;
        }
        before = forecast.settled;
        forecast.settled = next;
    }
    forecast.settled = NONE;
    return forecast;
}

bool hpa_is_above_target(const Hpa *hpa)
{
    EACH (const HpaMetric, metric, hpa->metrics) {
        const Proposal proposal = hpa_propose(hpa, metric, hpa->current, 1);
        if (proposal.ratio > 1 && !proposal.in_band)
            return true;
    }
    return false;
}
