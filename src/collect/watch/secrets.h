// Reads the Secrets that the controller's settings refer to, one by one: they are not watched.
#pragma once

#include "collect/connection.h"

typedef struct Secrets Secrets;

Secrets *secrets_new(Connection *connection);
void secrets_free(Secrets *secrets);
// Keeps those current that the sharding and the workers are set by.
void secrets_update(Secrets *secrets);

// Both take a list of References.
bool secrets_are_current(const Secrets *secrets, const GPtrArray *references);
void secrets_read(Secrets *secrets, const GPtrArray *references);
// Each is read again when it is next asked for, and stays in the model until then.
void secrets_expire(Secrets *secrets);
