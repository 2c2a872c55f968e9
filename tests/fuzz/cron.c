// The schedules of sync windows.
#include "actions/cron.h"
#include "fuzz.h"

enum { START = 1700000000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Arena) arena = arena_new(0);
    Cron cron;
    if (!cron_parse(&cron, fuzz_text(arena, data, size)))
        return 0;
    // It fired in a span if and only if it did in one of the span's parts.
    const int64_t middle = START + (int64_t)size * HOUR, end = middle + DAY;
    g_assert(cron_fired(&cron, START, end) ==
             (cron_fired(&cron, START, middle) || cron_fired(&cron, middle, end)));
    return 0;
}
