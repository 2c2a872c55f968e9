// The app of apps: its resources are the Applications of Argo CD's own cluster.
#pragma once

#include "backend/demo/inventory.h"

typedef enum { CHILD_STATUS, CHILD_NODE, CHILD_MANIFEST, CHILD_STATES } ChildForm;

// An element of the open array for each child. An app that is no parent has none.
void parent_emit_children(Emitter *out, const SimApp *app, ChildForm form);
// The annotation by which the parent knows its child.
void parent_emit_tracking(Emitter *out, const SimApp *child);
