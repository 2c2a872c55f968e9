// Fetches what is open on the screen, keeps it current, and drops it when it is closed.
#pragma once

#include "collect/connection.h"
#include "model/detail.h"

typedef struct Details Details;

Details *details_new(Connection *connection);
void details_free(Details *details);
// `keys` are detail keys; whatever is not among them is closed.
void details_show(Details *details, const GPtrArray *keys);
void details_update(Details *details);
void details_reload(Details *details);
// The path of an Application, from its key.
const char *app_path(Arena *arena, const char *key);
