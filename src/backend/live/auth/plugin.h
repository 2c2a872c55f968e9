// One run of an exec credential plugin.
#pragma once

#include "backend/live/auth/config.h"
#include "backend/live/net.h"

constexpr int PLUGIN_OUTPUT_LIMIT = MIB;
// Seconds after which a plugin that has spoken and cannot be seen is taken to wait for a person.
constexpr int PLUGIN_PATIENCE = 5;

// Exactly one of `output` and `error` is set. Both last for the call only. `hung` says that it was
// stopped because it did not end.
typedef void PluginDone(void *context, const GString *output, const char *error, bool hung);

// Needs libev's default loop, which reaps children. `exec` and `terminal` must outlive the run. If
// `terminal` is NULL, the plugin is detached: it cannot reach any.
Call *plugin_run(Net *net, const ExecConfig *exec, const TerminalLoan *terminal, PluginDone *done,
                 void *context);
