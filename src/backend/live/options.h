// What the command line and the screen tell the backend for a real cluster.
#pragma once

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
    bool background;              // never takes the terminal; see live_set_background
} LiveOptions;
