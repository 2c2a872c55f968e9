// The apps in outline, from the API server's Table: a hundredth of the list's bytes, and so there at once.
#pragma once

#include "collect/connection.h"

typedef enum {
    OUTLINE_NONE,
    OUTLINE_FIRST, // the list follows, and until it is there the apps that look worst are read singly
    OUTLINE_ONLY, // it stands for the list, until outline_complete asks for more than is worth reading singly
} OutlineMode;

typedef struct Outline Outline;

Outline *outline_new(Connection *connection);
void outline_free(Outline *outline);
// Before the apps are first needed.
void outline_set_mode(Outline *outline, OutlineMode mode);
void outline_update(Outline *outline);
// Is the list to wait?
bool outline_holds_list(const Outline *outline);
// Has the apps with those keys read whole; all if `keys` is NULL. The apps are loading until then.
void outline_complete(Outline *outline, const GPtrArray *keys);
