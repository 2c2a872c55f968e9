// Quantities, durations and times, in Kubernetes' and Go's spellings and in ours.
#pragma once

#include "util/arena.h"

// A Kubernetes quantity in thousandths, rounded up as the API server does. NAN if it is not one.
double parse_quantity_milli(const char *text);
// A Go duration such as 1h30m, in seconds. NAN if it is not one.
double parse_duration(const char *text);
// What a user may write: that, with days before it as in 1d12h, or a plain number of seconds.
double parse_seconds(const char *text);
// RFC 3339, or Go's "2006-01-02 15:04:05.999 -0700 MST", as Unix time. NAN if it is neither.
double parse_time(const char *text);

// These give "-" for NAN.
const char *format_time(Arena *arena, double time); // RFC 3339, UTC, whole seconds
const char *format_duration(Arena *arena, double seconds);
const char *format_bytes(Arena *arena, double bytes);
const char *format_number(Arena *arena, double number);
const char *format_ratio(Arena *arena, double ratio);
// Memory and storage in bytes, CPU in millicores, anything else as a plain number.
const char *format_quantity(Arena *arena, const char *resource, double milli);
