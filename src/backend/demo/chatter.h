// The logs of every pod but a running controller. A line follows from its number and the time of the start.
#pragma once

#include "backend/demo/log_options.h"

Reply *chatter_of_app(Arena *arena, const SimNode *pod, const ApiPath *path);
Reply *chatter_of_pod(Arena *arena, const SimPod *pod, const LogOptions *options);
