// The path and the query of a request to the API server.
#pragma once

#include "backend/demo/world.h"

// Whatever a path leaves out is NULL.
typedef struct {
    const char *api_version, *namespace, *plural, *name, *subresource;
    ObjectType type; // TYPE_COUNT if no kind has that plural
    GHashTable *parameters;
    char **labels, **fields; // the selectors' terms
} ApiPath;

// It lives in the arena. NULL if the query is malformed.
const ApiPath *api_path_read(Arena *arena, const char *text);
// `labels` is "a=b,c=d" or NULL. `fields` is names and values in turn, and ends with a NULL name.
bool api_path_selects(const ApiPath *path, const char *labels, const char *const *fields);
// The value that the field selector demands, or NULL.
const char *api_path_field(const ApiPath *path, const char *name);
// When a watch that begins now is to end.
double api_path_deadline(const ApiPath *path, double now);

static inline const char *api_path_parameter(const ApiPath *path, const char *name)
{
    return g_hash_table_lookup(path->parameters, name);
}
