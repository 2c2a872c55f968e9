// The HPA controller's arithmetic, as far as the HPA object allows.
//
// It assumes that every replica is ready and reports, that load is spread evenly, and an empty history.
#pragma once

#include "model/scalers.h"

constexpr int HPA_MOST_SYNCS = 10000;

typedef struct {
    double value; // in the target's unit; NAN when the metric cannot be read
    double ratio;
    bool in_band;
    int replicas; // NONE when the metric cannot be read
} Proposal;

typedef enum {
    STEP_FREE,
    STEP_DISABLED,   // the target is at zero replicas
    STEP_NO_METRICS, // none can be read, or one cannot and the rest ask for fewer
    STEP_AT_MAX,
    STEP_AT_MIN,
    STEP_RATE_LIMITED,
} StepLimit;

typedef struct {
    int proposal; // the highest of the metrics', or NONE
    int next;     // after one sync, once any stabilization window has passed
    StepLimit limit;
    int hold_seconds; // that window
    int settled;      // NONE if it still moves after HPA_MOST_SYNCS
} Forecast;

// `load` multiplies what the metric measures in total; `replicas` is how many pods then share it.
Proposal hpa_propose(const Hpa *hpa, const HpaMetric *metric, int replicas, double load);
Forecast hpa_forecast(const Hpa *hpa, double load);
// Is any metric over its target by more than the tolerance?
bool hpa_is_above_target(const Hpa *hpa);
