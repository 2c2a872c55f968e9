// Several installations at once.
#pragma once

#include "engine/roster.h"
#include "view/core/view.h"

// Its `choices` are the roster's members, and so are its rows' `member`s.
extern const Page INSTALLATIONS_PAGE;
extern const Table INSTALLATIONS_TABLE;

typedef struct {
    const Member *member;
    View view;           // of its last report; without a snapshot if it has none
    double clock_offset; // each cluster has its own
    const Finding *gravest;
    const char *error; // why it cannot be called fine, whatever was found
} InstallationRow;

void write_roster_headline(const View *view, Doc *doc);
