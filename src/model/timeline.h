// What has happened, and what is known of the time before we came.
#pragma once

#include "model/record.h"

// Past the first, the oldest entries of a timeline go, but for so many notable ones.
constexpr int MOST_HAPPENINGS = 3000;
constexpr int MOST_OLDER_NOTABLE = 1000;
// Of the entry that says up to when they went.
#define DROPPED_ID "dropped"

// A recording knows them by their numbers, so new ones go last.
typedef enum {
    HAPPENED_WATCHING, // we began to watch, or could not
    HAPPENED_FINDING,
    HAPPENED_COMMIT,
    HAPPENED_SYNC,
    HAPPENED_STATE,
    HAPPENED_APP, // one came or went
    HAPPENED_POD,
    HAPPENED_OWNER,
    HAPPENED_SETTING,
    HAPPENED_SCALE,
    HAPPENED_REQUEST,
    HAPPENED_COUNT,
} HappeningKind;

typedef enum { GRAVITY_PLAIN, GRAVITY_GOOD, GRAVITY_WARNING, GRAVITY_CRITICAL } Gravity;

// One entry of the timeline. Its key sorts by when it was noted.
typedef struct {
    Record record;
    HappeningKind kind;
    Gravity gravity;
    const char *id;      // the same for what belongs together
    const char *subject; // NULL if its members are that
    // It reads `lead`; and if there is a `tail`, then who its members are, and that.
    const char *lead, *tail;
    double at, last_at;       // of its first member and its last
    double noted_at;          // the time of the snapshot in which it was found
    double ended_at;          // of what lasts: NAN while it does
    const GPtrArray *members; // keys of apps; or, `about_clusters`, their servers
    int count;                // of those; more than are listed if they were too many to keep
    int shard;                // that it is about, or NONE
    bool about_clusters;
    bool lasts;
    bool cut_short; // it is the watch that ended then
    bool inferred;  // from what the cluster still shows, and not seen as it happened
} Happening;

// Keyed by a finding's id.
typedef struct {
    Record record;
    double since;
} Sighting;

// A Kubernetes Event in the installation's namespace.
typedef struct {
    Record record;
    const char *kind, *object, *reason, *message;
    double at;
    bool warning;
} PastEvent;

// Every app keeps its deployments of this long, so they are packed: the time in hexadecimal digits, the
// revision, a space and the user unless that is AUTO_SYNC, and a bar.
constexpr int PAST_DEPLOYMENT_SECONDS = 3 * DAY;
constexpr int PAST_TIME_DIGITS = 8;
#define AUTO_SYNC "auto-sync"
