// Which objects are watched, and where.
#pragma once

#include "collect/connection.h"

typedef struct Feeds Feeds;

Feeds *feeds_new(Connection *connection);
void feeds_free(Feeds *feeds);
// Starts the feeds that are needed. One that has started goes on, so that nothing is listed twice.
// Those outside `kinds` are left alone.
void feeds_update(Feeds *feeds, KindSet kinds);
void feeds_pause(Feeds *feeds, KindSet kinds);
void feeds_reload(Feeds *feeds);
