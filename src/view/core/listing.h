// A table's rows, filtered and sorted in slices, so that keys are answered meanwhile.
#pragma once

#include "view/core/filter.h"

typedef struct {
    const char *filter; // or NULL
    const Column *sort; // NULL keeps the table's own order
    bool reversed;      // otherwise texts go up and numbers down
} Arrangement;

typedef struct Ranking Ranking;
typedef struct ListingWork ListingWork;

typedef struct {
    const Table *table;
    GPtrArray *all;
    const GPtrArray *rows; // as last arranged
    const char *folded;    // says what the table has folded away; NULL if nothing
    const char *error;     // of the filter, and then there are no rows
    Ranking *ranking;      // NULL once `all` is in the order of its ranks
    ListingWork *work;     // NULL when `rows` is up to date
} Listing;

// It lives in the view's arena, and has no rows until it has been arranged.
Listing *listing_new(const View *view, const Table *table);
void listing_arrange(Listing *listing, const View *view, Arrangement arrangement);
// True when it is done. Unknown values come last, and equal rows keep their order.
bool listing_work(Listing *listing, const View *view, Deadline deadline);
