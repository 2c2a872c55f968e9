// The user's requests: asking first, and pacing the jobs of a bulk action.
#pragma once

#include "actions/actions.h"

typedef struct Batches Batches;

Batches *batches_new(Connection *connection, double patience);
void batches_free(Batches *batches);
void batches_update(Batches *batches);

// `apps` are keys. The batch belongs to the model. An action that prepares always asks before it writes.
Batch *batches_start(Batches *batches, const Action *action, const GPtrArray *apps, bool ask_first);
// The user's yes to what the batch asks.
void batches_confirm(Batches *batches, Batch *batch);
// The user's no, or a stop later on.
void batches_stop(Batches *batches, Batch *batch);
