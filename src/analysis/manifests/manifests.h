// Manifests as they may be shown, compared and exported. All results live in the arena.
#pragma once

#include "analysis/manifests/diff.h"
#include "model/detail.h"
#include "model/snapshot.h"

typedef struct {
    const char *title; // "Kind namespace/name"; NULL if it is no JSON object
    const char *yaml;
    bool hook; // Argo CD runs it during a sync, and does not keep it applied
    bool masked;
} ShownManifest;

const char *manifest_title(Arena *arena, const Manifest *manifest);
ShownManifest manifest_show(Arena *arena, const Snapshot *snapshot, const Manifest *manifest);

typedef struct {
    bool differs; // else the rest is not set
    bool is_new, is_removed, masked;
    Diff diff;
} ManifestDiff;

// Either may be NULL.
ManifestDiff manifest_diff(Arena *arena, const Snapshot *snapshot, const Manifest *before,
                           const Manifest *after);

typedef struct {
    const char *namespace;          // for resources that name none; may be NULL
    GHashTable *cluster_wide_kinds; // which get none
    bool with_secrets;
} ExportRules;

// Nothing is masked, since applying a mask would overwrite the real value. Instead `yaml` is NULL, for a hook
// and for what holds a Secret.
ShownManifest manifest_export(Arena *arena, const Snapshot *snapshot, const Manifest *manifest,
                              ExportRules rules);
