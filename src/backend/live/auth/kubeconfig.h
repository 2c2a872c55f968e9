// Kubeconfig files: merging them, and reading the entries of one context.
#pragma once

#include "backend/live/auth/config.h"

typedef struct {
    Arena *arena;
    GHashTable *clusters, *users, *contexts; // entries by name
    const char *current_context;
} Kubeconfig;

typedef struct {
    const char *user, *uid;
    const cJSON *groups, *extra;
} Impersonation;

Kubeconfig kubeconfig_empty(Arena *arena);
// Adds what earlier files have not defined.
bool kubeconfig_merge(Kubeconfig *kubeconfig, const char *path, GError **error);
// Fills in the namespace, the server and the identity of `config->context`, which must exist.
bool kubeconfig_read_context(const Kubeconfig *kubeconfig, Config *config, Impersonation *as, GError **error);
