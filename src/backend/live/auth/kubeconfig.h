// Kubeconfig files: merging them, and reading the entries of one context.
#pragma once

#include "backend/live/auth/config.h"

// A cluster, a user or a context. Reading it goes on after a problem, and the first one is reported.
typedef struct {
    Arena *arena; // for what is read from it
    const char *file, *kind, *name;
    const cJSON *fields;
    const char *problem;
} KubeconfigEntry;

typedef struct {
    Arena *arena;
    GHashTable *clusters, *users, *contexts; // entries by name
    const char *current_context;
} Kubeconfig;

// Its lists last as long as the Kubeconfig.
typedef struct {
    const char *user, *uid;
    const cJSON *groups, *extra;
} Impersonation;

Kubeconfig kubeconfig_empty(Arena *arena);
// Adds what earlier files have not defined.
bool kubeconfig_merge(Kubeconfig *kubeconfig, const char *path, GError **error);
// Fills in the namespace, the server and the identity of `config->context`, which must exist. They are
// copied to the arena.
bool kubeconfig_read_context(Arena *arena, const Kubeconfig *kubeconfig, Config *config, Impersonation *as,
                             GError **error);

// A relative path starts at the folder of the entry's file.
const char *kubeconfig_path(const KubeconfigEntry *entry, const char *path);
// What a cluster has to say to a credential plugin, or NULL.
const cJSON *kubeconfig_exec_extension(const KubeconfigEntry *cluster);
