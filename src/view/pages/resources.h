// A row of an app's resources, or of its tree.
#pragma once

#include "view/core/view.h"

typedef struct ResourceRow {
    const ResourceRef *ref;
    const AppResource *own; // NULL for one that another resource has made
    const TreeNode *node;   // NULL if the cache does not have it
    const struct ResourceRow *parent;
    const char *branch; // the lines that lead to it
    bool orphaned;
} ResourceRow;

// The ResourceRows of the page's app: of its tree, and its own that the tree lacks. With a part, only that
// resource, which comes first, and all that it has made.
const GPtrArray *resources_in_scope(const View *view);
// For a page that shows those: DETAIL_APP and DETAIL_TREE.
void want_resources(const View *view, GPtrArray *keys);
// The server of the page's app; NULL, and a line that says so, if that is not known.
const char *need_server(Doc *doc, const View *view);
// The app's name, and that of its resource if the page is about one.
const char *describe_scope(const View *view);
