// The memory that is left to our control group. Under kubectl exec we share that with a controller, which the
// kernel kills with us when it runs out.
#pragma once

#include "util/base.h"

typedef enum {
    PRESSURE_NONE,
    PRESSURE_TIGHT,    // read only what is needed
    PRESSURE_CRITICAL, // quit
} Pressure;

typedef struct {
    Pressure pressure;
    double limit, left; // in bytes; INFINITY without a limit
    double spare;       // what we may still take before it is critical
} Headroom;

// As of a hundredth of a second ago at most.
Headroom headroom_now(void);
