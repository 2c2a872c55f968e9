// Calls to be made at given times. Those of one time keep the order in which they were added.
#pragma once

#include "backend/backend.h"

typedef struct Agenda Agenda;

Agenda *agenda_new(void);
void agenda_free(Agenda *agenda);

Handle agenda_add(Agenda *agenda, double time, void (*fire)(void *context), void *context);
// A handle that no appointment will ever have.
Handle agenda_reserve(Agenda *agenda);
void agenda_cancel(Agenda *agenda, Handle handle);
// INFINITY when it is empty.
double agenda_next_time(const Agenda *agenda);
// Takes the first appointment out and makes its call.
void agenda_fire_next(Agenda *agenda);
