// Parses and formats quantities, durations and times.
#include "util/units.h"

#include "util/text.h"

#include <time.h>

typedef unsigned __int128 Wide;

constexpr int MOST_DIGITS = 19;
constexpr int MOST_EXPONENT = 37;

static bool parse_suffix(const char *suffix, int *exponent, int *shift)
{
    static const char DECIMAL[] = "num kMGTPE", BINARY[] = "KMGTPE";
    if (!*suffix)
        return true;
    if (strcmp(suffix + 1, "i") == 0 && strchr(BINARY, *suffix)) {
        *shift = 10 * (int)(strchr(BINARY, *suffix) - BINARY + 1);
        return true;
    }
    if (!suffix[1] && *suffix != ' ' && strchr(DECIMAL, *suffix)) {
        *exponent += 3 * (int)(strchr(DECIMAL, *suffix) - DECIMAL) - 9;
        return true;
    }
    const int power = g_ascii_tolower(*suffix) == 'e' ? text_to_int(suffix + 1) : NONE;
    if (power != NONE)
        *exponent += CLAMP(power, -TEXT_LIMIT, TEXT_LIMIT);
    return power != NONE;
}

// Decimal all the way: through a double, 1.1 would round up to 1101m.
double parse_quantity_milli(const char *text)
{
    if (!text || strlen(text) > TEXT_LIMIT)
        return NAN;
    const double sign = *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';

    Wide digits = 0;
    int exponent = 3, shift = 0, significant = 0;
    bool any_digit = false, fraction = false;
    for (; g_ascii_isdigit(*text) || (*text == '.' && !fraction); text++) {
        if (*text == '.') {
            fraction = true;
        } else if (significant < MOST_DIGITS) {
            digits = digits * 10 + (unsigned)g_ascii_digit_value(*text);
            significant += digits != 0;
            exponent -= fraction;
        } else {
            exponent += !fraction;
        }
        any_digit |= *text != '.';
    }
    if (!any_digit || !parse_suffix(text, &exponent, &shift))
        return NAN;
    digits <<= shift;
    if (exponent >= 0)
        return sign * (double)digits * pow(10, MIN(exponent, MOST_EXPONENT));
    Wide divisor = 1;
    for (int i = 0; i < MIN(-exponent, MOST_EXPONENT); i++)
        divisor *= 10;
    const Wide rounded_up = (digits + divisor - 1) / divisor;
    return sign * (double)rounded_up;
}

double parse_duration(const char *text)
{
    static const struct {
        const char *name;
        double seconds;
    } UNITS[] = {{.name = "ns", .seconds = 1e-9}, {.name = "us", .seconds = 1e-6},
                 {.name = "µs", .seconds = 1e-6}, {.name = "ms", .seconds = 1e-3},
                 {.name = "s", .seconds = 1},     {.name = "m", .seconds = MINUTE},
                 {.name = "h", .seconds = HOUR}};

    if (text_is(text, "0"))
        return 0;
    if (text_is_empty(text))
        return NAN;
    double total = 0;
    while (*text) {
        const size_t size = strspn(text, "0123456789.");
        char *end;
        const double number = g_ascii_strtod(text, &end);
        size_t unit = 0;
        while (unit < G_N_ELEMENTS(UNITS) && !g_str_has_prefix(end, UNITS[unit].name))
            unit++;
        if (!size || end != text + size || unit == G_N_ELEMENTS(UNITS))
            return NAN;
        total += number * UNITS[unit].seconds;
        text = end + strlen(UNITS[unit].name);
    }
    return total;
}

double parse_seconds(const char *text)
{
    // Go's durations have no days.
    const size_t digits = strspn(text, G_CSET_DIGITS);
    if (digits && text[digits] == 'd')
        return g_ascii_strtod(text, NULL) * DAY + (text[digits + 1] ? parse_duration(text + digits + 1) : 0);
    g_autofree char *with_unit = g_strconcat(text, "s", NULL);
    return isnan(parse_duration(text)) && !strpbrk(text, "mnuµ") ? parse_duration(with_unit)
                                                                 : parse_duration(text);
}

double parse_time(const char *text)
{
    struct tm fields = {};
    const char *rest = text ? strptime(text, "%Y-%m-%d", &fields) : NULL;
    if (!rest || (*rest != 'T' && *rest != ' '))
        return NAN;
    rest = strptime(rest + 1, "%H:%M:%S", &fields);
    if (!rest)
        return NAN;
    const double fraction = *rest == '.' ? g_ascii_strtod(rest, NULL) : 0;
    rest += strspn(rest, ".0123456789");
    if (fraction >= 1 || !strptime(rest, " %z", &fields))
        return NAN;
    const long offset = fields.tm_gmtoff;
    const time_t time = timegm(&fields) - offset;
    // Go writes the year 1 for "never".
    return time > 0 ? (double)time + fraction : NAN;
}

const char *format_time(Arena *arena, double time)
{
    const time_t seconds = isfinite(time) ? (time_t)time : 0;
    struct tm fields;
    char text[sizeof "2006-01-02T15:04:05Z"];
    if (!isfinite(time) || !gmtime_r(&seconds, &fields) || !strftime(text, sizeof text, "%FT%TZ", &fields))
        return "-";
    return arena_strdup(arena, text);
}

const char *format_duration(Arena *arena, double seconds)
{
    if (isnan(seconds))
        return "-";
    if (isinf(seconds))
        return "never";
    if (seconds <= 0)
        return "0s";
    if (seconds < 0.001)
        return "<1ms";
    if (seconds < 0.9995)
        return arena_printf(arena, "%.0fms", seconds * 1000);
    if (seconds < 10)
        return arena_printf(arena, "%.2gs", seconds);
    if (seconds < 2 * MINUTE)
        return arena_printf(arena, "%.0fs", floor(seconds));
    if (seconds < 2 * HOUR)
        return arena_printf(arena, "%.0fm", floor(seconds / MINUTE));
    if (seconds < 2 * DAY)
        return arena_printf(arena, "%.0fh", floor(seconds / HOUR));
    return arena_printf(arena, "%.0fd", floor(seconds / DAY));
}

const char *format_bytes(Arena *arena, double bytes)
{
    static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    if (!isfinite(bytes))
        return "-";
    size_t unit = 0;
    for (; bytes >= KIB && unit + 1 < G_N_ELEMENTS(UNITS); unit++)
        bytes /= KIB;
    return arena_printf(arena, "%.*f %s", unit && bytes < 9.95, bytes, UNITS[unit]);
}

const char *format_number(Arena *arena, double number)
{
    if (!isfinite(number))
        return "-";
    const double size = fabs(number);
    int decimals = 0;
    if (number != floor(number) && size < 100)
        decimals = size >= 10 ? 1 : 2;
    return arena_printf(arena, "%.*f", decimals, number);
}

const char *format_ratio(Arena *arena, double ratio)
{
    return isfinite(ratio) ? arena_printf(arena, "%.2f", ratio) : "-";
}

const char *format_quantity(Arena *arena, const char *resource, double milli)
{
    if (text_is(resource, "memory") || text_is(resource, "ephemeral-storage"))
        return format_bytes(arena, milli / 1000);
    if (text_is(resource, "cpu") && isfinite(milli) && fmod(milli, 1000) != 0)
        return arena_printf(arena, "%.0fm", milli);
    return format_number(arena, milli / 1000);
}
