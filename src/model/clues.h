// What is read only to explain an app that is not getting its target.
#pragma once

#include "model/cache.h"

// Keyed like its app: the resource that makes it unhealthy, or that holds its deletion up.
typedef struct {
    FollowUp follow_up;
    const char *text; // "Pod shop/web-5997: CrashLoopBackOff"; NULL if none stands out
    int blame;        // how well that explains it; a later piece of the value must do better
    bool degraded;
    bool refused; // it is a ReplicaSet that may not create its pods
} Culprit;

// Keyed by repository.
typedef struct {
    FollowUp follow_up;
    GHashTable *commits; // by the name of a branch, and by HEAD
    const char *head;    // the branch that HEAD names
} GitRefs;

// A controller has looked at an app, and its status says nothing of that.
typedef struct {
    const char *app;   // its key
    const char *error; // the API server's; NULL if the controller has kept a repository's error to itself
    double at;
} MissedStatus;

// Keyed like its pod: the complaints near the end of a controller's log.
typedef struct {
    Record record;
    GHashTable *by_app;      // the last about each app, by the app's key
    const char *last_words;  // the last that is about no app
    const GPtrArray *misses; // MissedStatuses, also those of earlier readings that still stand
} LogTail;

// An Application outside the namespaces that the controllers watch.
typedef struct {
    Record record;
    double since;
} StrayApp;

// Does its tree name a resource that is to blame?
bool app_has_culprit(const App *app);
// Has Argo CD failed at it without a word in its status?
bool app_is_mute(const App *app, double now);
// Has it missed two of its periodic comparisons? A sound controller lets it miss one.
bool app_is_overdue(const App *app, double resync, double now);
void log_tail_add_miss(LogTail *tail, MissedStatus miss);
// Has no comparison of the app been written since?
bool miss_stands(const MissedStatus *miss, const App *app);
// Has it lately healed itself, and so perhaps taken a resource from another app?
bool app_may_fight(const App *app, double now);
// Is its error about the way to its source, which other apps may share?
bool app_lacks_its_source(const App *app);
// Is its error about what a commit holds, rather than about the way there?
bool app_fails_to_render(const App *app);
