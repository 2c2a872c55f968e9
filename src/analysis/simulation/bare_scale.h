// What `kubectl scale` does when nothing else is changed.
#pragma once

#include "analysis/simulation/simulation.h"

BareScale bare_scale(Arena *arena, const Fleet *fleet, int pods);
