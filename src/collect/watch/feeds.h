// Which objects are watched, and where.
#pragma once

#include "collect/connection.h"

typedef struct Feeds Feeds;

Feeds *feeds_new(Connection *connection);
void feeds_free(Feeds *feeds);
// Starts the feeds that are needed, and keeps those of `kinds` going.
void feeds_update(Feeds *feeds, KindSet kinds);
// Their records go too.
void feeds_stop(Feeds *feeds, KindSet kinds);
void feeds_pause(Feeds *feeds, KindSet kinds);
void feeds_reload(Feeds *feeds);
