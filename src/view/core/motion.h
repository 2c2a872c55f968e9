// Remembers where the map's blocks were, so that those which change lanes are seen to travel.
#pragma once

#include "view/core/map.h"

// In seconds. Blocks set out one after the other, and all are there within MOTION_SECONDS.
constexpr double MOTION_SECONDS = 0.9;
constexpr double ARRIVAL_SECONDS = 3.0;

typedef struct Motion Motion;

Motion *motion_new(void);
void motion_free(Motion *motion);
// The next map is shown as it is.
void motion_forget(Motion *motion);
// Takes note of the map as it is at `now`, and sets the scene's places and arrivals.
void motion_follow(Motion *motion, Arena *arena, const GPtrArray *tiles, const MapLayout *layout, double now,
                   MapScene *scene);
// Does the map that was last followed need further frames?
bool motion_is_under_way(const Motion *motion, double now);
