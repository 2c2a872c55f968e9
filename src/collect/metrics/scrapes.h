// Polls the metrics of every pod of one component.
#pragma once

#include "collect/connection.h"
#include "model/kube.h"

typedef struct Scrapes Scrapes;

Scrapes *scrapes_new(Connection *connection, Component component, Kind kind);
void scrapes_free(Scrapes *scrapes);
void scrapes_update(Scrapes *scrapes);
// If its kind is among those.
void scrapes_stop(Scrapes *scrapes, KindSet kinds);
// Makes every pod due now, and the source loading until all have answered.
void scrapes_reload(Scrapes *scrapes);
