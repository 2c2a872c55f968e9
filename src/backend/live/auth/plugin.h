// One run of an exec credential plugin.
#pragma once

#include "backend/live/auth/config.h"
#include "backend/live/net.h"

enum { PLUGIN_OUTPUT_LIMIT = MIB };

// Exactly one of `output` and `error` is set. Both last for the call only.
typedef void PluginDone(void *context, const GString *output, const char *error);

// Needs libev's default loop, which reaps children. `exec` and `terminal` must outlive the run.
Call *plugin_run(Net *net, const ExecConfig *exec, const TerminalLoan *terminal, PluginDone *done,
                 void *context);
