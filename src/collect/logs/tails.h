// Reads the end of a pod's log, only while the pod crashes or an app's status hides its trouble.
#pragma once

#include "collect/connection.h"

typedef struct LogTails LogTails;

LogTails *log_tails_new(Connection *connection);
void log_tails_free(LogTails *tails);
void log_tails_update(LogTails *tails);
void log_tails_stop(LogTails *tails, KindSet kinds);
