// Several installations on one loop, each read by itself, so that none waits for another.
#pragma once

#include "engine/installation.h"

constexpr int MOST_MEMBERS = 100;

typedef struct {
    const char *context;
    Installation *installation; // NULL if the context cannot be opened
    const char *error;          // why not
} Member;

typedef struct Roster Roster;

// Opens every context that one of the globs matches; NULL opens that of the options. None takes the terminal
// to log in. Each keeps `needs` current. The options must outlive it.
Roster *roster_open(struct ev_loop *loop, const InstallationOptions *options, const GPtrArray *globs,
                    KindSet needs, GError **error);
void roster_close(Roster *roster);
// It grows when a context turns out to have further installations.
const GPtrArray *roster_members(const Roster *roster);

// For a command: waits as installation_await does, but not for ever for one that lags behind the others.
void roster_await(Roster *roster);
// For the dashboard: keeps the report of each current, and calls `changed` after each.
void roster_follow(Roster *roster, void (*changed)(void *context), void *context);
// After somebody else has followed that member for a while.
void roster_take_back(Roster *roster, Installation *installation);
