// A line of a controller's log.
#include "decode/log_line.h"
#include "decode/work_line.h"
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
    const WorkLine work = decode_work_line(arena, (const char *)data, size, "argocd");
    assert_harmless(work.app);
    assert_harmless(work.object);
    for (Part part = 0; part < PART_COUNT; part++)
        g_assert(work.work.parts[part] >= 0 && work.work.parts[part] <= work.work.seconds);
    return 0;
}
