// Whether an Application's status comes from comparing the spec that it has now.
#pragma once

#include "decode/spec.h"
#include "model/argo.h"

// Why the controller could not compare it with Git; NULL if it could.
const char *comparison_failure(Arena *arena, const App *app, const cJSON *object);
// Why the status is no sound basis for choosing the revision; NULL if it is one.
const char *comparison_refusal(Arena *arena, const App *app, const cJSON *object);
// The valuesObject of every source, as one text.
const char *helm_values(Arena *arena, const cJSON *object);

// Only Helm's values can hold one: the API server drops any other.
bool spec_has_null_value(const cJSON *spec);
