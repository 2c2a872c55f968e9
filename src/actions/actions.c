// One row for each action.
#include "actions/actions.h"

#include "actions/steps.h"

const Action ACTIONS[] = {
    [ACTION_REFRESH] = {.name = "refresh", .needs = KINDS_SETTINGS, .send = refresh_send},
    [ACTION_HARD_REFRESH] = {.name = "hard refresh", .needs = KINDS_SETTINGS, .send = hard_refresh_send},
    [ACTION_SYNC] = {.name = "sync",
                     .needs = KINDS_SYNC,
                     .wants = KIND(REDIS),
                     .prepare = sync_prepare,
                     .send = sync_send,
                     .proposal = "prepare their sync",
                     .revision_label = "to revision",
                     .has_options = true,
                     .names_user = true},
    [ACTION_TERMINATE] = {.name = "terminate",
                          .needs = KINDS_SETTINGS | KIND(PROJECT),
                          .prepare = terminate_prepare,
                          .send = terminate_send,
                          .revision_label = "now syncing to"},
};
