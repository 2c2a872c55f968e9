// Follows the logs of all controllers, while their costs are wanted.
#pragma once

#include "collect/connection.h"

typedef struct Logs Logs;

Logs *logs_new(Connection *connection);
void logs_free(Logs *logs);
void logs_update(Logs *logs);
// If its kind is among those.
void logs_stop(Logs *logs, KindSet kinds);
// Ends the requests. The next update starts afresh.
void logs_pause(Logs *logs);
