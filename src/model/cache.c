// One row for each family of Redis keys.
#include "model/cache.h"

const Family FAMILIES[] = {
    {.name = "mfst", .start = "mfst|", .meaning = "rendered manifests", .app = 2, .revision = 3},
    {.name = "managed-resources",
     .start = "app|managed-resources|",
     .meaning = "live and desired state",
     .app = 1},
    {.name = "resources-tree", .start = "app|resources-tree|", .meaning = "resource trees", .app = 1},
    {.name = "cluster-info", .start = "cluster|info|", .meaning = "cluster status"},
    {.name = "git-refs", .start = "git-refs|", .meaning = "branches and tags"},
    {.name = "appdetails",
     .start = "appdetails|",
     .meaning = "source parameters",
     .is_private = true,
     .revision = 1},
    {.name = "revisionmetadata", .start = "revisionmetadata|", .meaning = "commit details", .revision = 2},
    {.name = "gitdirs", .start = "gitdirs|", .meaning = "folders for ApplicationSets", .revision = 2},
    {.name = "gitfiles",
     .start = "gitfiles|",
     .meaning = "files for ApplicationSets",
     .is_private = true,
     .revision = 2},
    {.name = "gitFilesChanges",
     .start = "gitFilesChanges|",
     .meaning = "files changed between commits",
     .revision = 2},
    {.name = "ldir", .start = "ldir|", .meaning = "apps found in a repository", .revision = 2},
    {.name = "helm-index", .start = "helm-index|", .meaning = "Helm repository indexes"},
    {.name = "oci-tags", .start = "oci-tags|", .meaning = "OCI tags"},
    {.name = "chartdetails", .start = "chartdetails|", .meaning = "chart details", .revision = 3},
    {.name = "repo", .start = "repo|", .meaning = "repository status"},
    {.name = "oidc", .start = "oidc|", .meaning = "login state", .is_private = true},
    {.name = "revoked-token", .start = "revoked-token|", .meaning = "ended logins", .is_private = true},
    {.name = "other", .start = "", .meaning = "not known to argotop", .is_private = true},
};

const size_t FAMILY_COUNT = G_N_ELEMENTS(FAMILIES);
