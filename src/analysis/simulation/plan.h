// A simulated change as a shell script for the user to read and run.
#pragma once

#include "analysis/simulation/simulation.h"

const char *plan_text(Arena *arena, const Simulation *simulation);
