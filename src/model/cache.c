// One row for each family of Redis keys.
#include "model/cache.h"

const Family FAMILIES[] = {
    {"mfst", "mfst|", "rendered manifests", .app = 2, .revision = 3},
    {"managed-resources", "app|managed-resources|", "live and desired state", .app = 1},
    {"resources-tree", "app|resources-tree|", "resource trees", .app = 1},
    {"cluster-info", "cluster|info|", "cluster status"},
    {"appdetails", "appdetails|", "source parameters", .is_private = true, .revision = 1},
    {"git-refs", "git-refs|", "branches and tags"},
    {"revisionmetadata", "revisionmetadata|", "commit details", .revision = 2},
    {"gitdirs", "gitdirs|", "folders for ApplicationSets", .revision = 2},
    {"gitfiles", "gitfiles|", "files for ApplicationSets", .is_private = true, .revision = 2},
    {"gitFilesChanges", "gitFilesChanges|", "files changed between commits", .revision = 2},
    {"ldir", "ldir|", "apps found in a repository", .revision = 2},
    {"helm-index", "helm-index|", "Helm repository indexes"},
    {"oci-tags", "oci-tags|", "OCI tags"},
    {"chartdetails", "chartdetails|", "chart details", .revision = 3},
    {"repo", "repo|", "repository status"},
    {"oidc", "oidc|", "login state", .is_private = true},
    {"revoked-token", "revoked-token|", "ended logins", .is_private = true},
    {"other", "", "not known to argotop", .is_private = true},
};

const size_t FAMILY_COUNT = G_N_ELEMENTS(FAMILIES);
