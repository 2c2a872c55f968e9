// Redaction of any text, and masking of any manifest.
#include "analysis/manifests/masking.h"
#include "fuzz.h"
#include "util/yaml_write.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Arena) arena = arena_new(0);
    const char *text = fuzz_text(arena, data, size);
    assert_harmless(text_keep(arena, text));
    cJSON *before = json_parse_exact(arena, text, strlen(text)),
          *after = json_parse(arena, text, strlen(text));
    masking_apply_to_versions(&(Masking){.redaction.arena = arena}, before, after);
    yaml_of(arena, after);
    return 0;
}
