// Gives a failure its kind. Only what a server sent is searched here, never a message of ours.
//
// An Outcome borrows the text or the reply that it is made of.
#pragma once

#include "backend/backend.h"

// A failure that no caller treats apart.
Outcome outcome_of_failure(const char *error);
// A refusal in the API server's own words: the code and the message of a Status.
Outcome outcome_of_status(int status, const char *message);
// A success, unless it is an error reply.
Outcome outcome_of_redis_reply(const struct redisReply *reply);

// What an HTTP status means whoever sent it. A 404 alone may be a gateway's, so it is ERROR_OTHER.
ErrorKind outcome_kind_of_http(int status);
