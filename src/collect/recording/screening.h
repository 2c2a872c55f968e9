// Decides what a recording may have of the texts that the model keeps raw. What is not known to be read stays
// out.
#pragma once

#include "model/kube.h"
#include "model/snapshot.h"

// Masks each pair of "key=value,key=value" by itself, so that a mask ends with its value.
const char *mask_labels(Arena *arena, const char *labels);
// With the values of known settings only, and without mounts. Words keep their places.
const Container *screen_container(Arena *arena, const Container *container);

typedef struct {
    GPtrArray *configmaps, *secrets;
} ScreenedValues;

// The snapshot's ConfigMaps and Secrets, with the values of known settings only. They need the snapshot.
ScreenedValues screen_values(Arena *arena, const Snapshot *snapshot);
// Is that flag, variable or key one whose value is recorded?
bool screening_knows(const char *name);
