// Finds the namespace of the Argo CD installation.
#pragma once

#include "collect/connection.h"

typedef struct Discovery Discovery;

Discovery *discovery_new(Connection *connection);
void discovery_free(Discovery *discovery);
// Sets the model's namespace in the end. Until then, a failure is reported for every needed source.
void discovery_update(Discovery *discovery);
