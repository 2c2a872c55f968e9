// Follow-up reads for the few objects that call for one, several at a time.
#pragma once

#include "collect/connection.h"

typedef struct FollowUps FollowUps;

FollowUps *follow_ups_new(Connection *connection);
void follow_ups_free(FollowUps *follow_ups);
void follow_ups_update(FollowUps *follow_ups);
void follow_ups_stop(FollowUps *follow_ups, KindSet kinds);
void follow_ups_reload(FollowUps *follow_ups);
// Clues ask for Redis only when some app calls for one, so that a calm installation is listed without it.
bool follow_ups_await_redis(const FollowUps *follow_ups);
// What has to be read before these kinds can be.
KindSet follow_ups_prerequisites(KindSet kinds);
