// Keeps the process from doing harm by its end: by its core, or by the memory that it takes from others.
#pragma once

#include "util/base.h"

#include <ev.h>

typedef struct {
    void (*quit)(struct ev_loop *loop, const char *reason); // when memory is about to run out
    ev_prepare before_wait;
    ev_timer idle;
} Guard;

void guard_start(Guard *guard, struct ev_loop *loop);
