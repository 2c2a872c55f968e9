// Follows the log of one controller, within its share of what may be read.
#pragma once

#include "collect/connection.h"
#include "model/kube.h"

typedef struct Follower Follower;

Follower *follower_new(Connection *connection, const Pod *pod);
// Its record stays in the model.
void follower_free(Follower *follower);
bool follower_is_of(const Follower *follower, const Pod *pod);
// `sharers` is how many logs are followed, this one included.
void follower_update(Follower *follower, const Pod *pod, int sharers);
// SOURCE_LOADING until its first reading has ended. The error lasts until the next turn of the loop.
Source follower_source(const Follower *follower);
