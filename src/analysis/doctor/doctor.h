// Looks for what is wrong with the installation, and says why and how to mend it.
#pragma once

#include "analysis/delivery/verdict.h"

typedef enum { SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_CRITICAL } Severity;

// Where the rows are that a finding is about, when they are not apps.
typedef enum {
    TOPIC_SHARDS,
    TOPIC_CLUSTERS,
    TOPIC_QUEUES,
    TOPIC_CACHE,
    TOPIC_HPAS,
    TOPIC_NODES,
    TOPIC_COSTS
} Topic;

typedef struct Exam Exam;
typedef bool AppTest(const Exam *exam, const FleetApp *app);

typedef struct {
    const char *name;
    void (*check)(Exam *exam);
    AppTest
        *picks; // a test that is too slow to try on all apps at once; it is tried in slices, before `check`
    KindSet needs;
    const char *meaning;
    const char *causes; // the rules that would explain it, best first
    Topic topic;
    bool quiet_in_rollout; // unless it has a cause
    bool in_any_cluster;   // it also holds for the autoscalers of a managed cluster
    bool one_story;        // its findings have one fix, and so stand under the gravest of them
} Rule;

extern const Rule RULES[];
extern const size_t RULE_COUNT;

typedef struct Finding {
    const Rule *rule;
    const char *id; // the same from one look to the next
    Severity severity;
    const char *subject, *evidence;
    const char *fix, *command; // a symptom's are its cause's; `command` may be NULL
    Component component;       // if it is about one, it neither causes nor follows trouble in another
    GPtrArray *apps;           // the FleetApps that it affects
    double since;              // when it was first seen
    double patience;           // how long it must last to be certain
    double evidence_age;       // for this long it has not been seen anew, which does not count as lasting
    bool silent;               // it is common enough not to be shown before then
    bool suspected;
    const struct Finding *cause;
    const char *causes; // the rules that would explain it
    bool is_outcome;    // it is there for all to see, so it makes its cause as grave and as certain as itself
    bool explains_all;  // it may cause symptoms in other apps than its own
    guint reach;        // of a cause: the most apps that it or one of its symptoms affects
    int order;
} Finding;

typedef struct {
    const Rule *rule;
    const char *reason;
} Unchecked;

typedef struct {
    GPtrArray *findings; // the gravest cause first, each followed by its symptoms
    GPtrArray *unchecked;
    const GPtrArray *ignores; // the user's Ignores, if they are set before the work begins
    GPtrArray *ignored;       // the Findings that those cover, which are not among `findings`
    const char *blind_spot;   // NULL when enough was seen to say that all is well; else what was not
    const char *managed; // the cluster whose autoscalers alone are examined, if set before the work begins
    int causes, passed;
    GHashTable *seen; // every Finding by id, the silent ones too
    struct TroubleGrouping *grouping;
    Exam *exams;
    size_t examined;
} Diagnosis;

Diagnosis *diagnosis_begin(Arena *arena, const Fleet *fleet);
// True when it is whole. `previous` says how long each finding has lasted; without it, the snapshot does.
bool diagnosis_work(Diagnosis *diagnosis, const Diagnosis *previous, Deadline deadline);
// Is there a finding of that severity, or a graver one?
bool diagnosis_fails(const Diagnosis *diagnosis, Severity severity);
const char *severity_name(Severity severity);

constexpr KindSet KINDS_DOCTOR =
    KINDS_ALL & ~(KIND(VPA_PODS) | KIND(CLUSTER_HASH) | KIND(WORK_LOG) | KIND(PAST_EVENT));
