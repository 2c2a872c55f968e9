// Parses a schedule into sets of bits, and looks for its firings.
#include "analysis/delivery/cron.h"

#include "util/text.h"

#include <time.h>

// Every schedule that can fire at all does so within this time: 29 February may be eight years away.
constexpr int LONGEST_WAIT_DAYS = 9 * 366;

typedef struct {
    int low, high;
    const char *names; // three letters for each value from `low` on
} Field;

static int parse_value(const char *text, const Field *field)
{
    for (size_t i = 0; strlen(text) == 3 && field->names[i]; i += 3)
        if (g_ascii_strncasecmp(field->names + i, text, 3) == 0)
            return field->low + (int)i / 3;
    return text_to_int(text);
}

// "*", "a", "a-b", each with an optional "/step".
static bool parse_range(char *text, const Field *field, uint64_t *bits, bool *any)
{
    char *range = strsep(&text, "/");
    const int step = text ? text_to_int(text) : 1;
    const char *first = strsep(&range, "-");
    const bool star = text_is(first, "*") || text_is(first, "?");
    const int low = star ? field->low : parse_value(first, field);
    const int high = star || (text && !range) ? field->high : range ? parse_value(range, field) : low;
    if (low < field->low || high > field->high || low > high || step < 1)
        return false;
    for (int64_t value = low; value <= high; value += step)
        *bits |= UINT64_C(1) << value;
    *any |= star && step == 1;
    return true;
}

bool cron_parse(Cron *cron, const char *schedule)
{
    static const Field FIELDS[] = {
        {.low = 0, .high = 59, .names = ""},
        {.low = 0, .high = 23, .names = ""},
        {.low = 1, .high = 31, .names = ""},
        {.low = 1, .high = 12, .names = "janfebmaraprmayjunjulaugsepoctnovdec"},
        {.low = 0, .high = 6, .names = "sunmontuewedthufrisat"},
    };
    *cron = (Cron){};
    uint64_t *const bits[] = {&cron->minutes, &cron->hours, &cron->days, &cron->months, &cron->weekdays};
    bool any[G_N_ELEMENTS(FIELDS)] = {};
    g_autofree char *copy = g_strdup(schedule);
    char *words = NULL, *ranges = NULL;
    size_t count = 0;
    for (char *word = strtok_r(copy, " \t", &words); word; word = strtok_r(NULL, " \t", &words), count++) {
        if (count == G_N_ELEMENTS(FIELDS))
            return false;
        for (char *range = strtok_r(word, ",", &ranges); range; range = strtok_r(NULL, ",", &ranges))
            if (!parse_range(range, &FIELDS[count], bits[count], &any[count]))
                return false;
    }
    cron->either_day = !any[2] && !any[4];
    return count == G_N_ELEMENTS(FIELDS);
}

static bool has(uint64_t bits, int64_t value)
{
    return bits >> value & 1;
}

static bool fires_on(const Cron *cron, time_t midnight)
{
    struct tm date;
    if (!gmtime_r(&midnight, &date) || !has(cron->months, date.tm_mon + 1))
        return false;
    const bool day = has(cron->days, date.tm_mday), weekday = has(cron->weekdays, date.tm_wday);
    return cron->either_day ? day || weekday : day && weekday;
}

// Walks from one minute to another, both included, forwards or backwards.
static int64_t walk(const Cron *cron, int64_t start, int64_t stop, int64_t step)
{
    for (int64_t time = start;
         (stop - time) * step >= 0 && (time - start) / step < LONGEST_WAIT_DAYS * (DAY / MINUTE);) {
        const int64_t midnight = time / DAY * DAY;
        if (!fires_on(cron, midnight))
            time = step > 0 ? midnight + DAY : midnight - MINUTE;
        for (; time >= midnight && time < midnight + DAY && (stop - time) * step >= 0; time += step)
            if (has(cron->hours, (time - midnight) / HOUR) &&
                has(cron->minutes, (time - midnight) % HOUR / MINUTE))
                return time;
    }
    return NONE;
}

static int64_t minute_after(int64_t time)
{
    return (MAX(time, 0) / MINUTE + 1) * MINUTE;
}

int64_t cron_first(const Cron *cron, int64_t from, int64_t to)
{
    return walk(cron, minute_after(from), minute_after(to) - MINUTE, MINUTE);
}

int64_t cron_last(const Cron *cron, int64_t from, int64_t to)
{
    return walk(cron, minute_after(to) - MINUTE, minute_after(from), -MINUTE);
}
