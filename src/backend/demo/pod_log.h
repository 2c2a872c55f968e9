// The log of a simulated controller. No text is kept: its lines are written when they are asked for.
#pragma once

#include "backend/demo/inventory.h"

typedef struct PodLog PodLog;

PodLog *pod_log_new(void);
void pod_log_free(PodLog *log);
// For a refresh that has taken so long and ends now, before its outcome is in the app.
void pod_log_refresh(PodLog *log, const SimApp *app, double seconds);
