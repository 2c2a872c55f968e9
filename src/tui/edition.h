// A page's content as made from one report. The next is made in slices while this one is shown.
#pragma once

#include "view/listing.h"

typedef struct {
    Listing *listing; // or:
    Doc *doc;
    const char *caption;
} Content;

typedef struct {
    View view; // the edition lives in its arena
    const Panel *panels[MOST_PANELS];
    Content contents[MOST_PANELS];
    int count, listed;
    GPtrArray *documents;     // the keys of those that it needs
    GPtrArray *documents_had; // the records that it is made from
} Edition;

Edition *edition_new(View view);
void edition_free(Edition *edition);
// Gives the next panel its rows, or the start of its text. `arrangements` has one for each panel.
void edition_list_next(Edition *edition, const Arrangement *arrangements);
// Lists what is left, then filters, sorts and writes on. True when all is done.
bool edition_work(Edition *edition, const Arrangement *arrangements, Deadline deadline);
bool edition_is_complete(const Edition *edition);
// Are its documents still the model's?
bool edition_is_current(const Edition *edition);

// The panels that the screen shows of a page; returns how many.
int screen_panels(const Page *page, const Panel **panels);
