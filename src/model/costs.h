// The work that one controller's log tells of, app by app.
#pragma once

#include "model/record.h"

// The recent window reaches back between one and two of these.
constexpr int COSTS_STEP = MINUTE;

// Where a reconcile spends its time. Git is the wait for the repo-server, rendering included.
typedef enum { PART_GIT, PART_DIFF, PART_LIVE, PART_PATCH, PART_OTHER, PART_COUNT } Part;

// Why a reconcile began.
typedef enum {
    WAKE_OBJECTS,
    WAKE_REQUEST,
    WAKE_HARD_REQUEST,
    WAKE_EXPIRY,
    WAKE_SPEC,
    WAKE_SYNC,
    WAKE_OTHER,
    WAKE_COUNT,
} Wake;

typedef enum {
    PERIOD_RECENT,
    PERIOD_WATCHED, // since the following began
    PERIOD_COUNT,
} Period;

typedef struct {
    double reconciles, seconds;
    double parts[PART_COUNT]; // in seconds
    double wakes[WAKE_COUNT];
} Work;

typedef struct {
    const char *app;    // its key
    const char *object; // the last whose change woke it; NULL unless the log names one
    Work work[PERIOD_COUNT];
} AppWork;

// It has the key of its pod.
typedef struct {
    Record record;
    const GPtrArray *apps;
    double since[PERIOD_COUNT]; // each lasts until the record was read
    double heard[PERIOD_COUNT]; // the seconds of it whose lines were read
    double heard_until;
    bool overflowed; // it told of more apps than are kept
} WorkLog;

void work_add(Work *sum, const Work *work, double times);
bool work_is_none(const Work *work);
const char *part_name(Part part);
const char *wake_name(Wake wake);
