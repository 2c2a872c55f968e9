// An app's objects as their cluster's API server shows them.
//
// They are not stored, so the resource version of one is the time of its last change.
#pragma once

#include "backend/demo/app_nodes.h"

void live_json_write(Emitter *out, const SimNode *node);
double live_json_changed_at(const SimNode *node);
// "a=b,c=d".
const char *live_json_labels(Arena *arena, const SimNode *node);
// NULL for what is no pod.
const char *live_json_phase(const SimNode *node);

static inline gint64 live_json_version(double time)
{
    return (gint64)(time * G_USEC_PER_SEC);
}
