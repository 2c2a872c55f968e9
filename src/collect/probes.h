// Follow-up reads for the few objects that call for one, one at a time.
#pragma once

#include "collect/connection.h"

typedef struct Probes Probes;

Probes *probes_new(Connection *connection);
void probes_free(Probes *probes);
void probes_update(Probes *probes);
void probes_reload(Probes *probes);
// What has to be read before these kinds can be.
KindSet probes_prerequisites(KindSet kinds);
