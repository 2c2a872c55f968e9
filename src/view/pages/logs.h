// The logs of an app's pods, or of one of Argo CD's own.
#pragma once

#include "view/core/view.h"

// The `choices` of both pages.
typedef struct {
    const char *container; // NULL chooses one, as for DETAIL_LOG
    LogMode mode;
    bool all_pods; // even while some are unhealthy
    int tail;      // for a command: how many of each container's last lines to begin with
} LogChoices;

typedef struct {
    const char *pod;
    const LogLine *line;
} LogRow;

// The subject of the second is the pod's name.
extern const Page LOGS_PAGE, OWN_LOG_PAGE;

// The LogRows of a prepared view, the oldest first. `seen` may be NULL, or else a map by text whose keys and
// values are freed with g_free. It notes what was listed, and that is left out the next time.
const GArray *log_rows(const View *view, GHashTable *seen);
void doc_log_row(Doc *doc, const View *view, const LogRow *row);
bool logs_can_be_followed(const View *view);
// What is not being shown, and why; NULL if all is.
const char *logs_caveat(const View *view);
// The container to show after the chosen one: each in turn, then all, then NULL.
const char *next_container(const View *view);
