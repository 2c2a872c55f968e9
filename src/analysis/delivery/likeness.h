// Messages that say the same thing about different apps.
#pragma once

#include "analysis/fleet/fleet.h"

// The same for two messages that differ only in their apps' own names, and in words with a digit.
uint32_t likeness_of(const char *message, const FleetApp *app);

typedef const char *MessageOf(const FleetApp *app);
// What is true of all those apps, whose messages are alike: "…" stands for each word in which they differ.
const char *likeness_message(Arena *arena, const GPtrArray *apps, MessageOf *message_of);
