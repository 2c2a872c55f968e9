// Reading a pod's /metrics by whichever route works.
#pragma once

#include "backend/live/http/api.h"

typedef struct Scraper Scraper;

// Lives in the arena.
Scraper *scraper_new(Arena *arena, Api *api);
Call *scraper_start(Scraper *scraper, const PodPort *pod, Sink sink);
