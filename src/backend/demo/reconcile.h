// What a controller's workers do to an app: compare it with Git, and sync it.
#pragma once

#include "backend/demo/inventory.h"

#define SYNCED_MESSAGE "successfully synced (all tasks run)"

// What users ask for.
void reconcile_request_refresh(SimApp *app, SimRefresh refresh);
void reconcile_request_sync(SimApp *app, SimOperation operation);
void reconcile_request_termination(SimApp *app);

// Whether a refresh has to wait for the repo-server to render.
bool reconcile_needs_rendering(const SimApp *app);

// Each `begin` returns how long the worker is busy, and its `finish` follows after that time.
double reconcile_begin_refresh(SimApp *app);
void reconcile_finish_refresh(SimApp *app, double controller_started_at);
double reconcile_begin_operation(SimApp *app);
void reconcile_finish_operation(SimApp *app);
