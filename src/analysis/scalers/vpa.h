// What a VPA controls, and whether its updater would act.
#pragma once

#include "model/scalers.h"

typedef enum { EVICTION_UNKNOWN, EVICTION_NO, EVICTION_HELD_BACK, EVICTION_ELIGIBLE } Eviction;

typedef struct {
    Eviction verdict;
    const char *reason;
} EvictionCheck;

// `pods` may be NULL.
EvictionCheck vpa_eviction(Arena *arena, const Vpa *vpa, const VpaPods *pods, double now);
bool vpa_mode_evicts(const Vpa *vpa);
// In the named container, or with NULL in any.
bool vpa_controls(const Vpa *vpa, const char *container, Resource resource);
// What the first pod that has the container requests, or NAN.
double vpa_request(const VpaPods *pods, const char *container, Resource resource);
// The same kind, namespace and name.
bool same_resource(const ResourceRef *a, const ResourceRef *b);
