// JSON written as YAML that Kubernetes reads back as the same object.
#pragma once

#include "util/json.h"

// Appends one document, without a "---" line.
void yaml_write(GString *out, const cJSON *node);
// The same as a text in the arena; "" for NULL.
const char *yaml_of(Arena *arena, const cJSON *node);
