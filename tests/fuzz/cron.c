// The schedules of sync windows.
#include "analysis/delivery/cron.h"
#include "fuzz.h"

constexpr int START = 1'700'000'000;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Arena) arena = arena_new(0);
    Cron cron;
    if (!cron_parse(&cron, fuzz_text(arena, data, size)))
        return 0;
    // It fired in a span if and only if it did in one of the span's parts.
    const int64_t middle = START + (int64_t)size * HOUR, end = middle + DAY;
    const int64_t early = cron_first(&cron, START, middle), late = cron_last(&cron, middle, end);
    g_assert((cron_first(&cron, START, end) != NONE) == (early != NONE || late != NONE));
    g_assert(late == NONE || late == cron_last(&cron, START, end));
    return 0;
}
