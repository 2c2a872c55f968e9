// Managed clusters, as pages name and enter them.
#pragma once

#include "view/core/view.h"

// The server of the app's cluster, or else its name; NULL if neither is known.
const char *app_server_address(const FleetApp *app);
// The same for what the user calls a cluster. NULL with an error unless that is exactly one.
const char *cluster_address(const Fleet *fleet, const char *name, GError **error);
// "prod-eu-1, through context prod"; NULL for the cluster that Argo CD runs in.
const char *describe_access(const View *view, const char *server, const Detail *detail);
// Says so if a managed cluster has another object under the name than the tree has; else NULL.
const char *identity_doubt(const View *view, const TreeNode *node, const Detail *detail);
// For DETAIL_SCALERS; NULL for the cluster that Argo CD runs in, whose autoscalers the snapshot has.
const char *scalers_subject(const View *view, const char *server);

// For a place with a cluster: its details; and then its autoscalers and their findings in place of our own.
void want_cluster(const View *view, GPtrArray *keys);
// Returns why the page's main source cannot be read there, or NULL.
const char *view_enter_cluster(View *view);
