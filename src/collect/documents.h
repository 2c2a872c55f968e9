// Fetches what is open on the screen, keeps it current, and drops it when it is closed.
#pragma once

#include "collect/connection.h"
#include "model/cache.h"

typedef struct Documents Documents;

Documents *documents_new(Connection *connection);
void documents_free(Documents *documents);
// `keys` are document keys; whatever is not among them is closed.
void documents_show(Documents *documents, const GPtrArray *keys);
void documents_update(Documents *documents);
void documents_reload(Documents *documents);
// The path of an Application, from its key.
const char *app_path(Arena *arena, const char *key);
