// One word, one reason and one time for each app.
#pragma once

#include "util/base.h"

// The first that applies wins.
typedef enum {
    APP_FROZEN,
    APP_DELETING,
    APP_BROKEN,
    APP_FAILING,
    APP_WAITING,
    APP_HELD,
    APP_DEGRADED,
    APP_DEPLOYING,
    APP_MANUAL,
    APP_OK,
    APP_UNKNOWN,
    APP_STATE_COUNT,
} AppState;

// What about an app calls for a person. One that is on its way, or that waits by design, has none.
typedef enum {
    TROUBLE_NONE,
    TROUBLE_CONTROLLER, // none, or several, keep it current
    TROUBLE_UNWRITTEN,  // its controller cannot write its status
    TROUBLE_DELETION,
    TROUBLE_COMPARISON,
    TROUBLE_SYNC,
    TROUBLE_GIVEN_UP,
    TROUBLE_SHARED_RESOURCE,
    TROUBLE_HEAL_LOOP,
    TROUBLE_LOST_OPERATION,
    TROUBLE_APPROVAL,
    TROUBLE_STUCK,
    TROUBLE_HELD,
    TROUBLE_PODS_REFUSED,
    TROUBLE_HEALTH,
    TROUBLE_COUNT,
} Trouble;

typedef struct {
    AppState state;
    Trouble trouble;
    const char *reason; // NULL for an app that is ok
    double since;       // NAN if nothing says
    // Of an app in trouble: where in `reason` the words start that others may share, and their likeness.
    uint32_t words_at, likeness;
    bool drifted; // nothing holds it back but the lack of self-heal
} Verdict;

static inline const char *verdict_words(const Verdict *verdict)
{
    return verdict->reason + verdict->words_at;
}
