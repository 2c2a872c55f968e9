// Settings that were changed after a pod, which reads them only at its start, had started.
#pragma once

#include "model/kube.h"
#include "model/snapshot.h"

typedef struct {
    const char *object;    // the ConfigMap; NULL if there is no such change
    const GPtrArray *keys; // those of the edit that the pod reads
    double edited_at;
    // Kubernetes keeps one time for all keys of an editor. If the pod reads all of them, it has missed one.
    bool certain;
} Unloaded;

Unloaded find_unloaded(Arena *arena, const Snapshot *snapshot, const Pod *pod);
