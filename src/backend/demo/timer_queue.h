// Calls to be made at given times. Those of one time keep the order in which they were added.
#pragma once

#include "backend/backend.h"

typedef struct TimerQueue TimerQueue;

TimerQueue *timer_queue_new(void);
// Drops the timers that are left, without calling them.
void timer_queue_free(TimerQueue *queue);

Handle timer_queue_add(TimerQueue *queue, double time, void (*fire)(void *context), void *context);
// A handle that no timer will ever have.
Handle timer_queue_reserve(TimerQueue *queue);
void timer_queue_cancel(TimerQueue *queue, Handle handle);
// INFINITY when it is empty.
double timer_queue_next_time(const TimerQueue *queue);
// Takes the first timer out and makes its call.
void timer_queue_fire_next(TimerQueue *queue);
