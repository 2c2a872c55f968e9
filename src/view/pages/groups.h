// Apps in groups.
#pragma once

#include "model/verdict.h"
#include "view/core/view.h"

#define GROUPING_NAMES "release, state, project, cluster, appSet, parent or label:KEY"

// The `choices` of both pages.
typedef struct {
    const char *by;     // as for --group-by; "label" alone takes the key that most apps have
    const char *filter; // of the apps that count; may be NULL
} GroupChoices;

typedef struct {
    const char *name; // NULL for the apps that lack what they are grouped by
    int apps, deployed;
    int behind; // Synced, but to an older commit than others of their release
    int states[APP_STATE_COUNT];
    int urgency;          // of its most urgent app
    const char *revision; // the target of all its apps, or of a release the newest; else NULL
    GPtrArray *members;   // FleetApps
} GroupRow;

extern const Page GROUPS_PAGE, GROUP_PAGE;

bool is_grouping(const char *by);
// The one after it, in the order in which the key offers them; NULL stands before the first and after the
// last.
const char *next_grouping(const char *by);

// As a page's `prepare_some`. The facts are then for the functions below.
bool gather_groups(View *view, const GroupChoices *choices, Deadline deadline);
const GroupRow *group_named(const View *view, const char *name);
void list_groups(const View *view, GPtrArray *rows);
// "by label team · only /prod".
const char *describe_grouping(const View *view);
const char *groups_caption(const View *view, const GPtrArray *rows);
// "44 of 64 on fc21b69 · 4 failing · 16 manual".
Cell group_summary(const View *view, const GroupRow *group);
