// One row for each command.
#include "cli/options.h"
#include "view/pages/pages.h"

const Command COMMANDS[] = {
    {"overview", "the first pane", &OVERVIEW_PAGE},
    {"shards", "who really owns each cluster, beside who should", &SHARDS_PAGE},
    {"queues", "the controllers' work queues, and the repo-servers", &QUEUES_PAGE},
    {"apps", "applications, those that need attention first", &APPS_PAGE},
    {"cache", "what Redis holds", &CACHE_PAGE},
    {"scalers", "HPAs, VPAs and node groups", &SCALERS_PAGE},
    {"doctor", "what is wrong, why, and how to mend it", &DOCTOR_PAGE},
    {"simulate", "what a resharding, or another load on an HPA, would do", &SIMULATION_PAGE},
    {"errors", "applications in error, by cause", &ERRORS_PAGE},
    {"app", "one application in detail", &APP_PAGE, ARGUMENTS_APP},
    {"diff", "live against desired", &DIFF_PAGE, ARGUMENTS_APP},
    {"tree", "an application's resource tree", &TREE_PAGE, ARGUMENTS_APP},
    {"cache show", "an entry's manifests, as YAML for kubectl", &EXPORT_PAGE, ARGUMENTS_KEY},
    {"cache diff", "two entries' manifests against each other", &COMPARE_PAGE, ARGUMENTS_TWO_KEYS},
    {"refresh", "compare with Git again, and wait for it", &REQUESTS_PAGE, ARGUMENTS_APPS, ACTION_REFRESH},
    {"sync", "refresh, check, sync, and wait for the outcome", &REQUESTS_PAGE, ARGUMENTS_APPS, ACTION_SYNC},
    {"terminate", "end the running operation", &REQUESTS_PAGE, ARGUMENTS_APPS, ACTION_TERMINATE},
    {"rules", "the doctor's rules", &RULES_PAGE, .offline = true},
    {"keys", "the dashboard's keys", NULL, .offline = true},
    {0},
};
