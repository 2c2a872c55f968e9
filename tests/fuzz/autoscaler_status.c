// The Cluster Autoscaler's status, as YAML and in its older form.
#include "decode/objects.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Arena) arena = arena_new(0);
    g_autoptr(cJSON) object = cJSON_CreateObject();
    cJSON_AddStringToObject(json_ensure(object, "metadata"), "name", "cluster-autoscaler-status");
    cJSON_AddStringToObject(json_ensure(object, "data"), "status", fuzz_text(arena, data, size));
    const NodeScaler *scaler = arena_own(arena, decode_node_scaler(&(Decoding){object}), record_free);
    assert_harmless(scaler->status);
    EACH (const NodeGroup, group, scaler->groups) {
        assert_harmless(group->name);
        assert_harmless(group->health);
        assert_harmless(group->note);
    }
    return 0;
}
