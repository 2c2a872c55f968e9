// The user's requests: asking first, and pacing the jobs of a bulk action.
#pragma once

#include "collect/connection.h"
#include "model/batch.h"

typedef struct Batches Batches;

Batches *batches_new(Connection *connection, double patience);
void batches_free(Batches *batches);
void batches_update(Batches *batches);

// `apps` are keys. The batch belongs to the model. A sync or a termination always asks before it is written.
Batch *batches_start(Batches *batches, Action action, const GPtrArray *apps, bool ask_first);
// The user's yes to what the batch asks.
void batches_confirm(Batches *batches, Batch *batch);
// The user's no, or a stop later on.
void batches_stop(Batches *batches, Batch *batch);
