// The backend for a real cluster.
#pragma once

#include "backend/backend.h"

#include <glib.h>

struct ev_loop;

// Lends the terminal to a credential plugin that has to ask the user something.
typedef struct {
    void (*lend)(void *context);
    void (*reclaim)(void *context);
    void *context;
} TerminalLoan;

typedef struct {
    const char *kubeconfig; // NULL: $KUBECONFIG, else ~/.kube/config, else the pod's service account
    const char *context;    // NULL: the current one
    const char *as;
    const char *const *as_groups; // ends with NULL; may be NULL
    double request_timeout;       // seconds that a request other than a watch may go without progress
    TerminalLoan terminal;        // all zero when no screen is in the way
} LiveOptions;

// Reads the configuration and touches no network. The error says what was tried.
Backend *live_open(struct ev_loop *loop, const LiveOptions *options, GError **error);
