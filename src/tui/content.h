// A page's part as made from one report. The next is made in slices while this one is shown.
#pragma once

#include "view/core/listing.h"

typedef struct {
    Listing *listing; // or:
    Doc *doc;         // or:
    GPtrArray *charts;
    const char *caption;
} PanelContent;

typedef struct {
    View view; // the content lives in its arena
    const Panel *panels[MOST_PANELS];
    PanelContent parts[MOST_PANELS];
    bool prepared;
    int count, listed;
    GPtrArray *details;     // the keys of those that it needs
    GPtrArray *details_had; // the records that it is made from
} PageContent;

PageContent *content_new(View view);
// True when the page's facts are there.
bool content_prepare(PageContent *content, Deadline deadline);
void content_free(PageContent *content);
// Gives the next panel its rows, or the start of its text. `arrangements` has one for each panel.
void content_list_next(PageContent *content, const Arrangement *arrangements);
// Lists what is left, then filters, sorts and writes on. True when all is done.
bool content_work(PageContent *content, const Arrangement *arrangements, Deadline deadline);
bool content_is_complete(const PageContent *content);
// Does the snapshot have the very details that it was made from?
bool content_is_current(const PageContent *content, const Snapshot *snapshot);

// The panels that the screen shows of a page; returns how many.
int screen_panels(const Page *page, const Panel **panels);
