// When a pod was seen to take an app up or to let it go. Two pods' scrapes can be compared only after that.
#pragma once

#include "model/metrics.h"

// Scrapes that are asked for within this many seconds make one round.
constexpr int ROUND_SECONDS = 2;

// Dates the scrape's claims, and lists its releases. `previous` may be NULL.
void claims_inherit(Scrape *scrape, const Scrape *previous);
bool scrape_claims(const Scrape *scrape, const char *app);
