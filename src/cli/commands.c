// One row for each command.
#include "cli/run.h"
#include "view/pages/costs.h"
#include "view/pages/installations.h"
#include "view/pages/logs.h"
#include "view/pages/pages.h"
#include "view/pages/timeline.h"

#define ACTS(id)                                                                                             \
    .page = &REQUESTS_PAGE, .arguments = ARGUMENTS_APPS, .run = run_action, .action = &ACTIONS[id]

const Command COMMANDS[] = {
    {.name = "overview", .help = "the first pane", .page = &OVERVIEW_PAGE},
    {.name = "shards", .help = "who really owns each cluster, beside who should", .page = &SHARDS_PAGE},
    {.name = "queues", .help = "the controllers' work queues, and the repo-servers", .page = &QUEUES_PAGE},
    {.name = "apps", .help = "applications, those that need attention first", .page = &APPS_PAGE},
    {.name = "appsets", .help = "ApplicationSets, and their progressive syncs", .page = &APPSETS_PAGE},
    {.name = "cache", .help = "what Redis holds", .page = &CACHE_PAGE},
    {.name = "scalers", .help = "HPAs, VPAs and node groups", .page = &SCALERS_PAGE},
    {.name = "doctor", .help = "what is wrong, why, and how to mend it", .page = &DOCTOR_PAGE},
    {.name = "costs", .help = "what takes the controllers' time, costliest first", .page = &COSTS_PAGE},
    {.name = "timeline", .help = "what has changed, and when", .page = &TIMELINE_PAGE},
    {.name = "record",
     .help = "record without a screen, for --replay",
     .arguments = ARGUMENTS_FILE,
     .run = run_record},
    {.name = "simulate",
     .help = "what a resharding, or another load on an HPA, would do",
     .page = &SIMULATION_PAGE},
    {.name = "errors", .help = "applications in error, by cause", .page = &ERRORS_PAGE},
    {.name = "app", .help = "one application in detail", .page = &APP_PAGE, .arguments = ARGUMENTS_APP},
    {.name = "diff", .help = "live against desired", .page = &DIFF_PAGE, .arguments = ARGUMENTS_APP},
    {.name = "tree",
     .help = "an application's resource tree",
     .page = &TREE_PAGE,
     .arguments = ARGUMENTS_APP},
    {.name = "events",
     .help = "the Events of an application and its resources",
     .page = &EVENTS_PAGE,
     .arguments = ARGUMENTS_APP},
    {.name = "logs",
     .help = "the logs of an application's pods",
     .page = &LOGS_PAGE,
     .arguments = ARGUMENTS_APP},
    {.name = "installations", .help = "one row for each of several Argo CDs", .page = &INSTALLATIONS_PAGE},
    {.name = "cache show",
     .help = "an entry's manifests, as YAML for kubectl",
     .page = &EXPORT_PAGE,
     .arguments = ARGUMENTS_KEY},
    {.name = "cache diff",
     .help = "two entries' manifests against each other",
     .page = &COMPARE_PAGE,
     .arguments = ARGUMENTS_TWO_KEYS},
    {.name = "refresh", .help = "compare with Git again, and wait for it", ACTS(ACTION_REFRESH)},
    {.name = "sync", .help = "refresh, check, sync, and wait for the outcome", ACTS(ACTION_SYNC)},
    {.name = "terminate", .help = "end the running operation", ACTS(ACTION_TERMINATE)},
    {.name = "rollback", .help = "go back one deployment, or to the ID after the app", ACTS(ACTION_ROLLBACK)},
    {.name = "approve", .help = "let a prune go on that waits for approval", ACTS(ACTION_APPROVE)},
    {.name = "autosync off", .help = "turn auto-sync off, and keep its settings", ACTS(ACTION_PAUSE)},
    {.name = "autosync on", .help = "turn it on again", ACTS(ACTION_RESUME)},
    {.name = "wait",
     .help = "until they are ok, or one cannot get there",
     .page = &AWAITED_PAGE,
     .arguments = ARGUMENTS_APPS,
     .run = run_wait},
    {.name = "rules", .help = "the doctor's rules", .page = &RULES_PAGE, .offline = true},
    {.name = "keys", .help = "the dashboard's keys", .offline = true},
    {},
};
