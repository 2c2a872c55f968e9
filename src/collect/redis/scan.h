// Walks Redis' keys with SCAN, and asks each for its size and time to live.
#pragma once

#include "collect/connection.h"

typedef struct Scan Scan;

Scan *scan_new(Connection *connection);
void scan_free(Scan *scan);
void scan_update(Scan *scan);
// If its kind is among those.
void scan_stop(Scan *scan, KindSet kinds);
void scan_reload(Scan *scan);
