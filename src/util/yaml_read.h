// YAML, and so JSON too, read into cJSON trees that remember their line numbers.
#pragma once

#include "util/json.h"

constexpr int YAML_SIZE_LIMIT = 16 * MIB;
constexpr int YAML_DEPTH_LIMIT = 64;
constexpr int YAML_NODE_LIMIT = 1'000'000;

// The first document; an empty one gives a null node. Plain null, ~ and nothing become null, plain
// true/yes/on and false/no/off become booleans, and all else is text, numbers included. Aliases and merge
// keys are resolved; of a repeated key the last counts. The tree lives in the arena.
// The error reads "line N: cause".
cJSON *yaml_parse(Arena *arena, const char *text, size_t size, GError **error);
// The same for a file or a pipe; the error starts with the path.
cJSON *yaml_load(Arena *arena, const char *path, GError **error);

// The line of a node, or of its key if it has one.
int yaml_line(const cJSON *node);
// A scalar as it was written, booleans included; NULL for null, lists and maps.
const char *yaml_text(const cJSON *node);
// Sets the error to "line N: cause" and returns false.
bool yaml_fail(GError **error, const cJSON *node, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Fails if the file's optional `version` is not 1, the only one so far.
bool yaml_check_version(const cJSON *root, GError **error);
// Fails unless `node` is null, or a map whose keys are each there once and among `known`, which ends with
// NULL.
bool yaml_check_keys(const cJSON *node, const char *const *known, GError **error);
