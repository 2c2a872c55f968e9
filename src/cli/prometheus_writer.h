// The doctor's result in Prometheus' text format, for a textfile collector.
#pragma once

#include "view/core/view.h"

void print_prometheus(const View *view);
