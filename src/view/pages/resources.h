// A row of an app's resources, or of its tree.
#pragma once

#include "model/detail.h"

typedef struct ResourceRow {
    const ResourceRef *ref;
    const AppResource *own; // NULL for one that another resource has made
    const TreeNode *node;   // NULL if the cache does not have it
    const struct ResourceRow *parent;
    const char *branch; // the lines that lead to it
    bool orphaned;
} ResourceRow;
