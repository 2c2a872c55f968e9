// Parsed kubeconfig files, kept for the whole process, so that opening one context of hundreds is cheap.
#pragma once

#include "util/json.h"

// As yaml_load, but a file is parsed again only when it has changed, and a pipe only once.
// The tree lasts as long as the arena.
const cJSON *file_cache_load(Arena *arena, const char *path, GError **error);
