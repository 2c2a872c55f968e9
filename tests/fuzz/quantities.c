// Quantities, durations and times, there and back.
#include "fuzz.h"
#include "util/units.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Arena) arena = arena_new(0);
    const char *text = fuzz_text(arena, data, size);
    const double milli = parse_quantity_milli(text);
    g_assert(isnan(milli) || milli == ceil(milli));
    assert_harmless(format_quantity(arena, "cpu", milli));
    assert_harmless(format_quantity(arena, "memory", milli));
    assert_harmless(format_quantity(arena, "pods", milli));
    assert_harmless(format_duration(arena, parse_duration(text)));
    assert_harmless(format_time(arena, parse_time(text)));
    return 0;
}
