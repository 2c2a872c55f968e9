// Reads the details that are in the clusters which Argo CD manages, and connects to those only meanwhile.
#pragma once

#include "collect/connection.h"

typedef struct Managed Managed;

// Opens a backend with the user's own credentials. `name` is Argo CD's for that cluster, and may be NULL.
typedef Backend *ClusterOpener(void *context, const char *server, const char *name, GError **error);

Managed *managed_new(Connection *home, ClusterOpener *open, void *context);
void managed_free(Managed *managed);
// `keys` are detail keys, of any type; whatever is not among them is closed.
void managed_show(Managed *managed, const GPtrArray *keys);
void managed_update(Managed *managed);
