// A line of a controller's log.
#include "decode/log_line.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Arena) arena = arena_new(0);
    const cJSON *line = decode_log_line(arena, (const char *)data, size);
    g_assert(cJSON_IsObject(line));
    JSON_EACH (field, line, "") {
        assert_harmless(json_keep(arena, field, ""));
        g_assert(!isinf(log_line_number(line, field->string)));
    }
    return 0;
}
