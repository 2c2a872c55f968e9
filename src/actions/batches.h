// The user's requests: asking first, and pacing the jobs of a bulk action.
//
// The model has a copy of each batch as it last stood. The functions here name a batch by that record's key.
#pragma once

#include "actions/actions.h"
#include "collect/connection.h"

typedef struct Batches Batches;

// `patience` is how long a controller may take to pick a request up.
Batches *batches_new(Connection *connection, double patience);
void batches_free(Batches *batches);
void batches_update(Batches *batches);
// What has to be read for those that are not done.
KindSet batches_needs(const Batches *batches);

// `apps` are keys. The key that is returned lasts as long as the batch.
const char *batches_start(Batches *batches, const Action *action, const GPtrArray *apps, Terms terms);
void batches_set_options(Batches *batches, const char *key, bool prune, bool dry_run);
// The user's yes to what the batch asks.
void batches_confirm(Batches *batches, const char *key);
// The user's no, or a stop later on.
void batches_stop(Batches *batches, const char *key);
