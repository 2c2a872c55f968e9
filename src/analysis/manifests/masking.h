// Masks what must not be shown of a manifest.
#pragma once

#include "model/snapshot.h"
#include "util/json.h"
#include "util/redact.h"

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

typedef struct {
    Redaction redaction;
    const GPtrArray *annotations; // of Secrets, that Argo CD masks too; NULL if that is not known
} Masking;

// The masks live in the arena.
Masking masking_new(Arena *arena, const Snapshot *snapshot);
// In place: Secrets wherever they are, a child Application's Helm values, and whatever `redact` hides.
void masking_apply(Masking *masking, cJSON *object);
// The same for two versions, of which the second says where a hidden value has changed.
void masking_apply_to_versions(Masking *masking, cJSON *before, cJSON *after);
