// The few definitions that every folder shares.
#pragma once

#include <glib.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>

// Unknown is not zero: it is NONE for an int, NAN for a double and NULL for text.
constexpr int NONE = INT_MIN;

constexpr int MINUTE = 60;
constexpr int HOUR = 60 * MINUTE;
constexpr int DAY = 24 * HOUR;
constexpr int KIB = 1024;
constexpr int MIB = 1024 * KIB;

// Loops over a GPtrArray: EACH (const App, app, apps) { ... }
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses
#define EACH(Type, item, array)                                                                              \
    for (guint item##_index = 0, item##_stop = 0; !item##_stop && item##_index < (array)->len;               \
         item##_index++)                                                                                     \
        for (Type *item = (item##_stop = 1, (array)->pdata[item##_index]); item##_stop; item##_stop = 0)
// NOLINTEND(bugprone-macro-parentheses)

// When a slice of long work has to stop, so that keys are answered.
typedef gint64 Deadline;
constexpr Deadline NO_DEADLINE = G_MAXINT64;

static inline Deadline deadline_of_slice(void)
{
    return g_get_monotonic_time() + 3 * G_TIME_SPAN_MILLISECOND;
}

static inline bool deadline_passed(Deadline deadline)
{
    return g_get_monotonic_time() > deadline;
}

// For a loop of small steps: the clock costs as much as one of them, so only some look at it.
static inline bool deadline_passed_at(guint step, Deadline deadline)
{
    return step % 256 == 0 && deadline_passed(deadline);
}

// Sets the error and returns false, so that a function can `return fail(error, ...)`.
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

// A sum of whatever is known; NAN only if neither is.
static inline double add_known(double a, double b)
{
    return isnan(a) ? b : isnan(b) ? a : a + b;
}

static inline double known_int(int number)
{
    return number == NONE ? (double)NAN : (double)number;
}

// Saturates instead of overflowing; NAN gives NONE.
static inline int whole(double number)
{
    return isnan(number) ? NONE : (int)CLAMP(number, -INT_MAX, INT_MAX);
}
